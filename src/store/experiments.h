/* Named groups of jobs. jobs_insert makes them. */
#ifndef STORE_EXPERIMENTS_H
#define STORE_EXPERIMENTS_H

#include "store/jobs.h"

/* Their rows. */
json_t *experiments_get(Snapshot *snapshot, int64_t id, GError **error);
json_t *experiments_list(Snapshot *snapshot, const Filter *filter, Page page, GError **error);

/* What its jobs have stored, and twice what their MDPs have, which an export may enlarge. */
bool experiments_bytes(Snapshot *snapshot, int64_t id, double *bytes, GError **error);

/* The first seed beyond those of all its jobs. */
bool experiments_next_seed(Snapshot *snapshot, int64_t id, int64_t *seed, GError **error);

/* [{id, owner, name, ended, original}], oldest first. */
json_t *experiments_jobs(Snapshot *snapshot, int64_t id, GError **error);

typedef struct {
    int64_t counts[JOB_STATES];
    char last_end[32]; /* of a job; empty if none has ended */
    json_t
        *under_way; /* [{id, state, seeds, finished_seeds, seeds_done}] of those that have started and not ended */
} Tally;

/* Unless it fails, the caller frees under_way. */
bool experiments_tally(Snapshot *snapshot, int64_t id, Tally *tally, GError **error);

typedef struct {
    Origin origin;
    const int64_t *jobs;
    size_t count;
    int64_t experiment;            /* that they join, or 0 for none; set if one is made */
    const Details *new_experiment; /* or NULL */
} Move;

/* All or none. */
bool experiments_move_jobs(Store *store, Move *move, GError **error);

/* With its share links and this owner's jobs, or with NULL everyone's. Other jobs stay, outside any experiment. */
bool experiments_delete(Store *store, int64_t id, const char *owner, GError **error);

#endif
