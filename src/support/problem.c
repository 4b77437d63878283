#include "support/problem.h"

#include <errno.h>

typedef struct {
    char *field;
} ProblemErrorPrivate;

static void problem_error_private_init(ProblemErrorPrivate *extra) { extra->field = NULL; }
static void problem_error_private_clear(ProblemErrorPrivate *extra) { g_free(extra->field); }

static void problem_error_private_copy(const ProblemErrorPrivate *from, ProblemErrorPrivate *to)
{
    to->field = g_strdup(from->field);
}

G_DEFINE_EXTENDED_ERROR(ProblemError, problem_error)

void problem_blame(GError **error, const char *field)
{
    g_prefix_error(error, "%s: ", field);
    problem_point_at(error, field);
}

void problem_point_at(GError **error, const char *field)
{
    if (!error || !*error || (*error)->domain != PROBLEM)
        return;
    ProblemErrorPrivate *extra = problem_error_get_private(*error);
    g_free(extra->field);
    extra->field = g_strdup(field);
}

void problem_nest(GError **error, const char *object)
{
    const char *inner = error && *error ? problem_field(*error) : NULL;
    if (!inner || !g_str_has_prefix((*error)->message, inner)) {
        problem_blame(error, object);
        return;
    }
    g_prefix_error(error, "%s.", object);
    g_autofree char *path = g_strconcat(object, ".", inner, NULL);
    problem_point_at(error, path);
}

const char *problem_field(const GError *error)
{
    return error->domain == PROBLEM ? problem_error_get_private(error)->field : NULL;
}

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
