/* The episodes of equation (9): one action from π_θ, then one from each frozen policy, the newest first. */
#ifndef ENGINE_SAMPLING_DYNPG_EPISODES_H
#define ENGINE_SAMPLING_DYNPG_EPISODES_H

#include "engine/run/method.h"

enum { ROLLOUTS_AT_ONCE = 16 };

typedef struct {
    uint32_t state, action;
    uint64_t length;
    double gain; /* the discounted return */
} Episode;

/* Episodes that do not depend on each other are played side by side, which hides the wait for each draw. */
typedef struct {
    Episode episodes[ROLLOUTS_AT_ONCE];
    uint32_t count, taken;
    uint32_t held_start; /* one more than a start state that was drawn and had to wait; or 0 */
} Rollouts;

void rollouts_play(Rollouts *rollouts, DynpgRun *run);

/* NULL if the policy has diverged. */
static inline const Episode *rollouts_next(Rollouts *rollouts, DynpgRun *run)
{
    if (rollouts->taken == rollouts->count) {
        if (!settle_steps(run))
            return NULL;
        rollouts_play(rollouts, run);
    }
    return &rollouts->episodes[rollouts->taken++];
}

/* The size of one policy of Λ, in words of eight bytes. */
size_t rollouts_frozen_words(const DynpgConfig *config, const DynpgMdp *mdp);

/* Appends the returned policy to Λ. Unless the run races, it needs a workspace with as many words as that policy.
 */
DynpgStatus rollouts_freeze(DynpgRun *run, double *chances);

#endif
