/* π_θ, the policy in training: a softmax, the function that gives its logits, and the optimiser that moves them. */
#ifndef ENGINE_POLICIES_ACTOR_H
#define ENGINE_POLICIES_ACTOR_H

#include "dynpg/run.h"
#include "engine/policies/exact_softmax.h"
#include "engine/policies/sampled_softmax.h"

typedef struct {
    /* If function.kind is NULL, θ is the softmax's own table of logits, which the kernels update in place. */
    Function function;
    Optimiser optimiser;
    union {
        ExactSoftmax exact;
        SampledSoftmax sampled;
    };
    double *by_pair, *by_state; /* workspace: [2·pairs] and [states] */
    double *kernel_workspace;
} Actor;

/* The operations of an exact or a sampled actor; each Method names one. Any member but the last may be NULL. */
typedef struct {
    /* prepare allocates from the study's arena, and allocate from the run's. */
    void (*prepare)(DynpgStudy *study);
    void (*allocate)(DynpgRun *run);
    /* θ ← θ₀ */
    DynpgStatus (*initialise)(DynpgRun *run);
    /* Writes π_θ(a|s) for each pair. */
    void (*policy)(DynpgRun *run, double *probabilities);
} ActorKind;

/* The rest is what the exact and the sampled actor share. */

/* Chooses the study's function. It stays NULL if the softmax's own table will do. */
void actor_prepare(DynpgStudy *study);

/* The parameters and the workspace. */
void actor_allocate(DynpgRun *run);

/* Resets the optimiser and θ. With a function, sets its parameters to θ₀ and returns NULL. Without one, returns θ₀
 * by pair for the caller to set, or NULL if θ₀ = 0. */
const double *actor_restart(DynpgRun *run);

#endif
