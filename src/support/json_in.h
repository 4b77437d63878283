#ifndef SUPPORT_JSON_IN_H
#define SUPPORT_JSON_IN_H

#include "support/json.h"
#include "support/names.h"

#define MAX_JSON_BYTES ((size_t)256 << 20)

/* A JSON object, or NULL and an error with the line and column. */
json_t *json_parse_object(const char *text, size_t size, GError **error);

/* For messages: the value as JSON, cut short if it is long. The caller frees it. */
char *json_excerpt(const json_t *value);

/* Whether all members of the object have known names. */
bool json_check_members(const json_t *object, const char *const *known, GError **error);

/* The memory that a parsed value takes. */
double json_tree_bytes(const json_t *value);

#endif
