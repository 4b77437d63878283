/* A job's curves over its seeds. At each x a run counts with its first point at or after x. One that has ended
 * keeps its last values; one that is still under way counts as far as it has come. */
#ifndef JOBS_SUMMARY_H
#define JOBS_SUMMARY_H

#include "jobs/spec.h"
#include "jobs/statistics.h"

/* The columns DYNPG_VALUE, DYNPG_GAP and DYNPG_GAP_MAX. */
enum { METRICS = 3 };

typedef struct {
    double x, count;
    double reached, within; /* shares of count */
    double metrics[METRICS][STATISTICS];
} SummaryPoint;

typedef struct {
    uint64_t seeds; /* with at least one point */
    size_t length;
    SummaryPoint *points;
} Summary;

Summary *summary_make(Snapshot *snapshot, int64_t job, const Spec *spec, GError **error);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

#endif
