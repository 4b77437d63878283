/* An actor whose steps are estimated from draws, in batches. */
#ifndef ENGINE_POLICIES_SAMPLED_ACTOR_H
#define ENGINE_POLICIES_SAMPLED_ACTOR_H

#include "engine/run/method.h"

extern const ActorKind sampled_actor;

/* Sets η and the batch for the steps to come. */
void sampled_actor_begin(DynpgRun *run, double step_size, double batch);

/* A table's steps of one draw at different states do not affect each other, and are cheaper together. */
static inline bool defers_steps(const DynpgRun *run) { return run->at->batch == 1 && !run->actor.sampled.term; }

/* Takes the next step on a full batch. While at->in_update, the batch has more, and nothing may be drawn. False if
 * the policy diverged. */
bool sampled_actor_step(DynpgRun *run);

/* Counts draws, and takes a step when the batch is full. They must fit into the batch, unless steps are deferred.
 * False if the policy diverged. */
static inline bool count_draws(DynpgRun *run, uint64_t count, uint64_t interactions)
{
    Position *at = run->at;
    at->drawn_interactions += interactions;
    run->work += 8 * count + 4 * interactions;
    if ((at->draws += count) < at->batch)
        return true;
    if (!defers_steps(run))
        return sampled_actor_step(run);
    at->steps += count;
    at->steps_left -= count;
    at->interactions += at->drawn_interactions;
    at->draws = at->drawn_interactions = 0;
    return true;
}

/* Completes the deferred steps. Call it before another draw from one of their states, and before training
 * returns. */
static inline bool settle_steps(DynpgRun *run)
{
    return !defers_steps(run) || sampled_softmax_step(&run->actor.sampled, &run->work);
}

/* The rest is for an Update's step. Each takes what it has left in the softmax's terms, and clears them. */

/* Steps along Σ term·∇log π, where the terms, or else the sums, are those of this share of the batch. */
void sampled_actor_follow_gradient(DynpgRun *run, const ClippedSums *sums, double share);

/* Has the optimiser follow the terms over the divisor, which are a step on the logits. */
void sampled_actor_follow_terms(DynpgRun *run, double step_size, double divisor);

/* The ray of such a step, over the states that were drawn; and a move along it. */
Ray sampled_actor_ray(DynpgRun *run);
void sampled_actor_move(DynpgRun *run, const Ray *ray, double size);

/* The natural ray of Σ term·∇log π, whose terms must be advantages. Unlike a comparison of a state's actions, it
 * learns from a state that was drawn once. */
Ray sampled_actor_gradient_ray(DynpgRun *run);

/* Has the optimiser follow a function's move of this size along a ray. */
void sampled_actor_follow_ray(DynpgRun *run, const Ray *ray, double size, double step_size);

#endif
