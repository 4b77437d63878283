/* An actor whose steps are estimated from draws, in batches. */
#ifndef ENGINE_POLICIES_SAMPLED_ACTOR_H
#define ENGINE_POLICIES_SAMPLED_ACTOR_H

#include "engine/run/method.h"

extern const ActorKind sampled_actor;

/* Sets η and the batch for the steps to come. */
void sampled_actor_begin(DynpgRun *run, double step_size, double batch);

/* Plain steps of one draw at different states do not affect each other, and are cheaper together. */
static inline bool defers_steps(const DynpgRun *run) { return run->at->batch == 1 && run->actor.sampled.is_plain; }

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
    return defers_steps(run) || sampled_softmax_step(&run->actor.sampled, &run->work);
}

/* Completes the deferred steps. Call it before another draw from one of their states, and before training
 * returns. */
static inline bool settle_steps(DynpgRun *run)
{
    return !defers_steps(run) || sampled_softmax_step(&run->actor.sampled, &run->work);
}

#endif
