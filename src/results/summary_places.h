/* Aligns a job's runs on common positions along an axis, called places, so that they can be compared there.
 *
 * A point of a trace counts from the place nearest to it until the run's next point takes over. At "strict" places,
 * a point never counts before its own position. A run that has ended keeps its last values; one that is still under
 * way counts as far as it has come. */
#ifndef RESULTS_SUMMARY_PLACES_H
#define RESULTS_SUMMARY_PLACES_H

#include "store/runs.h"
#include "store/stored_job.h"

typedef struct {
    double x;
    double next; /* the place after it, also if that was thinned away; or x, so that no later point counts */
} SummaryPlace;

static inline SummaryPlace *place_at(const GArray *places, size_t index)
{
    return &g_array_index(places, SummaryPlace, index);
}

/* So many strict places from start to end, evenly spaced on a linear or a logarithmic scale. */
GArray *places_even(double start, double end, size_t count, bool is_logarithmic);

/* The positions of the job's trace grid, and then the end of its longest run. */
GArray *places_of_job(Snapshot *snapshot, const StoredJob *job, const TraceExtent *extent, bool is_strict,
                      GError **error);

/* The row of one run's trace that counts at the places from first to end − 1. */
typedef struct {
    size_t first, end;
    const double *point;
    bool is_within, has_reached; /* whether the metric is within ε now, and has been at any point so far */
    bool lacks_value;            /* of the metric */
} Stand;
typedef void StandVisitor(void *argument, const Stand *stand);

typedef struct {
    const StoredJob *job;
    const uint8_t *has_ended; /* from runs_that_ended */
    size_t axis, metric;      /* columns */
    double epsilon;
} Runs;

/* A flag for each of the job's seeds, from its first. */
uint8_t *runs_that_ended(Snapshot *snapshot, const StoredJob *job, GError **error);

/* Reads all traces, run after run. */
bool places_visit(Snapshot *snapshot, const Runs *runs, const SummaryPlace *places, size_t count,
                  StandVisitor *visit, void *argument, GError **error);

#endif
