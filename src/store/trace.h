/* A run's trace on its way to the store. */
#ifndef STORE_TRACE_H
#define STORE_TRACE_H

#include "store/layout.h"
#include "store/runs.h"

static inline double *doubles(const GArray *array) { return (double *)(void *)array->data; }

/* The client of an external run has said that it is over. */
enum { STOP_FINISHED = DYNPG_STOP_CANCELLED + 1 };

/* By DynpgStopReason, and that; NULL while a run goes on. */
extern const char *const stop_reason_names[STOP_FINISHED + 1];

enum { CHUNK_POINTS = 8192, MOST_RUN_POINTS = 100000000 };

/* Up to CHUNK_POINTS points, given row by row. The caller frees the chunk's data. */
TraceChunk trace_chunk_of(RunKey key, const Layout *layout, uint64_t first_point, const double *rows, size_t count);

/* Queues them as one chunk. */
void trace_store(Store *store, RunKey key, const Layout *layout, uint64_t first_point, const double *rows,
                 size_t count);

#endif
