/* π_θ, the policy in training: a softmax, the function that gives its logits, and the optimiser that moves them. */
#ifndef ENGINE_POLICIES_ACTOR_H
#define ENGINE_POLICIES_ACTOR_H

#include "dynpg/run.h"
#include "engine/policies/exact_softmax.h"
#include "engine/policies/ray.h"
#include "engine/policies/sampled_softmax.h"

typedef struct ValueNetwork ValueNetwork;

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
    RayRoom ray_room;
    void *update_state;
    ValueNetwork *critic; /* if it learns from the clip update's minibatches too */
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

/* The optimiser and the update's state, after the softmax. Without a function, the optimiser moves these logits. */
void actor_allocate_update(DynpgRun *run, double *logits, size_t count);

/* Whether the update's step on the logits is fitted by the function (fisher.h), and not passed back through it. */
bool actor_fits_direction(const DynpgRun *run);

/* Adds ray_room.parameter_moves to a gradient. */
void actor_add_parameter_moves(const DynpgRun *run, Accumulator gradient);

/* Resets the optimiser and θ. With a function, sets its parameters to θ₀ and returns NULL. Without one, returns θ₀
 * by pair for the caller to set, or NULL if θ₀ = 0. */
const double *actor_restart(DynpgRun *run);

#endif
