/* Sampled steps beyond the plain one: a baseline, the natural gradient, features, and the two kinds of auto. */
#include "engine/numeric.h"
#include "engine/policies/features.h"
#include "engine/policies/sampled_softmax.h"

/* Of the plain gradient under auto. */
enum { REMEMBERED_STEPS = 20 };
static const double step_length = 0.15;

void learner_credit_with_options(Learner *learner, uint32_t state, uint32_t action, double gain, double discount)
{
    const DynpgConfig *config = learner->config;
    Returns *returns = learner->returns + state;
    uint32_t slot = learner->softmaxes.first_slot[state] + action;
    if (returns->count++ == 0)
        returns->origin = gain;
    returns->sum += gain - returns->origin;
    returns->squares += (gain - returns->origin) * (gain - returns->origin);

    double credit = discount * (config->baseline ? gain - returns->earlier_mean : gain);
    if (learner->credit) {
        learner->credit[slot] += config->update == DYNPG_NATURAL ? gain - returns->origin : credit;
        learner->draws[slot]++;
    } else if (config->update == DYNPG_NATURAL) {
        learner->softmaxes.theta[slot] +=
            learner->counters->rate * credit / (learner_scale(learner, state) * learner->softmaxes.weight[slot]);
    } else {
        learner->softmaxes.theta[slot] += learner->counters->rate * credit;
        learner->softmaxes.pull[state] += learner->counters->rate * credit;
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
static void step_by_evidence(Learner *learner, uint32_t state)
{
    const Returns *returns = learner->returns + state;
    uint32_t first = learner->softmaxes.first_slot[state], actions = learner->mdp->action_count[state];
    double mean = returns->sum / returns->count, variance = returns->squares / returns->count - mean * mean;
    /* A few returns cannot be their own yardstick. */
    if (returns->count < 8) {
        Returns all = merged(returns);
        mean = all.earlier_mean - returns->origin;
        variance = all.earlier_deviations / all.earlier_count;
    }
    double scale = variance > 0 ? 0.5 * sqrt(returns->count / actions) / sqrt(variance) : 0;
    /* Returns then hold −τ·log π, and a step beyond 1/τ would overshoot the soft optimum for ever. */
    if (learner->config->entropy > 0)
        scale = smaller(scale, 1 / learner->config->entropy);
    for (uint32_t slot = first; slot < first + actions; slot++) {
        if (learner->draws[slot] > 0)
            learner->softmaxes.theta[slot] +=
                larger(-2, smaller(2, scale * (learner->credit[slot] / learner->draws[slot] - mean)));
        learner->credit[slot] = learner->draws[slot] = 0;
    }
}

/* Turns a state's credits into its part of the gradient, and returns that part's squared length. */
static double credits_to_gradient(Learner *learner, uint32_t state)
{
    uint32_t first = learner->softmaxes.first_slot[state], actions = learner->mdp->action_count[state];
    double *gradient = learner->credit + first, all = 0;
    for (uint32_t a = 0; a < actions; a++)
        all += gradient[a];
    all *= learner_scale(learner, state);
    for (uint32_t a = 0; a < actions; a++)
        gradient[a] -= all * learner->softmaxes.weight[first + a];
    return dot(gradient, gradient, actions);
}

/* The plain gradient. Under auto, one step size for all logits gives recent steps a fixed length on average. */
static void step_by_gradient(Learner *learner)
{
    const DynpgMdp *mdp = learner->mdp;
    LearnerCounters *counters = learner->counters;
    double square = 0, size = counters->rate;
    for (uint32_t i = 0; i < counters->touched_count; i++)
        square += credits_to_gradient(learner, learner->touched[i]);
    if (learner->config->schedule.kind == DYNPG_AUTO) {
        counters->mean_square += (square - counters->mean_square) / smaller(++counters->steps, REMEMBERED_STEPS);
        size = counters->mean_square > 0 ? step_length / sqrt(counters->mean_square) : 0;
    }
    for (uint32_t i = 0; i < counters->touched_count; i++) {
        uint32_t state = learner->touched[i], first = learner->softmaxes.first_slot[state];
        if (learner->feature_weights)
            features_add(&learner->config->features, size, learner->credit + first, mdp->first_pair[state],
                         mdp->action_count[state], learner->feature_weights);
        for (uint32_t slot = first; slot < first + mdp->action_count[state]; slot++) {
            learner->softmaxes.theta[slot] += size * learner->credit[slot];
            learner->credit[slot] = 0;
        }
    }
    counters->version++;
}

void learner_apply_options(Learner *learner)
{
    bool natural = learner->config->update == DYNPG_NATURAL;
    if (learner->credit && !natural)
        step_by_gradient(learner);
    for (uint32_t i = 0; i < learner->counters->touched_count; i++) {
        Returns *returns = learner->returns + learner->touched[i];
        if (learner->credit && natural)
            step_by_evidence(learner, learner->touched[i]);
        /* The baseline takes in a step's returns only now: within an episode they depend on the action. */
        *returns = merged(returns);
        returns->count = returns->sum = returns->squares = 0;
    }
}
