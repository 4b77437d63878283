/* A job's curves over its seeds. A point counts from the place of x that is nearest to it, until the run's next
 * point does. A run that has ended keeps its last values; one that is still under way counts as far as it has come.
 */
#ifndef JOBS_SUMMARY_H
#define JOBS_SUMMARY_H

#include "dynpg/run.h"
#include "jobs/statistics.h"
#include "jobs/stored_job.h"

enum {
    SUMMARY_X,
    SUMMARY_COUNT,
    SUMMARY_REACHED,
    SUMMARY_REACHED_LOW,
    SUMMARY_REACHED_HIGH,
    SUMMARY_WITHIN,
    SUMMARY_WITHIN_LOW,
    SUMMARY_WITHIN_HIGH,
    SUMMARY_SERIES
};
extern const char *const summary_series_names[SUMMARY_SERIES];

typedef struct {
    uint64_t seeds; /* with at least one point */
    size_t length;
    double *numbers;
} Summary;

static inline double *summary_series(const Summary *summary, size_t series)
{
    return summary->numbers + series * summary->length;
}

/* Which series holds a statistic of a trace's column, from DYNPG_VALUE on. */
static inline size_t summary_position(size_t column, size_t statistic)
{
    return SUMMARY_SERIES + (column - DYNPG_VALUE) * STATISTICS + statistic;
}

static inline double *summary_statistic(const Summary *summary, size_t column, size_t statistic)
{
    return summary_series(summary, summary_position(column, statistic));
}

typedef struct {
    double epsilon;
    size_t metric;        /* the column that decides success */
    bool is_strict;       /* a point counts only from the first place at or after it, so never early */
    const GArray *places; /* x, on this axis; or NULL for the marks of the job's own */
    size_t axis;
} SummaryQuestion;

/* So many places from the start to the end, evenly spaced, or so in their logarithms. */
GArray *even_places(double start, double end, size_t count, bool is_logarithmic);

Summary *summary_make(Snapshot *snapshot, const StoredJob *job, const SummaryQuestion *question, GError **error);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

#endif
