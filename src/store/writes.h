/* The parts from which the files of the store put together a transaction on a job's results. */
#ifndef STORE_WRITES_H
#define STORE_WRITES_H

#include "store/blobs.h"
#include "store/jobs.h"
#include "store/runs.h"

#define IS_EXTERNAL "jobs.points IS NOT NULL"
#define IS_FINAL "stop_reason != 'cancelled' AND generation = jobs.generation"
/* How far a run is towards one budget of job ?1. */
#define SHARE_OF(count) \
    "coalesce(1.0 * runs." count " / (SELECT json_extract(spec, '$.stop." count "') FROM specs WHERE job = ?1), " \
    "0)"
#define RUN_PROGRESS \
    "min(1, max(" SHARE_OF("epochs") ", " SHARE_OF("steps") ", " SHARE_OF("interactions") ", " SHARE_OF( \
        "seconds") "))"
/* A run of the server's without a checkpoint starts again if its job goes on. */
#define SEEDS_DONE \
    "total(CASE WHEN " IS_FINAL " THEN 1 WHEN checkpoint OR " IS_EXTERNAL \
    " OR jobs.ended IS NOT NULL THEN " RUN_PROGRESS " END)"

/* jobs.c */
void job_write_state(Db *db, const JobEnd *job);

/* runs.c. The blobs hold the record's bytes, and the digests may be NULL. */
void run_write(Db *db, const RunRecord *run, Blob policy, Blob checkpoint);
void chunk_write(Db *db, const TraceChunk *chunk, const uint64_t *digests);

#endif
