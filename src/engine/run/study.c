#include "engine/algorithms/algorithm.h"
#include "engine/run/footprint.h"
#include "engine/run/idling.h"
#include "engine/run/unrolled.h"
#include "engine/scoring/recorder.h"
#include "engine/scoring/trace_spacing.h"

/* μ: the given weights on the non-terminal states, rescaled. False if they have none. */
static bool spread_start(DynpgStudy *study, const double *weights)
{
    const DynpgMdp *mdp = study->mdp;
    double total = 0;
    study->trains_everywhere = true;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s]) {
            total += study->start[s] = weights ? weights[s] : mdp->copies ? mdp->copies[s] : 1;
            study->trains_everywhere &= study->start[s] > 0 || dynpg_trains_everywhere(&study->config);
        }
    for (uint32_t s = 0; s < mdp->state_count && total > 0; s++)
        study->start[s] /= total;
    return total > 0;
}

static DynpgStatus prepare(DynpgStudy *study, const DynpgSolution *solution)
{
    const DynpgMdp *mdp = study->mdp;
    const DynpgConfig *config = &study->config;
    const Method *method = study->method;
    Arena *arena = &study->arena;
    study->start = arena_scratch(arena, mdp->state_count, sizeof(double));
    if (study->start && !spread_start(study, config->train_from))
        return DYNPG_INVALID;
    unroll(study);
    charge_for_idling(study);
    if (arena->failed && !arena->only_counts)
        return DYNPG_NO_MEMORY;
    pattern_prepare(&study->pattern, mdp, NULL, arena);
    /* It would change the last bits of the methods that have numerics 1. */
    if (config->network.layers || dynpg_generalises(config))
        pattern_split(&study->pattern, arena);
    if (config->gradient == DYNPG_SAMPLED)
        simulator_build(&study->simulator, is_unrolled(config) ? mdp : study->trained_mdp, study->start, arena);
    if (method->actor && method->actor->prepare)
        method->actor->prepare(study);
    if (method->prepare)
        method->prepare(study);
    study->reference = reference_make(mdp, config, solution, arena);
    if (arena->failed)
        return DYNPG_NO_MEMORY;
    study->timetable = dynpg_timetable(config, mdp);
    study->trace_grid = dynpg_trace_grid(config, mdp);
    study->convergence_grid = convergence_grid(config, mdp);
    if (config->gradient == DYNPG_EXACT && (config->init.std > 0 || config->network.layers))
        ziggurat_build(&study->simulator.ziggurat);
    return DYNPG_OK;
}

Footprint study_footprint(const DynpgConfig *config, const DynpgMdp *mdp)
{
    DynpgStudy study = {mdp, *config, method_of(config), COUNTING_ARENA};
    const DynpgSolution without_values = {config->gamma};
    arena_expect(&study.arena, sizeof study);
    prepare(&study, &without_values);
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
    if (!config->horizon && config->gamma > DYNPG_MAX_GAMMA && config->gamma < 1)
        return DYNPG_IMPRECISE;
    if (solution->misleads_induction && dynpg_has(config, DYNPG_LOOKS_BY_EPOCHS))
        return DYNPG_ENDLESS;
    DynpgStudy *made = calloc(1, sizeof *made);
    if (!made)
        return DYNPG_NO_MEMORY;
    made->mdp = mdp;
    made->config = *config;
    if (config->gamma == 1 && !config->horizon && config->episode_length == 0)
        made->config.episode_length = solution->episode_length;
    dynpg_config_complete(&made->config, mdp);
    made->method = method_of(config);
    DynpgStatus status = prepare(made, solution);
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
