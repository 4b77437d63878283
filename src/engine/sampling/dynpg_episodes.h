/* The episodes of equation (9): one action from π_θ, then one from each frozen policy, the newest first. Each move
 * waits for the one before, so independent episodes are played side by side. An episode is a function of its start
 * and its policies, so it does not matter which others are played with it. */
#ifndef ENGINE_SAMPLING_DYNPG_EPISODES_H
#define ENGINE_SAMPLING_DYNPG_EPISODES_H

#include "engine/policies/sampled_actor.h"
#include "engine/sampling/starts.h"

typedef struct {
    uint32_t state, action;
    uint64_t length;
    double episode_return; /* the discounted return */
} Episode;

/* A block of episodes. It is a workspace, which needs no clearing. */
typedef struct {
    size_t count, played;
    Starts starts;
    Waves waves;
    Episode wave[MOST_STEPS_IN_WAVES];
} DynpgEpisodes;

/* A Method's prepare. */
void dynpg_episodes_prepare(DynpgStudy *study);

/* Draws the starts of a block. Unless each episode is a step of its own, they must fit into the batch. */
void dynpg_episodes_start(DynpgEpisodes *episodes, DynpgRun *run, size_t count);

/* Plays the next wave, whose episodes do not depend on each other's steps. Returns its size, and 0 after the last.
 */
size_t dynpg_episodes_play(DynpgEpisodes *episodes, DynpgRun *run);

#endif
