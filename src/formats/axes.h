/* Which axis of a dense P is which. */
#ifndef FORMATS_AXES_H
#define FORMATS_AXES_H

#include "formats/array.h"
#include "formats/draft.h"

/* Their places among the array's three. */
typedef struct {
    size_t state, action, next;
} Axes;

/* Whether some order has as many states as next states. */
bool axes_check_shape(const Array *p, GError **error);

/* The order that the user gave, or else the one in which the fewest rows of these cells fail to sum to 1. */
bool axes_choose(const Array *p, const GArray *cells, Draft *draft, Axes *axes, GError **error);

/* For messages: "state,action,next". */
LabelName axes_name(Axes axes);

#endif
