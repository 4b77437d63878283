/* The episodes of equation (9): one action from π_θ, then one from each frozen policy, the newest first. */
#ifndef ENGINE_SAMPLING_DYNPG_EPISODES_H
#define ENGINE_SAMPLING_DYNPG_EPISODES_H

#include "engine/policies/sampled_actor.h"

enum { EPISODES_AT_ONCE = 16 };

typedef struct {
    uint32_t state, action;
    uint64_t length;
    double episode_return; /* the discounted return */
} Episode;

/* Independent episodes are played side by side, which hides the latency of each draw. */
typedef struct {
    Episode episodes[EPISODES_AT_ONCE];
    uint32_t count, taken;
    uint32_t held_start; /* one more than a start state that was drawn and had to wait; or 0 */
} DynpgEpisodes;

void dynpg_episodes_play(DynpgEpisodes *episodes, DynpgRun *run);

/* NULL if the policy has diverged. */
static inline const Episode *dynpg_episodes_next(DynpgEpisodes *episodes, DynpgRun *run)
{
    if (episodes->taken == episodes->count) {
        if (!settle_steps(run))
            return NULL;
        dynpg_episodes_play(episodes, run);
    }
    return &episodes->episodes[episodes->taken++];
}

/* The size of one policy of Λ. */
size_t frozen_policy_bytes(const DynpgConfig *config, const DynpgMdp *mdp);

/* Appends the returned policy to Λ. Unless the run races, it needs a workspace as large as that policy. */
DynpgStatus frozen_append(DynpgRun *run, double *chances);

#endif
