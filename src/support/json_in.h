#ifndef SUPPORT_JSON_IN_H
#define SUPPORT_JSON_IN_H

#include "support/json.h"
#include "support/problem.h"

#define MAX_JSON_BYTES ((size_t)256 << 20)

/* A JSON object, or NULL and an error with the line and column. */
json_t *json_parse_object(const char *text, size_t size, GError **error);

/* For messages: the value as JSON, cut short if it is long. The caller frees it. */
char *json_excerpt(const json_t *value);

/* "a, b or c", from names that end with NULL. The caller frees it. */
char *join_choices(const char *const *names);

/* Refuses a name that is none of the known ones, and suggests the nearest. Always false. */
bool refuse_unknown(const char *kind, const char *name, const char *const *known, GError **error);

/* Whether all members of the object have known names. */
bool json_check_members(const json_t *object, const char *const *known, GError **error);

/* The memory that a parsed value takes. */
double json_tree_bytes(const json_t *value);

#endif
