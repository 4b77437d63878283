/* The policy gradient itself. */
#include "engine/policies/sampled_softmax.h"

/* share(s)·π(a|s)·A(s,a) */
static void direction(const DynpgMdp *mdp, const double *policy, const double *q, const double *shares,
                      double *gradient)
{
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        StateRegret state = state_regret(mdp, policy, q, s);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            gradient[pair] = shares[s] * policy[pair] * advantage_of(state, q[pair]);
    }
}

/* ∂log π(a|s)/∂θ(s,b) = 1{a = b} − π(b|s). The second term is applied later, once for all of a state's draws. */
static void add_draw(SampledSoftmax *sampled, Draw draw)
{
    if (sampled->term) {
        sampled->term[draw.slot] += draw.term;
        return;
    }
    sampled->softmaxes.theta[draw.slot] += sampled->counters->rate * draw.term;
    sampled->softmaxes.pending_sum[draw.state] += sampled->counters->rate * draw.term;
}

/* Turns a state's terms into its part of the gradient, and returns that part's squared length. */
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

static void step(SampledSoftmax *sampled)
{
    double square = 0;
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++)
        square += terms_to_gradient(sampled, sampled->touched[i]);
    sampled_softmax_follow_terms(sampled, square);
}

const Update plain_update = {
    .uses_shares = true, .has_kernel = true, .direction = direction, .add_draw = add_draw, .step = step};
