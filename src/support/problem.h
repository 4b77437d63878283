/* The one kind of error outside the engine. Its message is for the user, and names the cause and the place. */
#ifndef SUPPORT_PROBLEM_H
#define SUPPORT_PROBLEM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "dynpg/host.h"

GQuark problem_error_quark(void);
#define PROBLEM (problem_error_quark())

/* Numbered as HTTP numbers them. */
typedef enum {
    PROBLEM_MALFORMED = 400,
    PROBLEM_UNAUTHORISED = 401,
    PROBLEM_FORBIDDEN = 403,
    PROBLEM_NOT_FOUND = 404,
    PROBLEM_WRONG_METHOD = 405,
    PROBLEM_CONFLICT = 409,
    PROBLEM_CHANGED = 412,
    PROBLEM_TOO_LARGE = 413,
    PROBLEM_INVALID = 422,
    PROBLEM_LATER = 425, /* the door runs the work again */
    PROBLEM_BUSY = 429,
    PROBLEM_ABANDONED = 499, /* only the log sees it */
    PROBLEM_INTERNAL = 500,
    PROBLEM_UNAVAILABLE = 503,
    PROBLEM_DISK_FULL = 507,
} Problem;

/* Each is false, so that a function can end with `return fail(…)`. */
#define fail(error, problem, ...) (g_set_error(error, PROBLEM, problem, __VA_ARGS__), false)
#define invalid(error, ...) fail(error, PROBLEM_INVALID, __VA_ARGS__)
#define malformed(error, ...) fail(error, PROBLEM_MALFORMED, __VA_ARGS__)
/* Puts the place before the message of an error that is already set. */
#define fail_at(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

/* The same for the field of a request, or the parameter, that is at fault. The error remembers the name. */
void problem_blame(GError **error, const char *field);
#define fail_in(error, field) (problem_blame(error, field), false)
#define fail_field(error, problem, field, ...) \
    (g_set_error(error, PROBLEM, problem, __VA_ARGS__), fail_in(error, field))
#define invalid_field(error, field, ...) fail_field(error, PROBLEM_INVALID, field, __VA_ARGS__)

/* Names the field that would mend it, and leaves the message as it is. */
void problem_point_at(GError **error, const char *field);

/* For an error about a member of this object: its name goes before the field's, with a dot. */
void problem_nest(GError **error, const char *object);
#define fail_within(error, object) (problem_nest(error, object), false)

/* NULL if none is at fault. */
const char *problem_field(const GError *error);

/* From errno, after a failed call on a file. */
bool fail_io(GError **error, const char *doing);

/* True for DYNPG_OK; otherwise says what stopped the engine. */
bool engine_succeeded(DynpgStatus status, GError **error);

#endif
