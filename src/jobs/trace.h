/* One run's trace, in memory. */
#ifndef JOBS_TRACE_H
#define JOBS_TRACE_H

#include "store/runs.h"

extern const char *const column_names[DYNPG_COLUMNS];

typedef struct {
    GArray *columns[DYNPG_COLUMNS]; /* of double, all equally long */
} Trace;

Trace *trace_load(Snapshot *snapshot, RunKey key, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* The column along which a job's points are spaced. */
static inline size_t trace_axis(const DynpgConfig *config)
{
    return config->gradient == DYNPG_EXACT ? DYNPG_STEPS : DYNPG_INTERACTIONS;
}

static inline double *doubles(const GArray *array) { return (double *)(void *)array->data; }

#endif
