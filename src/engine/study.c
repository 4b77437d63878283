#include "engine/study.h"

#include <stdlib.h>

#include "engine/bellman.h"
#include "engine/dense.h"
#include "engine/features.h"
#include "engine/grid.h"
#include "engine/method.h"
#include "engine/numeric.h"

static const Method *const methods[][2] = {
    [DYNPG_DYNPG] = {&exact_dynpg_method, &sampled_dynpg_method},
    [DYNPG_PG] = {&exact_pg_method, &sampled_pg_method},
    [DYNPG_DYNAC] = {&exact_dynac_method, &sampled_dynac_method},
    [DYNPG_VALUE_ITERATION] = {&value_iteration_method},
    [DYNPG_POLICY_ITERATION] = {&policy_iteration_method},
};

unsigned dynpg_numerics_version(const DynpgConfig *config)
{
    return methods[config->algorithm][config->gradient]->numerics;
}

/* μ: the given weights on the non-terminal states, rescaled. False if they have none. */
static bool spread_start(DynpgStudy *study, const double *weights)
{
    const DynpgMdp *mdp = study->mdp;
    double total = 0;
    study->trains_everywhere = true;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s]) {
            total += study->start[s] = weights ? weights[s] : mdp->copies ? mdp->copies[s] : 1;
            study->trains_everywhere &= study->start[s] > 0 || study->config.update == DYNPG_NATURAL;
        }
    for (uint32_t s = 0; s < mdp->state_count && total > 0; s++)
        study->start[s] /= total;
    return total > 0;
}

static void prepare_measurement(DynpgStudy *study)
{
    const DynpgMdp *mdp = study->mdp;
    const DynpgConfig *config = &study->config;
    const DynpgSolution *solution = study->solution;
    study->resolution = gap_resolution(mdp, solution, config->horizon);
    study->trace_grid = dynpg_trace_grid(config, mdp);
    study->convergence_grid = convergence_grid(config, mdp);
    study->is_optimal =
        config->trace.optimal_probability ? arena_scratch(&study->arena, mdp->pair_count, sizeof(bool)) : NULL;
    for (uint32_t s = 0; study->is_optimal && s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            study->is_optimal[pair] = pair_value(mdp, config->gamma, solution->values, pair) >=
                                      solution->values[s] - 2 * study->resolution;
}

static DynpgStatus prepare(DynpgStudy *study)
{
    const DynpgMdp *mdp = study->mdp;
    const DynpgConfig *config = &study->config;
    study->start = arena_scratch(&study->arena, mdp->state_count, sizeof(double));
    if (!chain_prepare(&study->chain, mdp, &study->arena))
        return DYNPG_NO_MEMORY;
    if (!spread_start(study, config->train_from))
        return DYNPG_INVALID;
    if (study->method == &exact_pg_method && !study->chain.cheap_lu)
        chain_transpose(&study->chain, &study->arena);
    study->timetable = dynpg_timetable(config, mdp);
    if (dynpg_steps_are_sampled(config))
        study->first_slot = learner_lay_out(mdp, &study->arena);
    else
        bandits_lay_out(&study->bandit_layout, mdp, &study->arena);
    if (config->gradient == DYNPG_SAMPLED)
        simulator_build(&study->simulator, mdp, study->start, &study->arena);
    else if (config->init.std > 0)
        ziggurat_build(&study->simulator.ziggurat);
    if (study->method == &sampled_pg_method)
        simulator_add_landings(&study->simulator, &study->arena);
    if (config->features.count)
        study->linked_state = features_link_states(&config->features, mdp, &study->arena);
    if (config->features.count && !dynpg_steps_are_sampled(config) && !study->arena.failed)
        study->dense_features = dense_lay_out(&config->features, &study->bandit_layout, &study->arena);
    prepare_measurement(study);
    return study->arena.failed ? DYNPG_NO_MEMORY : DYNPG_OK;
}

DynpgStatus dynpg_study_create(const DynpgMdp *mdp, const DynpgSolution *solution, const DynpgConfig *config,
                               DynpgStudy **study)
{
    *study = NULL;
    if (solution->gamma != config->gamma || dynpg_config_flaw(config, mdp))
        return DYNPG_INVALID;
    if (!config->horizon && config->gamma > DYNPG_MAX_GAMMA)
        return DYNPG_IMPRECISE;
    DynpgStudy *made = calloc(1, sizeof *made);
    if (!made)
        return DYNPG_NO_MEMORY;
    made->mdp = mdp;
    made->solution = solution;
    made->config = *config;
    dynpg_config_complete(&made->config, mdp);
    made->method = methods[config->algorithm][config->gradient];
    DynpgStatus status = prepare(made);
    if (status == DYNPG_OK)
        *study = made;
    else
        dynpg_study_free(made);
    return status;
}

void dynpg_study_free(DynpgStudy *study)
{
    if (!study)
        return;
    chain_release(&study->chain);
    arena_free(&study->arena);
    free(study);
}
