/* The natural gradient, which for a table is the advantage itself. */
#include "engine/policies/sampled_softmax.h"

static const char *flaw(const DynpgConfig *config)
{
    return config->features.count
               ? "update: with features, Φᵀ times the tabular natural step is no natural gradient; use plain"
               : NULL;
}

static void direction(const DynpgMdp *mdp, const double *policy, const double *q, const double *shares,
                      double *advantages)
{
    (void)shares;
    advantages_of(mdp, policy, q, advantages);
}

/* θ(s,a) += η·G/π(a|s), whose expectation is η·Q(s,a). */
static void add_draw(SampledSoftmax *sampled, Draw draw)
{
    if (sampled->term) {
        sampled->term[draw.slot] += draw.deviation;
        sampled->draws[draw.slot]++;
        return;
    }
    sampled->softmaxes.theta[draw.slot] +=
        sampled->counters->rate * draw.term /
        (sampled_softmax_scale(sampled, draw.state) * sampled->softmaxes.weight[draw.slot]);
}

/* The auto schedule's step: θ(s,a) += clip(½·(Ḡ_sa − Ḡ_s)/σ_s·√(n_s/|A_s|), ±2), where Ḡ is a mean of returns, σ
 * their standard deviation and n their count. This is half the action's z-score, and so the same at any scale of
 * the rewards. */
static void step_by_evidence(SampledSoftmax *sampled, uint32_t state)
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
    double scale = variance > 0 ? 0.5 * sqrt(returns->count / actions) / sqrt(variance) : 0;
    /* Returns then hold −τ·log π, and a step beyond 1/τ would overshoot the soft optimum for ever. */
    if (sampled->config->entropy > 0)
        scale = smaller(scale, 1 / sampled->config->entropy);
    for (uint32_t slot = first; slot < first + actions; slot++) {
        if (sampled->draws[slot] > 0)
            sampled->softmaxes.theta[slot] +=
                larger(-2, smaller(2, scale * (sampled->term[slot] / sampled->draws[slot] - mean)));
        sampled->term[slot] = sampled->draws[slot] = 0;
    }
}

static void step(SampledSoftmax *sampled)
{
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++)
        step_by_evidence(sampled, sampled->touched[i]);
}

const Update natural_update = {
    .has_kernel = true, .flaw = flaw, .direction = direction, .add_draw = add_draw, .step = step};
