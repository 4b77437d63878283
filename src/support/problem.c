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
        return fail(error, PROBLEM_UNAVAILABLE, "the work was interrupted");
    case DYNPG_NO_MEMORY:
        return fail(error, PROBLEM_UNAVAILABLE, "the server has run out of memory");
    case DYNPG_DIVERGED:
        return invalid(error, "the run diverged: a logit left the range of float64; try a smaller step size");
    default:
        return invalid(error, "the engine cannot use this model or configuration");
    }
}
