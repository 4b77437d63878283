/* An actor whose steps follow the exact gradient of Σ_s share(s)·Σ_a π(a|s)·Q(s,a), for a Q that is given. */
#ifndef ENGINE_POLICIES_EXACT_ACTOR_H
#define ENGINE_POLICIES_EXACT_ACTOR_H

#include "engine/run/method.h"

extern const ActorKind exact_actor;

struct Objective {
    const double *q;
    const double *shares; /* [states]: μ, or d in vanilla PG, summed over a state's copies */
    double step_size;
    double entropy; /* τ, unless it is in Q already */
    /* For the auto schedule: steps are normalised, on a table state by state, and stop once the optimisation error
     * is within the tolerance. */
    bool is_adaptive;
    double tolerance;
    uint64_t step; /* the number of the next, as steps_taken counts */
};

/* Of an ascent that needs room for each step. */
enum { MOST_STEPS_AT_ONCE = 256 };

/* A way to take such steps. A study chooses one: its update's, or a kernel for dense features. */
struct ExactAscent {
    /* Before the first step on an objective. May be NULL. */
    void (*pose)(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective);
    /* At least one step, and at most so many. */
    BanditOutcome (*ascend)(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps);
};

/* Returns Q − τ·log π for the softmax's policy, in the actor's workspace; without entropy, Q itself. */
const double *exact_actor_soften(DynpgRun *run, const ExactSoftmax *softmax, const double *q);

static inline void exact_actor_pose(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective)
{
    if (run->study->ascent->pose)
        run->study->ascent->pose(run, softmax, objective);
}

/* Sets a new objective, and takes one step on it. */
BanditOutcome exact_actor_step(DynpgRun *run, ExactSoftmax *softmax, Objective objective);

/* The optimisation error: the most that any state in the support of μ could still gain on this Q. */
double exact_actor_error(DynpgRun *run, const double *q);

#endif
