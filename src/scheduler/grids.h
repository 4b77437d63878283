/* What a sweep asks for, before any of it is a job. A grid is {base, sweep}: a spec, and a list of values for each
 * of some fields. */
#ifndef SCHEDULER_GRIDS_H
#define SCHEDULER_GRIDS_H

#include "support/fields.h"

enum { MAX_BATCH_JOBS = 10000 };

/* From a request's base, sweep and methods: a list with a grid for each method, or with one. The base is the grid's
 * own, and the sweep's ranges are still to be expanded. */
json_t *grids_read(const json_t *request, GError **error);

/* Replaces each range by its values. Those of the table's whole-number fields are rounded. */
bool sweep_expand(json_t *sweep, const Field *fields, GError **error);

/* Of an expanded sweep. Fails beyond MAX_BATCH_JOBS. */
bool sweep_count(const json_t *sweep, size_t *count, GError **error);

/* A value for each field: the index-th of so many combinations, with the last field running fastest. */
json_t *sweep_combination(const json_t *sweep, size_t count, size_t index);

#endif
