#include "engine/run/study.h"

#include <stdlib.h>

#include "engine/numeric.h"
#include "engine/policies/dense_features.h"
#include "engine/policies/features.h"
#include "engine/run/footprint.h"
#include "engine/run/method.h"
#include "engine/scoring/trace_spacing.h"
#include "engine/solve/bellman.h"

static const Method *const methods[][2] = {
    [DYNPG_DYNPG] = {&exact_dynpg_method, &sampled_dynpg_method},
    [DYNPG_PG] = {&exact_pg_method, &sampled_pg_method},
    [DYNPG_DYNAC] = {&exact_dynac_method, &sampled_dynac_method},
    [DYNPG_VALUE_ITERATION] = {&value_iteration_method},
    [DYNPG_POLICY_ITERATION] = {&policy_iteration_method},
};

static const Method *method_of(const DynpgConfig *config)
{
    return dynpg_races(config) ? &racing_dynpg_method : methods[config->algorithm][config->gradient];
}

unsigned dynpg_numerics_version(const DynpgConfig *config) { return method_of(config)->numerics; }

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

/* All that takes memory, after μ. */
static void build(DynpgStudy *study)
{
    const DynpgMdp *mdp = study->mdp;
    const DynpgConfig *config = &study->config;
    Arena *arena = &study->arena;
    pattern_prepare(&study->pattern, mdp, NULL, arena);
    if (study->method == &exact_pg_method && !study->pattern.cheap_lu)
        pattern_transpose(&study->pattern, arena);
    if (dynpg_steps_are_sampled(config))
        study->first_slot = sampled_softmax_lay_out(mdp, arena);
    else
        exact_softmax_lay_out(&study->block_layout, mdp, arena);
    if (config->gradient == DYNPG_SAMPLED)
        simulator_build(&study->simulator, mdp, study->start, arena);
    if (study->method == &sampled_pg_method || study->method == &racing_dynpg_method)
        simulator_add_landings(&study->simulator, arena);
    if (config->features.count)
        study->linked_state = features_link_states(&config->features, mdp, arena);
    study->has_dense_features = config->features.count && !dynpg_steps_are_sampled(config) &&
                                dense_suits(&config->features, &study->block_layout, arena);
    if (study->has_dense_features)
        study->dense_features = dense_lay_out(&config->features, &study->block_layout, arena);
    if (config->trace.optimal_probability)
        study->is_optimal = arena_scratch(arena, mdp->pair_count, sizeof(bool));
}

static void prepare_measurement(DynpgStudy *study)
{
    const DynpgMdp *mdp = study->mdp;
    const DynpgConfig *config = &study->config;
    const DynpgSolution *solution = study->solution;
    study->resolution = gap_resolution(mdp, solution, config->horizon);
    study->trace_grid = dynpg_trace_grid(config, mdp);
    study->convergence_grid = convergence_grid(config, mdp);
    for (uint32_t s = 0; study->is_optimal && s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            study->is_optimal[pair] = pair_value(mdp, config->gamma, solution->values, pair) >=
                                      solution->values[s] - 2 * study->resolution;
}

static DynpgStatus prepare(DynpgStudy *study)
{
    const DynpgConfig *config = &study->config;
    study->start = arena_scratch(&study->arena, study->mdp->state_count, sizeof(double));
    if (study->start && !spread_start(study, config->train_from))
        return DYNPG_INVALID;
    build(study);
    if (study->arena.failed)
        return DYNPG_NO_MEMORY;
    study->timetable = dynpg_timetable(config, study->mdp);
    if (config->gradient == DYNPG_EXACT && config->init.std > 0)
        ziggurat_build(&study->simulator.ziggurat);
    prepare_measurement(study);
    return DYNPG_OK;
}

Footprint study_footprint(const DynpgConfig *config, const DynpgMdp *mdp)
{
    DynpgStudy study = {mdp, *config, method_of(config), COUNTING_ARENA,
                        .solution = &(DynpgSolution){config->gamma}};
    arena_expect(&study.arena, sizeof study);
    prepare(&study);
    Footprint footprint = run_footprint(&study);
    footprint.study = arena_total(&study.arena);
    return footprint;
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
    made->method = method_of(config);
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
    pattern_release(&study->pattern);
    arena_free(&study->arena);
    free(study);
}
