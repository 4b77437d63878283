/* A run's trace on its way to the store. */
#ifndef STORE_TRACE_H
#define STORE_TRACE_H

#include "store/layout.h"
#include "store/runs.h"

static inline double *doubles(const GArray *array) { return (double *)(void *)array->data; }

/* By DynpgStopReason; NULL while a run goes on. */
extern const char *const stop_reason_names[DYNPG_STOP_CANCELLED + 1];

enum { CHUNK_POINTS = 8192 };

/* Queues up to CHUNK_POINTS points, given row by row, as one chunk. */
void trace_store(Store *store, RunKey key, const Layout *layout, uint64_t first_point, const double *rows,
                 size_t count);

#endif
