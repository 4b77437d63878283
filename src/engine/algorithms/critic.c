#include "engine/algorithms/critic.h"

#include "engine/critics/q_function.h"
#include "engine/policies/least_squares.h"

void critic_allocate(DynpgRun *run)
{
    const DynpgFeatures *features = &run->config->features;
    Critic *critic = run->own = arena_struct(&run->arena, sizeof *critic);
    if (!critic)
        return;
    value_tables_allocate(&critic->tables, run);
    critic->fitting = arena_state(&run->arena, 1, sizeof(Fitting));
    if (features->count)
        critic->workspace =
            arena_scratch(&run->arena, least_squares_workspace(features, run->mdp->pair_count), sizeof(double));
    if (run->config->network.layers)
        critic->network = network_q_function.allocate(run, run->mdp->pair_count);
}

DynpgStatus critic_fit(Critic *critic, DynpgRun *run, Allowance allowance)
{
    double *q = critic->tables.q;
    if (critic->workspace)
        run->work += least_squares_fit(&(Equations){&run->config->features, run->mdp->pair_count}, q, NULL,
                                       critic->workspace);
    if (!critic->network)
        return DYNPG_OK;
    uint64_t *steps = &critic->fitting->draws;
    do
        if (!network_q_function.fit(critic->network, &(Targets){all_states(run->mdp), .values = q}, (*steps)++))
            return DYNPG_DIVERGED;
    while ((*steps %= run->config->critic.steps) && run->work < allowance.work);
    if (!*steps)
        network_q_function.forward(critic->network, all_states(run->mdp), q);
    return DYNPG_OK;
}
