#include "engine/policies/actor.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/policies/dense_features.h"
#include "engine/policies/features.h"

void actor_allocate(DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    Arena *arena = &run->arena;
    const DynpgConfig *config = run->config;
    if (config->features.count)
        run->weights = arena_state(arena, config->features.count, sizeof(double));
    if (dynpg_steps_are_sampled(run->config))
        sampled_softmax_allocate(&run->sampled, mdp, run->config, run->study->first_slot, run->weights, arena);
    else
        exact_softmax_allocate(&run->softmax, &run->study->block_layout, arena);
    if (run->study->has_dense_features)
        run->dense_workspace = dense_allocate_workspace(run);
    if (config->features.count || config->entropy > 0 || config->init.std > 0 || mdp->copies) {
        run->by_pair = arena_scratch(arena, 2 * (size_t)mdp->pair_count, sizeof(double));
        run->by_state = arena_scratch(arena, mdp->state_count, sizeof(double));
    }
}

static DynpgStatus follow_weights(DynpgRun *run, ExactSoftmax *softmax)
{
    features_apply(&run->config->features, run->weights, 0, run->mdp->pair_count, run->by_pair);
    run->work += run->config->features.first_entry[run->mdp->pair_count];
    return exact_softmax_set_logits(softmax, run->by_pair, run->host) ? DYNPG_OK : DYNPG_DIVERGED;
}

DynpgStatus actor_initialise(DynpgRun *run)
{
    const DynpgInit *init = &run->config->init;
    double *drawn = run->weights ? run->weights : run->by_pair;
    size_t count = run->weights ? run->config->features.count : init->std > 0 ? run->mdp->pair_count : 0;
    for (size_t i = 0; i < count; i++)
        drawn[i] = init->std > 0 ? init->std * random_normal(run->random, &run->study->simulator.ziggurat) : 0;
    const double *logits = count ? drawn : init->logits;
    if (dynpg_steps_are_sampled(run->config))
        return sampled_softmax_set_logits(&run->sampled, run->weights ? NULL : logits) ? DYNPG_OK : DYNPG_DIVERGED;
    if (run->weights)
        return follow_weights(run, &run->softmax);
    return exact_softmax_set_logits(&run->softmax, logits, run->host) ? DYNPG_OK : DYNPG_DIVERGED;
}

void actor_policy(DynpgRun *run, double *policy)
{
    if (run->study->method->policy)
        run->study->method->policy(run, policy);
    else if (dynpg_steps_are_sampled(run->config))
        sampled_softmax_policy(&run->sampled, policy);
    else
        exact_softmax_policy(&run->softmax, policy, run->host);
}

const double *actor_soften(DynpgRun *run, const ExactSoftmax *softmax, const double *q)
{
    if (!(run->config->entropy > 0))
        return q;
    double *soft = run->by_pair + run->mdp->pair_count;
    exact_softmax_log_policy(softmax, soft, run->host);
    for (uint32_t pair = 0; pair < run->mdp->pair_count; pair++)
        soft[pair] = q[pair] - run->config->entropy * soft[pair];
    return soft;
}

void actor_direction(const DynpgMdp *mdp, const double *policy, const double *q, const double *shares, bool natural,
                     double *direction)
{
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        /* From the best action, so that a small regret is not lost beside large values. */
        double best = -INFINITY, regret = 0;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            best = larger(best, q[pair]);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            regret += policy[pair] * (best - q[pair]);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            direction[pair] = (natural ? 1 : shares[s] * policy[pair]) * (regret - (best - q[pair]));
    }
}

const double *actor_rates(DynpgRun *run, const double *shares)
{
    const DynpgMdp *mdp = run->mdp;
    if (run->config->update == DYNPG_NATURAL)
        return NULL;
    for (uint32_t s = 0; mdp->copies && s < mdp->state_count; s++)
        run->by_state[s] = shares[s] / mdp->copies[s];
    return mdp->copies ? run->by_state : shares;
}

DynpgStatus actor_step(DynpgRun *run, ExactSoftmax *softmax, const double *q, const double *shares,
                       double step_size)
{
    run->work += 100 + 4 * (uint64_t)run->mdp->pair_count;
    if (!run->weights) {
        exact_softmax_pose(softmax, q, actor_rates(run, shares), step_size, run->host);
        BanditRule rule = {.natural = run->config->update == DYNPG_NATURAL};
        return exact_softmax_ascend(softmax, rule, 1, run->host).diverged ? DYNPG_DIVERGED : DYNPG_OK;
    }
    /* w += η·Φᵀ·(the tabular gradient). */
    if (run->dense_workspace) {
        exact_softmax_pose(softmax, q, shares, step_size, run->host);
        return dense_ascend(run, softmax, 0, 1).diverged ? DYNPG_DIVERGED : DYNPG_OK;
    }
    exact_softmax_policy(softmax, run->by_pair, run->host);
    actor_direction(run->mdp, run->by_pair, q, shares, false, run->by_pair);
    features_add(&run->config->features, step_size, run->by_pair, 0, run->mdp->pair_count, run->weights);
    return follow_weights(run, softmax);
}
