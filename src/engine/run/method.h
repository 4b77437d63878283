/* A method is one way to run an algorithm, such as DynPG with exact gradients. This is what it implements, and the
 * run that it works on. */
#ifndef ENGINE_RUN_METHOD_H
#define ENGINE_RUN_METHOD_H

#include "engine/policies/actor.h"
#include "engine/run/study.h"

/* Where a run stands. */
typedef struct {
    uint64_t steps, interactions, epochs;
    double seconds;

    /* The gradient step under way. Its drawn_interactions are added to interactions when its batch is full. */
    uint64_t batch, draws, drawn_interactions;
    /* Of the epoch under way. */
    bool in_epoch;
    bool in_update; /* interactions were counted whose steps are still to come, so a run must not end on them */
    uint64_t steps_left;
    double step_size;

    /* What training knows about its progress without V*. */
    double proven_gap;        /* ‖V* − V^π‖∞ of the returned policy is at most this */
    DynpgStopReason dead_end; /* why more training would not help; DYNPG_RUNNING while it would */
} Position;

/* Training returns after the update that reaches either count, or once the work is spent. */
typedef struct {
    uint64_t steps, interactions, work;
} Allowance;

/* One of the runs that train in step. */
typedef struct {
    DynpgRun *run;
    Allowance allowance;
    DynpgStatus status;
} Trainee;

/* A block of state that grows with the run. It has room for one part in GROWING_SPARE more. */
enum { GROWING_SPARE = 4 };
typedef struct {
    void *data;
    size_t size, capacity;
} GrowingBuffer;

/* Measures the run. Only scoring/ can look inside. */
typedef struct Recorder Recorder;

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
    Actor actor;              /* π_θ, unless the method holds it itself */
    double *returned;         /* [pairs]: the last completed epoch's policy; NULL without epochs */
    double *returned_weights; /* its function's parameters, if it has one */
    bool returned_is_stale;   /* a function that generalises gives it only when returned_policy asks */
    GrowingBuffer frozen;     /* Λ as sampled DynPG plays it */
    GrowingBuffer kept;       /* Λ as probabilities, if it is to be kept */
    void *own;                /* the method's private state */

    Recorder *recorder;
};

/* A part of a run whose cost is forecast: the epoch's number, its steps, and the batch size. An algorithm without
 * epochs ignores the number. */
typedef struct {
    double epoch, steps, batch;
} Stretch;

typedef struct {
    double steps, interactions;
    double nanoseconds; /* roughly, on one core of a current server */
} Cost;

struct Method {
    /* Increase it when a configuration's results are no longer bit for bit those of a release. */
    uint32_t numerics;
    /* Increase it when the regions of a run's saved state change in order or meaning, including the regions that
     * methods share. */
    uint32_t state_layout;
    const ActorKind *actor; /* NULL without logits */

    /* Gives the sizes that are 0 their defaults, and returns the default stopping rule. */
    DynpgStop (*complete)(DynpgConfig *config, const DynpgMdp *mdp);
    Cost (*cost)(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch);
    /* Allocates run->own from run->arena. Whatever lasts from call to call must be arena_state, so that it is
     * saved. The arena may be one that only counts. */
    void (*allocate)(DynpgRun *run);
    /* Takes steps, and returns at the end of an epoch at the latest. */
    DynpgStatus (*train)(DynpgRun *run, Allowance allowance);
    /* In its place, a method may do the same for several runs at once, whose bits must not depend on each other. It
     * then says how many are quickest together. */
    void (*train_in_step)(Trainee *trainees, size_t count);
    size_t (*runs_in_step)(const DynpgStudy *study);

    /* The rest may be left out. */

    /* Adds what its runs share to the study, from the study's arena. */
    void (*prepare)(DynpgStudy *study);
    /* Frees what is not in the run's arena. */
    void (*release)(DynpgRun *run);
    /* What each epoch adds to run->frozen, in bytes. */
    size_t (*frozen_bytes)(const DynpgConfig *config, const DynpgMdp *mdp);
    /* Whether an epoch's Q is the true one of an infinite horizon, from which the policy's gap can be bounded. */
    bool (*proves_gap)(const DynpgConfig *config);
    /* Whether all of an epoch's interactions come before its first step. */
    bool draws_before_epochs;
    /* The steps between two measurements, for a method whose step costs about as much as one. */
    uint64_t steps_per_measurement;
};

static inline bool proves_gap(const DynpgRun *run)
{
    return run->study->method->proves_gap && run->study->method->proves_gap(run->config);
}

/* The function's parameters for the policy that the run would return; NULL for a table. */
static inline const double *returned_weights(const DynpgRun *run)
{
    if (!dynpg_has_weights(run->config))
        return NULL;
    return run->returned ? run->returned_weights : run->actor.function.parameters;
}

static inline const double *returned_policy(DynpgRun *run)
{
    if (run->returned_is_stale)
        function_policy(&run->actor.function, run->returned_weights, run->returned);
    run->returned_is_stale = false;
    return run->returned;
}

/* How many draws, each of this size at most, it surely takes to reach an allowance's limit. At least one. */
static inline uint64_t count_to_reach(uint64_t spent, uint64_t limit, uint64_t size)
{
    return spent < limit ? (limit - spent - 1) / size + 1 : 1;
}

static inline bool may_go_on(const DynpgRun *run, Allowance allowance)
{
    return run->at->steps < allowance.steps &&
           (run->at->interactions < allowance.interactions || run->at->in_update) && run->work < allowance.work;
}

/* Adds size bytes at the end, and returns them. NULL without memory. */
void *growing_append(GrowingBuffer *growing, size_t size);

#endif
