/* The points that clients post to external jobs. Unlike other results, they are on disk when a call returns. */
#ifndef STORE_POINTS_H
#define STORE_POINTS_H

#include "store/trace.h"

/* Where a run stands, and its job. */
typedef struct {
    JobState state;
    uint64_t points;
    double last[DYNPG_COLUMNS]; /* its counts and seconds; 0 without points */
    bool is_finished;
} RunEnd;

bool points_run_end(Snapshot *snapshot, RunKey key, RunEnd *end, GError **error);

/* Calls visit with the counts and the digest of each stored point, in order, until it returns false. It leaves out
 * chunks that end before a place on the axis. */
typedef bool PointVisitor(void *argument, const double counts[DYNPG_SECONDS], uint64_t digest);
bool points_visit(Snapshot *snapshot, RunKey key, double place, PointVisitor *visit, void *argument,
                  GError **error);

typedef struct {
    RunKey key;
    const Layout *layout;
    uint64_t first_point; /* the length of the trace that they follow */
    size_t count;         /* may be 0 */
    const double *rows;
    const uint64_t *digests;
    GBytes *policy; /* of the last of them */
    bool is_last;
} NewPoints;

/* All or none. It also notes a sign of life, and ends the job with its last run. If the job has ended or the run
 * has moved on meanwhile, it stores nothing and sets *is_stale. */
bool points_append(Store *store, const NewPoints *points, bool *is_stale, GError **error);

/* Pauses the running jobs that have been silent for their timeout, counting at most so many seconds. Returns their
 * ids, as int64_t; NULL if it fails. */
GArray *points_pause_silent(Store *store, double most_seconds, GError **error);

#endif
