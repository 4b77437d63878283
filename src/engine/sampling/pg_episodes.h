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

/* With a horizon, the actor has a block of states for each time (run/unrolled.h). Without one, both are 0. */
typedef struct {
    uint32_t size, of_time_0;
} PgBlocks;

static inline PgBlocks pg_blocks(const DynpgRun *run)
{
    uint32_t size = run->config->horizon ? run->study->mdp->state_count : 0;
    return (PgBlocks){size, run->mdp->state_count - run->study->mdp->state_count};
}

static inline uint32_t pg_actor_state(PgBlocks blocks, uint32_t state, uint64_t time)
{
    return state + blocks.of_time_0 - blocks.size * (uint32_t)time;
}

/* From the run's arena. */
PgEpisodes *pg_episodes_allocate(DynpgRun *run);

/* The moves are valid until the next call. */
const Move *pg_episodes_next(PgEpisodes *episodes, DynpgRun *run, uint64_t *length);

#endif
