/* The natural gradient, which for a table is the advantage itself, and for a function its least-squares fit. */
#include "engine/policies/function_ascent.h"
#include "engine/policies/sampled_actor.h"
#include "engine/policies/table_ascent.h"
#include "engine/updates/step_size.h"

static void direction(DynpgRun *run, const Objective *objective, const double *policy, double *advantages)
{
    advantages_of(run->mdp, policy, objective->q, advantages);
}

/* θ(s,a) += η·G/π(a|s), whose expectation is η·Q(s,a). */
static void add_draws(SampledSoftmax *sampled, const Draw *draws, size_t count)
{
    for (const Draw *draw = draws; draw < draws + count; draw++) {
        double probability = sampled_softmax_probability(sampled, draw->state, draw->slot);
        if (!sampled->term) {
            sampled->softmaxes.theta[draw->slot] += sampled->counters->rate * draw->term / probability;
            continue;
        }
        bool is_auto = sampled->config->schedule.kind == DYNPG_AUTO;
        sampled->term[draw->slot] += is_auto ? draw->weight * draw->deviation : draw->term / probability;
        sampled->draws[draw->slot] += draw->weight;
    }
}

/* The auto schedule's step: θ(s,a) += clip(c·(Ḡ_sa − Ḡ_s)/σ_s·√(n_s/|A_s|), ±2), where Ḡ is a mean of returns, σ
 * their standard deviation and n their count. This is c times the action's z-score, and so the same at any scale of
 * the rewards. */
static void weigh_evidence(SampledSoftmax *sampled, uint32_t state, double factor)
{
    const Returns *returns = sampled->returns + state;
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double mean = returns->sum / returns->count, variance = returns->squares / returns->count - mean * mean;
    /* So few returns give no reliable mean and variance, so the earlier steps' are included. */
    if (returns->count < 8) {
        Returns all = returns_merged(returns);
        mean = all.earlier_mean - returns->origin;
        variance = all.earlier_deviations / all.earlier_count;
    }
    double scale = variance > 0 ? factor * sqrt(returns->count / actions) / sqrt(variance) : 0;
    /* Returns then hold −τ·log π, and a step beyond 1/τ would overshoot the soft optimum for ever. */
    if (sampled->config->entropy > 0)
        scale = smaller(scale, 1 / sampled->config->entropy);
    for (uint32_t slot = first; slot < first + actions; slot++)
        if (sampled->draws[slot] > 0)
            sampled->term[slot] =
                larger(-2, smaller(2, scale * (sampled->term[slot] / sampled->draws[slot] - mean)));
}

static bool step(DynpgRun *run)
{
    SampledSoftmax *sampled = &run->actor.sampled;
    if (run->config->schedule.kind != DYNPG_AUTO) {
        sampled_actor_follow_terms(run, scheduled_step_size(run, 0), (double)run->at->draws);
        return false;
    }
    double move = sampled_auto_move(run);
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++)
        weigh_evidence(sampled, sampled->touched[i], move);
    sampled_actor_follow_terms(run, optimiser_step_for(run->config, move, move), 1);
    return false;
}

const Update natural_update = {
    .on_table = &table_ascent,
    .on_function = &function_ascent,
    .direction = direction,
    .add_draws = add_draws,
    .step = step,
};
