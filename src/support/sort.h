#ifndef SUPPORT_SORT_H
#define SUPPORT_SORT_H

#include "support/problem.h"

/* qsort_r for lists as long as a user likes: it declares its memory and time (support/cost.h). After a failure the
 * items are in no particular order. */
bool sort_long(void *items, size_t count, size_t size, GCompareDataFunc compare, void *context, GError **error);

#endif
