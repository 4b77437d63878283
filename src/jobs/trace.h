/* One run's trace, in memory. */
#ifndef JOBS_TRACE_H
#define JOBS_TRACE_H

#include "jobs/layout.h"
#include "store/runs.h"

typedef struct {
    size_t width;
    GArray *columns[MOST_COLUMNS]; /* of double, all equally long */
} Trace;

Trace *trace_load(Snapshot *snapshot, RunKey key, const Layout *layout, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

static inline double *doubles(const GArray *array) { return (double *)(void *)array->data; }

/* By DynpgStopReason; NULL while a run goes on. */
extern const char *const stop_reason_names[DYNPG_STOP_CANCELLED + 1];

enum { CHUNK_POINTS = 8192 };

/* Queues up to CHUNK_POINTS points, given row by row, as one chunk. */
void trace_store(Store *store, RunKey key, const Layout *layout, uint64_t first_point, const double *rows,
                 size_t count);

#endif
