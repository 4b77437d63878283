/* The daemon as the system sees it. */
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>

#include "support/daemon.h"

int daemon_connect(const Daemon *daemon, const char *text)
{
    struct sockaddr_in address = {
        AF_INET, htons((uint16_t)strtol(strrchr(daemon->address, ':') + 1, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    g_assert_cmpint(connection, >=, 0);
    setsockopt(connection, SOL_SOCKET, SO_RCVBUF, &(int){4096}, sizeof(int));
    g_assert_cmpint(connect(connection, (struct sockaddr *)&address, sizeof address), ==, 0);
    send(connection, text, strlen(text), MSG_NOSIGNAL);
    return connection;
}

double daemon_peak_bytes(const Daemon *daemon)
{
    g_autofree char *status = NULL;
    g_assert_true(g_file_get_contents(text_of("/proc/%d/status", daemon->pid), &status, NULL, NULL));
    return 1024 * strtod(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL);
}

double daemon_cpu_seconds(const Daemon *daemon)
{
    clockid_t clock;
    struct timespec used;
    g_assert_cmpint(clock_getcpuclockid(daemon->pid, &clock), ==, 0);
    g_assert_cmpint(clock_gettime(clock, &used), ==, 0);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

double daemon_scratch_bytes(const Daemon *daemon)
{
    g_autoptr(GDir) descriptors = g_dir_open(text_of("/proc/%d/fd", daemon->pid), 0, NULL);
    double bytes = 0;
    struct stat file;
    for (const char *name; (name = g_dir_read_name(descriptors));)
        if (stat(text_of("/proc/%d/fd/%s", daemon->pid, name), &file) == 0 && !file.st_nlink)
            bytes += (double)file.st_size;
    return bytes;
}

void daemon_cap_memory(const Daemon *daemon, size_t bytes)
{
    if (!IS_SANITIZED)
        g_assert_cmpint(prlimit(daemon->pid, RLIMIT_DATA, &(struct rlimit){bytes, bytes}, NULL), ==, 0);
}
