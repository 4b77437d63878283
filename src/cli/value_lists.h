/* Several values in one word: 1,2,5, a range such as log:0.01:10:4, linear:0:1:11 or 1..50, and NAME=VALUES pairs.
 */
#ifndef CLI_VALUE_LISTS_H
#define CLI_VALUE_LISTS_H

#include "support/fields.h"

/* What was given for a field, as a sweep takes it: a list with a value for each job, or a range. */
json_t *value_list_read(const Field *field, const char *text, GError **error);

/* The same for a generator's parameter, which the server checks. NULL if it is malformed. */
json_t *value_list_of_param(const char *text, bool is_list_itself);

/* The value of a list that has only one, and otherwise NULL. */
json_t *value_list_only(const json_t *values);

/* NULL if it is empty. */
const json_t *value_list_first(const json_t *values);

/* A job for each combination of an object's lists and ranges: at most so many. */
double value_lists_count(const json_t *sweep);

/* An object of the texts in NAME=VALUES,NAME=VALUES. NULL if it is malformed, or has a name twice. */
json_t *value_lists_split(const char *text);

#endif
