/* Named groups of jobs. jobs_insert makes them. */
#ifndef STORE_EXPERIMENTS_H
#define STORE_EXPERIMENTS_H

#include "store/records.h"

/* Their rows. */
json_t *experiments_get(Snapshot *snapshot, int64_t id, GError **error);
json_t *experiments_list(Snapshot *snapshot, const Filter *filter, Page page, GError **error);

/* [{id, state, seeds, finished_seeds, ended, original}], oldest first. */
json_t *experiments_jobs(Snapshot *snapshot, int64_t id, GError **error);

/* With its jobs and share links. */
bool experiments_delete(Store *store, int64_t id, GError **error);

#endif
