/* Sampled steps beyond the plain one: a baseline, the natural gradient, features, and the two kinds of auto. */
#include "engine/numeric.h"
#include "engine/policies/features.h"
#include "engine/policies/sampled_softmax.h"

/* Of the plain gradient under auto. */
enum { REMEMBERED_STEPS = 20 };
static const double step_length = 0.15;

void sampled_softmax_add_with_options(SampledSoftmax *sampled, uint32_t state, uint32_t action,
                                      double episode_return, double discount)
{
    const DynpgConfig *config = sampled->config;
    Returns *returns = sampled->returns + state;
    uint32_t slot = sampled->softmaxes.first_slot[state] + action;
    if (returns->count++ == 0)
        returns->origin = episode_return;
    returns->sum += episode_return - returns->origin;
    returns->squares += (episode_return - returns->origin) * (episode_return - returns->origin);

    double term = discount * (config->baseline ? episode_return - returns->earlier_mean : episode_return);
    if (sampled->term) {
        sampled->term[slot] += config->update == DYNPG_NATURAL ? episode_return - returns->origin : term;
        sampled->draws[slot]++;
    } else if (config->update == DYNPG_NATURAL) {
        sampled->softmaxes.theta[slot] += sampled->counters->rate * term /
                                          (sampled_softmax_scale(sampled, state) * sampled->softmaxes.weight[slot]);
    } else {
        sampled->softmaxes.theta[slot] += sampled->counters->rate * term;
        sampled->softmaxes.pending_sum[state] += sampled->counters->rate * term;
    }
}

/* The earlier returns take in this step's, and nothing else changes. */
static Returns merged(const Returns *returns)
{
    Returns all = *returns;
    double mean = returns->sum / returns->count, shift = returns->origin + mean - returns->earlier_mean;
    all.earlier_count += returns->count;
    all.earlier_mean += shift * returns->count / all.earlier_count;
    all.earlier_deviations += returns->squares - mean * returns->sum +
                              shift * shift * returns->count * returns->earlier_count / all.earlier_count;
    return all;
}

/* Auto, natural: θ(s,a) += clip(½·(Ḡ_sa − Ḡ_s)/σ_s·√(n_s/|A_s|), ±2), which is half the evidence for the action in
 * standard errors, and so the same at any scale of the rewards. */
static void step_by_evidence(SampledSoftmax *sampled, uint32_t state)
{
    const Returns *returns = sampled->returns + state;
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double mean = returns->sum / returns->count, variance = returns->squares / returns->count - mean * mean;
    /* A few returns cannot be their own yardstick. */
    if (returns->count < 8) {
        Returns all = merged(returns);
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

/* Turns a state's credits into its part of the gradient, and returns that part's squared length. */
static double terms_to_gradient(SampledSoftmax *sampled, uint32_t state)
{
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double *gradient = sampled->term + first, all = 0;
    for (uint32_t a = 0; a < actions; a++)
        all += gradient[a];
    all *= sampled_softmax_scale(sampled, state);
    for (uint32_t a = 0; a < actions; a++)
        gradient[a] -= all * sampled->softmaxes.weight[first + a];
    return dot(gradient, gradient, actions);
}

/* The plain gradient. Under auto, one step size for all logits gives recent steps a fixed length on average. */
static void step_by_gradient(SampledSoftmax *sampled)
{
    const DynpgMdp *mdp = sampled->mdp;
    SampledCounters *counters = sampled->counters;
    double square = 0, size = counters->rate;
    for (uint32_t i = 0; i < counters->touched_count; i++)
        square += terms_to_gradient(sampled, sampled->touched[i]);
    if (sampled->config->schedule.kind == DYNPG_AUTO) {
        counters->mean_square += (square - counters->mean_square) / smaller(++counters->steps, REMEMBERED_STEPS);
        size = counters->mean_square > 0 ? step_length / sqrt(counters->mean_square) : 0;
    }
    for (uint32_t i = 0; i < counters->touched_count; i++) {
        uint32_t state = sampled->touched[i], first = sampled->softmaxes.first_slot[state];
        if (sampled->feature_weights)
            features_add(&sampled->config->features, size, sampled->term + first, mdp->first_pair[state],
                         mdp->action_count[state], sampled->feature_weights);
        for (uint32_t slot = first; slot < first + mdp->action_count[state]; slot++) {
            sampled->softmaxes.theta[slot] += size * sampled->term[slot];
            sampled->term[slot] = 0;
        }
    }
    counters->version++;
}

void sampled_softmax_apply_options(SampledSoftmax *sampled)
{
    bool natural = sampled->config->update == DYNPG_NATURAL;
    if (sampled->term && !natural)
        step_by_gradient(sampled);
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        Returns *returns = sampled->returns + sampled->touched[i];
        if (sampled->term && natural)
            step_by_evidence(sampled, sampled->touched[i]);
        /* The baseline takes in a step's returns only now: within an episode they depend on the action. */
        *returns = merged(returns);
        returns->count = returns->sum = returns->squares = 0;
    }
}
