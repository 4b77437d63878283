/* The order of a model's states, once all transitions are read. */
#ifndef FORMATS_STATE_ORDER_H
#define FORMATS_STATE_ORDER_H

#include "formats/draft.h"

/* States that the file lists keep their order. Others are in numeric order if all are integers, and else in the
 * order of their first rows, with those that have none at the end. */
bool order_states(Builder *builder, GError **error);

/* After order_states: makes the states the cells of a grid, ROWSxCOLUMNS. Unless the file lists them, they go in
 * the order of their labels' coordinates, or else of their rows. The start is the one given beside the file. */
bool order_states_as_grid(Draft *draft, const char *grid, const char *start, GError **error);

#endif
