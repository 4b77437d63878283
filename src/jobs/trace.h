/* One run's trace, in memory. */
#ifndef JOBS_TRACE_H
#define JOBS_TRACE_H

#include "store/runs.h"

enum { MOST_COLUMNS = DYNPG_COLUMNS + 2 + DYNPG_MAX_WATCHED };

/* Every watched probability is called "watch"; they come last. */
const char *column_name(const DynpgConfig *config, size_t column);

/* The same for a table, in which they are watch_0, watch_1, … The caller frees it. */
char *column_title(const DynpgConfig *config, size_t column);

static inline size_t first_watched_column(const DynpgConfig *config)
{
    return dynpg_trace_width(config) - config->trace.watched_count;
}

typedef struct {
    size_t width;
    GArray *columns[MOST_COLUMNS]; /* of double, all equally long */
} Trace;

Trace *trace_load(Snapshot *snapshot, RunKey key, const DynpgConfig *config, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* The column along which a job's points are spaced. */
static inline size_t trace_axis(const DynpgConfig *config)
{
    return config->gradient == DYNPG_EXACT ? DYNPG_STEPS : DYNPG_INTERACTIONS;
}

static inline double *doubles(const GArray *array) { return (double *)(void *)array->data; }

/* By DynpgStopReason; NULL while a run goes on. */
extern const char *const stop_reason_names[DYNPG_STOP_CANCELLED + 1];

enum { CHUNK_POINTS = 8192 };

/* Queues up to CHUNK_POINTS points, given row by row, as one chunk. */
void trace_store(Store *store, RunKey key, const DynpgConfig *config, uint64_t first_point, const double *rows,
                 size_t count);

#endif
