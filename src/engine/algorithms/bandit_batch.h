/* One step on an epoch's contextual bandit, for a function that generalises: states from μ, and the values of all
 * their actions, or of one that π_θ draws. */
#ifndef ENGINE_ALGORITHMS_BANDIT_BATCH_H
#define ENGINE_ALGORITHMS_BANDIT_BATCH_H

#include "engine/run/method.h"

typedef struct {
    size_t width;      /* the most values of a start */
    uint32_t *states;  /* [batch] */
    uint32_t *actions; /* [batch], or NULL for all */
    double *values;    /* [batch][width], for the caller to fill in */
} BanditBatch;

/* As state of the run's arena. */
BanditBatch bandit_batch_allocate(DynpgRun *run);

/* Draws the states, and the actions if there are any. */
void bandit_batch_draw(const BanditBatch *batch, DynpgRun *run);

/* The pairs whose values the i-th start needs. */
static inline PairRange bandit_batch_pairs(const BanditBatch *batch, const DynpgMdp *mdp, size_t i)
{
    PairRange all = pairs_of(mdp, batch->states[i]);
    return batch->actions ? (PairRange){all.first + batch->actions[i], 1} : all;
}

/* Takes the first step on the values, which it overwrites; see sampled_actor_step. */
bool bandit_batch_step(const BanditBatch *batch, DynpgRun *run);

#endif
