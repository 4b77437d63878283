/* A job's curves over its seeds. */
#ifndef RESULTS_SUMMARY_H
#define RESULTS_SUMMARY_H

#include "dynpg/run.h"
#include "results/statistics.h"
#include "results/summary_places.h"
#include "results/thinner.h"
#include "support/cost.h"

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
    size_t first_column, end_column; /* of the trace: those that have statistics */
    double *numbers;                 /* series after series */
    Claim claim;
} Summary;

static inline double *summary_series(const Summary *summary, size_t series)
{
    return summary->numbers + series * summary->length;
}

/* Which series holds a statistic of a trace's column. */
static inline size_t summary_position(const Summary *summary, size_t column, size_t statistic)
{
    return SUMMARY_SERIES + (column - summary->first_column) * STATISTICS + statistic;
}

/* The last series counts the runs that have no value of the metric. */
static inline size_t summary_without_value(const Summary *summary)
{
    return summary_position(summary, summary->end_column, 0);
}

static inline size_t summary_width(const Summary *summary) { return summary_without_value(summary) + 1; }

static inline double *summary_statistic(const Summary *summary, size_t column, size_t statistic)
{
    return summary_series(summary, summary_position(summary, column, statistic));
}

typedef struct {
    double epsilon;
    size_t metric; /* the column that decides success */
    size_t axis;
    GArray *places;       /* on that axis; or NULL for the job's own */
    bool is_strict;       /* for the job's own */
    bool is_only_metric;  /* rather than all columns from DYNPG_VALUE on */
    const Window *window; /* NULL for all places; its axis is not read */
    size_t most_points;   /* in the window, as for a Thinning */
} SummaryQuestion;

Summary *summary_make(Snapshot *snapshot, const StoredJob *job, const SummaryQuestion *question, GError **error);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

#endif
