/* The least limits of this process's control groups and those above them, in version 1 or 2. INFINITY without any.
 */
#ifndef DAEMON_CGROUP_H
#define DAEMON_CGROUP_H

double cgroup_cores(void);

/* In bytes. A limit beyond which the process is only throttled counts too. */
double cgroup_memory(void);

#endif
