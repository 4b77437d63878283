/* What the machine, its cgroup and its service manager offer this process. */
#ifndef DAEMON_MACHINE_H
#define DAEMON_MACHINE_H

unsigned machine_cores(void);
double machine_memory(void);

/* Sends a state such as READY=1 to systemd, if it is listening. */
void service_notify(const char *state);

/* How often systemd wants to hear WATCHDOG=1; 0 if it does not. */
double service_watchdog_seconds(void);

/* The path of a credential that systemd has passed, or NULL. The caller frees it. */
char *service_credential(const char *name);

#endif
