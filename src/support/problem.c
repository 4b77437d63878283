#include "support/problem.h"

#include <errno.h>

bool fail_io(GError **error, const char *doing)
{
    int cause = errno;
    int problem = cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? PROBLEM_DISK_FULL : PROBLEM_UNAVAILABLE;
    return fail(error, problem, "cannot %s: %s", doing, g_strerror(cause));
}

bool engine_succeeded(DynpgStatus status, GError **error)
{
    switch (status) {
    case DYNPG_OK:
        return true;
    case DYNPG_INTERRUPTED:
    case DYNPG_NO_MEMORY:
        return fail(error, PROBLEM_UNAVAILABLE, "%s", dynpg_status_text(status));
    default:
        return invalid(error, "%s", dynpg_status_text(status));
    }
}
