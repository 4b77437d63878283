#include "engine/scoring/scorer.h"

#include <string.h>

#include "engine/numeric.h"

void scorer_allocate(Scorer *scorer, const MatrixPattern *pattern, const DynpgSolution *solution, Arena *arena)
{
    size_t states = pattern->mdp->state_count;
    scorer->solution = solution;
    scorer->values = arena_scratch(arena, states + 1, sizeof(double));
    evaluator_allocate(&scorer->evaluator, pattern, solution->gamma, pattern->entry_count, arena);
}

double gap_resolution(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon)
{
    return solution->error_bound +
           (horizon ? solution->error_bound
                    : evaluator_accuracy(solution->gamma) * max_norm(solution->values, mdp->state_count));
}

DynpgScore score_of(const DynpgMdp *mdp, const DynpgSolution *solution, const double *values)
{
    /* No policy beats V*, so a negative gap is rounding. */
    DynpgScore score = {dot(mdp->initial, values, mdp->state_count)};
    score.gap = larger(solution->start_value - score.value, 0);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        score.gap_max = larger(score.gap_max, solution->values[s] - values[s]);
    return score;
}

DynpgStatus scorer_score(Scorer *scorer, const double *policy, const DynpgHost *host, DynpgScore *score)
{
    const DynpgMdp *mdp = scorer->evaluator.pattern->mdp;
    if (scorer->solution->gamma > DYNPG_MAX_GAMMA)
        return DYNPG_IMPRECISE;
    evaluator_set_policy(&scorer->evaluator, policy, host);
    /* Always from the same guess, so that a policy's values do not depend on what was measured before. */
    memcpy(scorer->values, scorer->solution->values, mdp->state_count * sizeof(double));
    DynpgStatus status = evaluator_values(&scorer->evaluator, scorer->values, host);
    *score = score_of(mdp, scorer->solution, scorer->values);
    return status != DYNPG_OK || isfinite(score->value) ? status : DYNPG_DIVERGED;
}
