#include <string.h>

#include "dynpg/scorer.h"
#include "engine/parallel.h"
#include "engine/scoring/scorer.h"

static DynpgStatus score_stationary(const DynpgMdp *mdp, const DynpgSolution *solution, const double *policies,
                                    size_t count, const DynpgHost *host, double *values, DynpgScore *scores)
{
    Arena arena = {0};
    MatrixPattern pattern = {0};
    Scorer scorer = {0};
    pattern_prepare(&pattern, mdp, host, &arena);
    scorer_allocate(&scorer, &pattern, solution, &arena);
    DynpgStatus status = arena.failed ? DYNPG_NO_MEMORY : DYNPG_OK;
    for (size_t i = 0; status == DYNPG_OK && i < count; i++)
        status = host_interrupted(host) ? DYNPG_INTERRUPTED
                                        : scorer_score(&scorer, policies + i * mdp->pair_count, host, &scores[i]);
    if (status == DYNPG_OK)
        memcpy(values, scorer.values, (mdp->state_count + (size_t)1) * sizeof *values);
    evaluator_release(&scorer.evaluator);
    pattern_release(&pattern);
    arena_free(&arena);
    return status;
}

DynpgStatus dynpg_score_policies(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                                 const double *policies, size_t count, const DynpgHost *host, double *values,
                                 DynpgScore *scores)
{
    if (!horizon)
        return score_stationary(mdp, solution, policies, count, host, values, scores);
    DynpgStatus status = DYNPG_OK;
    for (size_t i = 0; status == DYNPG_OK && i < count; i++)
        status = host_interrupted(host)
                     ? DYNPG_INTERRUPTED
                     : dynpg_evaluate_sequence(mdp, solution, horizon, policies + i * mdp->pair_count, 1, host,
                                               values, NULL, &scores[i]);
    return status;
}
