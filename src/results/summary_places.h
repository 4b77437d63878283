/* The places on an axis at which a job's runs are held against each other, and what each run stands at there.
 *
 * A point counts from the place that is nearest to it, until the run's next point does. A run that has ended keeps
 * its last values; one that is still under way counts as far as it has come. */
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

/* So many strict places from the start to the end, evenly spaced, or so in their logarithms. */
GArray *places_even(double start, double end, size_t count, bool is_logarithmic);

/* The marks of the job's grid, closed by the longest run's end. With is_strict, no point counts early. */
GArray *places_of_job(Snapshot *snapshot, const StoredJob *job, const TraceExtent *extent, bool is_strict,
                      GError **error);

/* One run stands at this point, a trace's row, at the places from first to end. */
typedef struct {
    size_t first, end;
    const double *point;
    bool is_within, has_reached; /* ε: now, and at any point so far */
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
