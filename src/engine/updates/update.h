/* An update rule says what a step does with the advantages, such as follow the plain or the natural gradient; how
 * far the parameters then move is mostly up to optimiser.h. A new rule is one file here, one entry of the table in
 * update.c, and a name in DynpgUpdate. */
#ifndef ENGINE_UPDATES_UPDATE_H
#define ENGINE_UPDATES_UPDATE_H

#include "dynpg/config.h"
#include "engine/numeric.h"

typedef struct DynpgRun DynpgRun;
typedef struct SampledSoftmax SampledSoftmax;
typedef struct ExactAscent ExactAscent;
typedef struct Objective Objective;

/* One sampled action and its return. */
typedef struct {
    uint32_t state, slot;
    double term; /* its return, less the baseline, times the discount of its time */
} Draw;

typedef struct {
    /* Whether a state's step is weighted by its share of the objective: μ(s), or d(s) in vanilla PG. If not, every
     * state of a table trains, wherever episodes start, and a function fits the direction by least squares. */
    bool uses_shares;
    /* Why it cannot go with the rest of the configuration, or NULL. May be NULL itself. */
    const char *(*flaw)(const DynpgConfig *config);
    /* Returns the actor's update_state, from the run's arena. May be NULL. */
    void *(*allocate)(DynpgRun *run);

    /* Exact: its steps on the softmax's own table, and with a function. */
    const ExactAscent *on_table, *on_function;
    /* For function_ascent: its step on the logits, by pair, for Σ_s share(s)·Σ_a π(a|s)·Q(s,a). */
    void (*direction)(DynpgRun *run, const Objective *objective, const double *policy, double *direction);

    /* Sampled: apply_draws moves the logits at once. But if sampled->term is not NULL, draws are held back: summed
     * there, or given to keep_draws if it has one. Then step follows at the end of the batch, and again for as long
     * as it returns true. */
    void (*apply_draws)(SampledSoftmax *sampled, const Draw *draws, size_t count);
    void (*keep_draws)(SampledSoftmax *sampled, const Draw *draws, size_t count);
    bool (*step)(DynpgRun *run);
} Update;

const Update *update_of(const DynpgConfig *config);

/* Whether exact steps need the states' shares of the objective. */
bool update_needs_shares(const DynpgConfig *config);

/* Whether a sampled step changes only the states that were drawn and those that share features with them, and each
 * batch makes one step. */
bool update_is_local(const DynpgConfig *config);

/* Gives the constants of the update and the optimiser their defaults, where they are 0. */
void update_complete(DynpgConfig *config);

/* A(s,a) = Q(s,a) − Σ_b π(b|s)·Q(s,b), by pair. */
void advantages_of(const DynpgMdp *mdp, const double *policy, const double *q, double *advantages);

/* share(s)·π(a|s)·A(s,a), by pair; without shares, each is 1. It may be written over Q or the policy. */
void plain_gradient(const DynpgMdp *mdp, const double *policy, const double *q, const double *shares,
                    double *gradient);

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
