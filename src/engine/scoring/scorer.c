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
    if (horizon)
        return 2 * solution->error_bound;
    double accuracy = solution->gamma < 1 ? evaluator_accuracy(solution->gamma)
                                          : evaluator_accuracy_over(solution->episode_length);
    return solution->error_bound + accuracy * max_norm(solution->values, mdp->state_count);
}

double scorer_resolution(const Scorer *scorer)
{
    const DynpgSolution *solution = scorer->solution;
    return solution->error_bound + evaluator_policy_accuracy(&scorer->evaluator) *
                                       max_norm(solution->values, scorer->evaluator.pattern->mdp->state_count);
}

/* A state in which no episode starts needs no value. */
static double start_value(const DynpgMdp *mdp, const double *values)
{
    double sum = dot(mdp->initial, values, mdp->state_count);
    if (!isnan(sum))
        return sum;
    sum = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        sum += mdp->initial[s] > 0 ? mdp->initial[s] * values[s] : 0;
    return sum;
}

DynpgScore score_of(const DynpgMdp *mdp, const DynpgSolution *solution, const double *values)
{
    /* No policy beats V*, so a negative gap is rounding. */
    DynpgScore score = {start_value(mdp, values)};
    score.gap = isnan(score.value) ? NAN : larger(solution->start_value - score.value, 0);
    for (uint32_t s = 0; s < mdp->state_count && !isnan(score.gap_max); s++)
        score.gap_max = isnan(values[s]) ? NAN : larger(score.gap_max, solution->values[s] - values[s]);
    return score;
}

DynpgStatus scorer_score(Scorer *scorer, const double *policy, const DynpgHost *host, DynpgScore *score)
{
    const DynpgMdp *mdp = scorer->evaluator.pattern->mdp;
    bool is_episodic = scorer->solution->episode_length > 0;
    if (scorer->solution->gamma > DYNPG_MAX_GAMMA && !is_episodic)
        return DYNPG_IMPRECISE;
    evaluator_set_policy(&scorer->evaluator, policy, host);
    /* Always from the same guess, so that a policy's values do not depend on what was measured before. */
    memcpy(scorer->values, scorer->solution->values, mdp->state_count * sizeof(double));
    DynpgStatus status = evaluator_values(&scorer->evaluator, scorer->values, host);
    *score = score_of(mdp, scorer->solution, scorer->values);
    return status != DYNPG_OK || isfinite(score->value) || is_episodic ? status : DYNPG_DIVERGED;
}
