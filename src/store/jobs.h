#ifndef STORE_JOBS_H
#define STORE_JOBS_H

#include "store/store.h"

/* Returns its id once it is on disk, or 0. */
int64_t jobs_insert(Store *store, int64_t mdp, const char *spec, uint64_t seeds, GError **error);

/* {id, state, spec, error, numerics, seeds, finished_seeds, created, started, ended} */
json_t *jobs_get(Snapshot *snapshot, int64_t id, GError **error);
json_t *jobs_list(Snapshot *snapshot, Page page, GError **error);

/* [{id}] of the jobs that are queued or were interrupted, oldest first. */
json_t *jobs_unfinished(Snapshot *snapshot, GError **error);

/* These two join the queue of results, in order. */

/* Drops the points that are newer than their runs' checkpoints, and all that other numerics computed. */
void jobs_record_start(Store *store, int64_t id, int numerics);

/* Marks unfinished runs as cancelled. Calls done, on another thread, once this is on disk. */
void jobs_record_end(Store *store, int64_t id, const char *state, const char *error, GDestroyNotify done,
                     void *argument);

#endif
