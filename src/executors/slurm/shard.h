/* A part of a job's seeds: what `dynpg run --shard` computes, and taking its bundle into the job. */
#ifndef EXECUTORS_SLURM_SHARD_H
#define EXECUTORS_SLURM_SHARD_H

#include "scheduler/turn.h"

typedef struct {
    uint64_t index, count; /* at most as many as the job has seeds */
} Shard;

/* Where its seeds begin among the job's. They end where the next shard's begin. */
static inline uint64_t shard_start(Shard shard, uint64_t seeds) { return shard.index * seeds / shard.count; }

static inline uint64_t shard_end(Shard shard, uint64_t seeds)
{
    return shard_start((Shard){shard.index + 1, shard.count}, seeds);
}

/* A local job of these seeds, with the defaults of the whole job. */
json_t *shard_spec(const Spec *whole, Shard shard);

/* Whether all of its runs are final. */
bool shard_is_stored(const Plan *plan, Shard shard);

/* Checks the whole bundle, and then stores the runs that the job lacks, until the turn is interrupted. If the
 * shard's own job failed, so does the turn. False if the bundle is refused. The digest is the
 * model's fingerprint. */
bool shard_take_in(Turn *turn, Shard shard, const Digest *model, FILE *file, GError **error);

#endif
