/* What an algorithm implements, and the run that it works on. */
#ifndef ENGINE_RUN_METHOD_H
#define ENGINE_RUN_METHOD_H

#include "engine/policies/sampled_softmax.h"
#include "engine/run/study.h"
#include "engine/scoring/recorder.h"
#include "engine/solve/evaluator.h"

/* Where a run stands. */
typedef struct {
    uint64_t steps, interactions, epochs;
    double seconds;

    /* Of the step under way. Its interactions count once it is taken. */
    uint64_t batch, draws, drawn_interactions;
    /* Of the epoch under way. */
    bool in_epoch;
    uint64_t steps_left;
    double step_size;

    /* What training itself can tell. */
    double proven_gap;        /* ‖V* − V^π‖∞ of the returned policy is at most this */
    DynpgStopReason dead_end; /* why more training would not help; DYNPG_RUNNING while it would */
} Position;

/* Training returns after the update that reaches either count, or once the work is spent. */
typedef struct {
    uint64_t steps, interactions, work;
} Allowance;

/* A block of state that grows with the run. It has room for one part in GROWING_SPARE more. */
enum { GROWING_SPARE = 4 };
typedef struct {
    void *data;
    size_t size, capacity;
} GrowingBuffer;

struct DynpgRun {
    const DynpgStudy *study;
    const DynpgMdp *mdp;
    const DynpgConfig *config;
    const DynpgHost *host; /* of the call under way */
    uint64_t work;         /* spent in the call under way */
    uint64_t seed;
    Arena arena;

    Position *at;
    Random *random;
    ExactSoftmax softmax;   /* π_θ, if steps are exact */
    SampledSoftmax sampled; /* π_θ, if steps are sampled */
    double *returned;       /* [pairs]: the last completed epoch's policy; NULL without epochs */
    double *weights;        /* of the features, or NULL */
    double *dense_workspace;
    double *by_pair, *by_state; /* workspace of the actor's options: [2·pairs] and [states] */
    GrowingBuffer frozen;       /* Λ as sampled DynPG plays it */
    GrowingBuffer kept;         /* Λ as probabilities, if it is to be kept */
    void *own;                  /* the method's */

    Recorder recorder;
};

struct Method {
    /* Rises when a configuration gives other bits than it did in a release. */
    uint32_t numerics;
    /* Rises when the regions of a run's state change in order or meaning, also the regions that methods share. */
    uint32_t state_layout;
    bool has_epochs;
    /* Sets run->own, from run->arena. Whatever changes from call to call must be arena_state. The
     * arena may be one that only counts. */
    void (*allocate)(DynpgRun *run);
    /* Takes steps, and returns at the end of an epoch at the latest. */
    DynpgStatus (*train)(DynpgRun *run, Allowance allowance);
    /* π_θ by pair, if the method holds it itself. With NULL it is in the run's bandits or learner. */
    void (*policy)(DynpgRun *run, double *probabilities);
    /* Frees what is not in the arena. May be NULL. */
    void (*release)(DynpgRun *run);
};

extern const Method exact_dynpg_method, sampled_dynpg_method, racing_dynpg_method, exact_pg_method,
    sampled_pg_method, exact_dynac_method, sampled_dynac_method, value_iteration_method, policy_iteration_method;

static inline bool may_go_on(const DynpgRun *run, Allowance allowance)
{
    return run->at->steps < allowance.steps && run->at->interactions < allowance.interactions &&
           run->work < allowance.work;
}

/* Plain steps of one draw at different states do not affect each other, and are cheaper together. */
static inline bool defers_steps(const DynpgRun *run) { return run->at->batch == 1 && run->sampled.is_plain; }

/* Counts draws, and takes a step when the batch is full. They must fit into the batch, unless steps are deferred.
 * False if the policy diverged. */
static inline bool count_draws(DynpgRun *run, uint64_t count, uint64_t interactions)
{
    Position *at = run->at;
    at->drawn_interactions += interactions;
    run->work += 8 * count + 4 * interactions;
    if ((at->draws += count) < at->batch)
        return true;
    uint64_t steps = at->batch == 1 ? count : 1;
    at->steps += steps;
    at->steps_left -= steps;
    at->interactions += at->drawn_interactions;
    at->draws = at->drawn_interactions = 0;
    return defers_steps(run) || sampled_softmax_step(&run->sampled, &run->work);
}

/* Completes the deferred steps: before another draw from one of their states, and before training returns. */
static inline bool settle_steps(DynpgRun *run)
{
    return !defers_steps(run) || sampled_softmax_step(&run->sampled, &run->work);
}

/* Adds size bytes at the end, and returns them. NULL without memory. */
void *growing_append(GrowingBuffer *growing, size_t size);

/* Whether an epoch's Q is the true one of an infinite horizon, from which the policy's gap can be bounded. */
static inline bool proves_gap(const DynpgConfig *config)
{
    return config->gradient == DYNPG_EXACT && config->algorithm != DYNPG_PG && !config->horizon &&
           !(config->entropy > 0) && !(config->algorithm == DYNPG_DYNAC && config->features.count);
}

#endif
