/* Faults for the daemon, through LD_PRELOAD. $FAULT_LINK is a symbolic link whose target names the present one,
 * and $FAULT_KILL_AT counts the database's writes and syncs until a kill. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool fault_is(const char *name)
{
    char target[16] = {0};
    const char *link = getenv("FAULT_LINK");
    return link && readlink(link, target, sizeof target - 1) > 0 && strcmp(target, name) == 0;
}

static bool is_time_to_die(void)
{
    static atomic_long calls;
    const char *limit = getenv("FAULT_KILL_AT");
    return limit && ++calls == strtol(limit, NULL, 10);
}

static bool disk_fails(void)
{
    int cause = fault_is("full") ? ENOSPC : fault_is("broken") ? EIO : 0;
    errno = cause;
    return cause;
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    /* The last write is torn. */
    if (is_time_to_die() && syscall(SYS_pwrite64, fd, buf, n / 2, offset) >= 0)
        kill(getpid(), SIGKILL);
    return disk_fails() ? -1 : syscall(SYS_pwrite64, fd, buf, n, offset);
}

int fdatasync(int fildes)
{
    if (is_time_to_die())
        kill(getpid(), SIGKILL);
    return (int)syscall(SYS_fdatasync, fildes);
}

static bool is_worker(void)
{
    char name[16] = {0};
    return prctl(PR_GET_NAME, name) == 0 && strcmp(name, "worker") == 0;
}

/* A worker's first query is for its job's spec. */
int sqlite3_step(sqlite3_stmt *statement)
{
    if (fault_is("crash") && is_worker())
        raise(SIGSEGV);
    int (*step)(sqlite3_stmt *);
    *(void **)&step = dlsym(RTLD_NEXT, "sqlite3_step");
    return step(statement);
}
