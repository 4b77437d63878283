/* Whole episodes of π_θ, which changes between them.
 *
 * Each move waits for the one before, so several episodes are played side by side, ahead of their turn. A move
 * keeps the random word that chose its action. When an episode's turn comes, it is played again from the first
 * move whose word now chooses another action, which makes it exactly an episode of the current policy. */
#ifndef ENGINE_SAMPLING_PG_EPISODES_H
#define ENGINE_SAMPLING_PG_EPISODES_H

#include "engine/run/method.h"

typedef struct {
    uint64_t word;
    uint32_t state, action, transition;
} Move;

typedef struct PgEpisodes PgEpisodes;

/* The actor knows a state at time t as state + block size·(rollout − 1 − t). The size is 0 without a horizon. */
static inline uint32_t pg_block_size(const DynpgRun *run)
{
    return run->config->horizon ? run->study->mdp->state_count : 0;
}

/* From the run's arena. */
PgEpisodes *pg_episodes_allocate(DynpgRun *run);

/* The moves are valid until the next call. */
const Move *pg_episodes_next(PgEpisodes *episodes, DynpgRun *run, uint64_t *length);

#endif
