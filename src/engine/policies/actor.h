/* π_θ, the policy in training: a softmax, the function that gives its logits, and the optimiser that moves them. */
#ifndef ENGINE_POLICIES_ACTOR_H
#define ENGINE_POLICIES_ACTOR_H

#include "dynpg/run.h"
#include "engine/policies/exact_softmax.h"
#include "engine/policies/sampled_softmax.h"

typedef struct {
    /* Without parameters, θ is the softmax's own table of logits, on which kernels take the steps. */
    Function function;
    Optimiser optimiser;
    union {
        ExactSoftmax exact;
        SampledSoftmax sampled;
    };
    double *by_pair, *by_state; /* workspace: [2·pairs] and [states] */
    double *kernel_workspace;
} Actor;

/* A method names the kind that it trains. Any member but the last may be NULL. */
typedef struct {
    /* From the study's arena, and then from the run's. */
    void (*prepare)(DynpgStudy *study);
    void (*allocate)(DynpgRun *run);
    /* θ ← θ₀ */
    DynpgStatus (*initialise)(DynpgRun *run);
    /* By pair. */
    void (*policy)(DynpgRun *run, double *probabilities);
} ActorKind;

/* The rest is what the exact and the sampled actor share. */

/* Chooses the study's function. It stays NULL if the softmax's own table will do. */
void actor_prepare(DynpgStudy *study);

/* The parameters and the workspace. */
void actor_allocate(DynpgRun *run);

/* Sets the function's parameters to θ₀ and returns NULL; or if there are none, returns θ₀ by pair, NULL for 0. */
const double *actor_restart(DynpgRun *run);

#endif
