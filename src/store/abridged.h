/* Specs for lists and comparisons. A member whose JSON is long, such as a matrix of features, gives way to
 * {"omitted": {"bytes", "digest"}}. Equal members have equal stand-ins. */
#ifndef STORE_ABRIDGED_H
#define STORE_ABRIDGED_H

#include <stdbool.h>

#include "support/json.h"

enum { LONGEST_MEMBER_BYTES = 4096 };

/* NULL if no member is long. */
json_t *spec_abridge(const json_t *spec);

bool is_stand_in(const json_t *member);

#endif
