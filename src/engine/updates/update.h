/* An update rule gives the direction in which a step moves the logits, such as the plain or the natural gradient;
 * how far they move is up to optimiser.h. A new rule is one file here, one entry of the table in update.c, and a
 * name in DynpgUpdate. */
#ifndef ENGINE_UPDATES_UPDATE_H
#define ENGINE_UPDATES_UPDATE_H

#include "dynpg/config.h"
#include "engine/numeric.h"

typedef struct SampledSoftmax SampledSoftmax;

/* One sampled action and its return. */
typedef struct {
    uint32_t state, slot;
    double term;      /* its return, less the baseline, times the discount of its time */
    double deviation; /* its return, less the first one of its state in this step */
} Draw;

typedef struct {
    /* Whether a state's step is weighted by its share of the objective: μ(s), or d(s) in vanilla PG. If not, every
     * state trains, wherever episodes start. */
    bool uses_shares;
    /* Whether kernels/ascend.c takes this update's exact steps on a table. Others go through direction. */
    bool has_kernel;
    /* Why it cannot go with the rest of the configuration, or NULL. May be NULL itself. */
    const char *(*flaw)(const DynpgConfig *config);

    /* Exact: for the objective Σ_s share(s)·Σ_a π(a|s)·Q(s,a). The direction may be written over the policy. */
    void (*direction)(const DynpgMdp *mdp, const double *policy, const double *q, const double *shares,
                      double *direction);

    /* Sampled: add_draw applies one draw to the logits, or adds it to sampled->term if that is not NULL. In the
     * latter case, step applies those sums at the end of the batch. */
    void (*add_draw)(SampledSoftmax *sampled, Draw draw);
    void (*step)(SampledSoftmax *sampled);
} Update;

const Update *update_of(const DynpgConfig *config);

/* Gives the constants of the update and the optimiser their defaults, where they are 0. */
void update_complete(DynpgConfig *config);

/* A(s,a) = Q(s,a) − Σ_b π(b|s)·Q(s,b), by pair. */
void advantages_of(const DynpgMdp *mdp, const double *policy, const double *q, double *advantages);

/* A state's largest Q, and the policy's regret max Q − Σ π·Q. Measuring from the best action keeps a small regret
 * from being rounded away beside large values. */
typedef struct {
    double best, regret;
} StateRegret;

static inline StateRegret state_regret(const DynpgMdp *mdp, const double *policy, const double *q, uint32_t state)
{
    StateRegret found = {-INFINITY, 0};
    for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++)
        found.best = larger(found.best, q[pair]);
    for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++)
        found.regret += policy[pair] * (found.best - q[pair]);
    return found;
}

static inline double advantage_of(StateRegret found, double q) { return found.regret - (found.best - q); }

#endif
