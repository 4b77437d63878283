#include "engine/study.h"

#include <stdlib.h>

#include "engine/grid.h"
#include "engine/method.h"
#include "engine/numeric.h"

static const Method *const methods[][2] = {
    [DYNPG_DYNPG] = {&dynpg_method, &dynpg_method},
    [DYNPG_PG] = {&exact_pg_method, &sampled_pg_method},
    [DYNPG_DYNAC] = {&dynac_method, &dynac_method},
};

/* μ: the given weights on the non-terminal states, rescaled. False if they have none. */
static bool spread_start(DynpgStudy *study, const double *weights)
{
    const DynpgMdp *mdp = study->mdp;
    double total = 0;
    study->trains_everywhere = true;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s]) {
            total += study->start[s] = weights ? weights[s] : 1;
            study->trains_everywhere &= study->start[s] > 0;
        }
    for (uint32_t s = 0; s < mdp->state_count && total > 0; s++)
        study->start[s] /= total;
    return total > 0;
}

static DynpgStatus prepare(DynpgStudy *study, const double *train_from)
{
    const DynpgMdp *mdp = study->mdp;
    const DynpgConfig *config = &study->config;
    study->start = arena_scratch(&study->arena, mdp->state_count, sizeof(double));
    chain_allocate(&study->chain, mdp, &study->arena);
    if (study->arena.failed)
        return DYNPG_NO_MEMORY;
    if (!spread_start(study, train_from))
        return DYNPG_INVALID;
    chain_lay_out(&study->chain, NULL);
    chain_consider_lu(&study->chain);
    if (dynpg_steps_are_sampled(config))
        study->first_slot = learner_lay_out(mdp, &study->arena);
    else
        bandits_lay_out(&study->bandit_layout, mdp, &study->arena);
    if (config->gradient == DYNPG_SAMPLED)
        simulator_build(&study->simulator, mdp, study->start, &study->arena);

    const DynpgSolution *solution = study->solution;
    study->optimal_value = dot(mdp->initial, solution->values, mdp->state_count);
    study->resolution =
        solution->error_bound + evaluator_accuracy(config->gamma) * max_norm(solution->values, mdp->state_count);
    study->trace_grid = dynpg_trace_grid(config, mdp);
    study->convergence_grid = convergence_grid(config, mdp);
    return study->arena.failed ? DYNPG_NO_MEMORY : DYNPG_OK;
}

DynpgStatus dynpg_study_create(const DynpgMdp *mdp, const DynpgSolution *solution, const DynpgConfig *config,
                               DynpgStudy **study)
{
    *study = NULL;
    if (solution->gamma != config->gamma)
        return DYNPG_INVALID;
    DynpgStudy *made = calloc(1, sizeof *made);
    if (!made)
        return DYNPG_NO_MEMORY;
    made->mdp = mdp;
    made->solution = solution;
    made->config = *config;
    made->config.train_from = NULL;
    dynpg_config_complete(&made->config, mdp);
    made->method = methods[config->algorithm][config->gradient];
    DynpgStatus status = prepare(made, config->train_from);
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
