#include "cli/machine.h"

#include <glib.h>
#include <math.h>
#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A limit's file holds a number, or a quota and its period; or "max". */
static double read_limit(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    char *rest = NULL;
    double limit = g_file_get_contents(path, &text, NULL, NULL) ? strtod(text, &rest) : 0,
           period = rest ? strtod(rest, NULL) : 0;
    return limit > 0 ? limit / (period > 0 ? period : 1) : INFINITY;
}

/* The least of the process's cgroup and those above it. */
static double cgroup_limit(const char *name)
{
    g_autofree char *groups = NULL;
    const char *line =
        g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ? strstr(groups, "0::/") : NULL;
    g_autofree char *folder =
        g_strdup_printf("/sys/fs/cgroup%.*s", line ? (int)strcspn(line + 3, "\n") : 0, line ? line + 3 : "");
    double least = INFINITY;
    for (; strlen(folder) >= strlen("/sys/fs/cgroup"); *strrchr(folder, '/') = '\0')
        least = fmin(least, read_limit(folder, name));
    return least;
}

unsigned machine_cores(void)
{
    cpu_set_t set;
    double cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : (int)g_get_num_processors();
    return (unsigned)ceil(fmin(cores, cgroup_limit("cpu.max")));
}

double machine_memory(void)
{
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double grouped = fmin(cgroup_limit("memory.max"), read_limit("/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
    return fmin(fmin(physical, grouped), (double)MIN(space.rlim_cur, data.rlim_cur));
}

void service_notify(const char *state)
{
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int sender = path && strlen(path) < sizeof address.sun_path
                     ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)
                     : -1;
    if (sender < 0)
        return;
    /* An @ stands for the abstract namespace. */
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (path[0] == '@')
        address.sun_path[0] = '\0';
    sendto(sender, state, strlen(state), 0, (struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path)));
    close(sender);
}

double service_watchdog_seconds(void)
{
    const char *period = getenv("WATCHDOG_USEC"), *pid = getenv("WATCHDOG_PID");
    return period && (!pid || strtol(pid, NULL, 10) == getpid()) ? strtod(period, NULL) / 1e6 / 3 : 0;
}
