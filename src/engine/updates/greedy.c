#include "engine/updates/greedy.h"

#include "engine/parallel.h"
#include "engine/policies/exact_actor.h"
#include "engine/policies/sampled_actor.h"

static const char *flaw(const DynpgConfig *config)
{
    if (dynpg_has_weights(config))
        return "update: greedy sets each state's action, which features and networks cannot do; use dynpg, dynac "
               "or pg with "
               "natural";
    if (config->entropy > 0)
        return "update: greedy leaves no entropy to reward; use dynpg with natural, whose step of size 1/entropy "
               "is soft greedy";
    if (dynpg_steps_are_sampled(config) && (!dynpg_has(config, DYNPG_HAS_EPOCHS) || config->warm_start))
        return "update: after one greedy step the policy would draw no other action; use psdp without warm_start, "
               "exact gradients, or q_learning";
    return NULL;
}

typedef struct {
    const DynpgMdp *mdp;
    const double *q;
    double size, *policy;
} Choosing;

static void choose_in_states(void *argument, Range range)
{
    const Choosing choosing = *(const Choosing *)argument;
    for (uint32_t s = range.begin; s < range.end; s++) {
        uint32_t first = choosing.mdp->first_pair[s];
        share_among_best(choosing.q + first, choosing.mdp->action_count[s], choosing.size, choosing.policy + first);
    }
}

static BanditOutcome ascend(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    (void)steps;
    const DynpgMdp *mdp = run->mdp;
    parallel_ranges(run->host, mdp->state_count, 2 * (uint64_t)mdp->pair_count, choose_in_states,
                    &(Choosing){mdp, objective->q, least_tie_size(run->config, mdp), run->actor.by_pair});
    bool has_changed = exact_softmax_set_policy(softmax, run->actor.by_pair, run->host);
    return (BanditOutcome){has_changed, .settled = true};
}

static bool step(DynpgRun *run)
{
    SampledSoftmax *sampled = &run->actor.sampled;
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        uint32_t state = sampled->touched[i], first = sampled->softmaxes.first_slot[state];
        uint32_t actions = run->mdp->action_count[state];
        double *means = sampled->term + first, *draws = sampled->draws + first;
        for (uint32_t a = 0; a < actions; a++)
            means[a] = draws[a] > 0 ? means[a] / draws[a] : -INFINITY;
        share_among_best(means, actions, 0, means);
        for (uint32_t a = 0; a < actions; a++) {
            sampled->softmaxes.theta[first + a] = means[a] > 0 ? 0 : -INFINITY;
            means[a] = draws[a] = 0;
        }
    }
    return false;
}

const Update greedy_update = {
    .flaw = flaw,
    .on_table = &(const ExactAscent){.ascend = ascend},
    .step = step,
};
