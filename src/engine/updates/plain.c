/* The policy gradient itself. */
#include "engine/policies/function_ascent.h"
#include "engine/policies/sampled_actor.h"
#include "engine/policies/table_ascent.h"

static void direction(DynpgRun *run, const Objective *objective, const double *policy, double *gradient)
{
    plain_gradient(run->mdp, policy, objective->q, objective->shares, gradient);
}

/* ∂log π(a|s)/∂θ(s,b) = 1{a = b} − π(b|s). The second term is applied later, once for all of a state's draws. */
static void apply_draws(SampledSoftmax *sampled, const Draw *draws, size_t count)
{
    for (const Draw *draw = draws; draw < draws + count; draw++) {
        sampled->softmaxes.theta[draw->slot] += sampled->counters->rate * draw->term;
        sampled->softmaxes.pending_sum[draw->state] += sampled->counters->rate * draw->term;
    }
}

static bool step(DynpgRun *run)
{
    SampledSoftmax *sampled = &run->actor.sampled;
    for (uint32_t i = 0; sampled->has_late_baseline && i < sampled->counters->touched_count; i++) {
        PairRange slots = slots_of(sampled->softmaxes.first_slot, sampled->touched[i], false);
        for (uint32_t slot = slots.first; slot < slots.first + slots.count; slot++)
            sampled->term[slot] -=
                sampled->draws[slot] * sampled_softmax_late_baseline(sampled, sampled->touched[i]);
    }
    sampled_actor_follow_gradient(run, NULL, 1);
    return false;
}

const Update plain_update = {
    .uses_shares = true,
    .on_table = &table_ascent,
    .on_function = &function_ascent,
    .direction = direction,
    .apply_draws = apply_draws,
    .step = step,
};
