#include <string.h>

#include "dynpg/analysis.h"
#include "engine/kernels/kernels.h"
#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/scoring/scorer.h"

/* Up to here, a block of dense matrices fits a processor's second cache. One of KLU's operations takes as long as
 * this many of the size³ of a dense matrix. */
enum { MOST_DENSE_STATES = 128, DENSE_ADVANTAGE = 25 };

/* A rarer action's moves change no digit of the values, and their products would be slow subnormal numbers. */
static const double least_share = 1e-30;

typedef struct {
    const DynpgMdp *mdp;
    const DynpgSolution *solution;
    const double *policies;
    size_t count;
    const DynpgHost *host;
    double *values;
    DynpgScore *scores;
} Scoring;

static size_t dense_blocks(size_t states) { return states * (states + 1); }

static bool is_dense_quicker(const MatrixPattern *pattern, double gamma)
{
    double states = pattern->mdp->state_count;
    return gamma <= DYNPG_MAX_GAMMA && states <= MOST_DENSE_STATES &&
           (!pattern->cheap_lu || DENSE_ADVANTAGE * pattern->cheap_lu->est_flops > states * states * states);
}

/* A state's row of (I − γP_π | r_π), for the policy of each lane. */
static void fill_row(const Scoring *scoring, const double *const policies[BLOCK], uint32_t s, double *row)
{
    const DynpgMdp *mdp = scoring->mdp;
    size_t states = mdp->state_count;
    memset(row, 0, (states + 1) * BLOCK * sizeof *row);
    for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
        double discounted[BLOCK];
        for (size_t lane = 0; lane < BLOCK; lane++) {
            double share = policies[lane][pair];
            row[states * BLOCK + lane] += share * mdp->mean_reward[pair];
            discounted[lane] = share < least_share ? 0 : scoring->solution->gamma * share;
        }
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++) {
            double probability = mdp->probability[t], *entry = row + (size_t)mdp->next[t] * BLOCK;
            if (mdp->next[t] < states)
                for (size_t lane = 0; lane < BLOCK; lane++)
                    entry[lane] -= discounted[lane] * probability;
        }
    }
    for (size_t lane = 0; lane < BLOCK; lane++)
        row[(size_t)s * BLOCK + lane] += 1;
}

/* Lanes do not mix, so a policy's score does not depend on those that come with it. */
static DynpgStatus score_in_blocks(const Scoring *scoring, Arena *arena)
{
    const DynpgMdp *mdp = scoring->mdp;
    size_t states = mdp->state_count;
    double *rows = arena_scratch(arena, dense_blocks(states) * BLOCK, sizeof(double));
    double *values = arena_scratch(arena, states * BLOCK, sizeof(double));
    if (arena->failed)
        return DYNPG_NO_MEMORY;
    scoring->values[states] = 0;
    for (size_t first = 0; first < scoring->count; first += BLOCK) {
        if (host_interrupted(scoring->host))
            return DYNPG_INTERRUPTED;
        size_t used = fewer(scoring->count - first, BLOCK);
        const double *policies[BLOCK];
        for (size_t lane = 0; lane < BLOCK; lane++)
            policies[lane] = scoring->policies + (first + fewer(lane, used - 1)) * mdp->pair_count;
        for (uint32_t s = 0; s < states; s++)
            fill_row(scoring, policies, s, rows + s * (states + 1) * BLOCK);
        kernels->eliminate(rows, states, values);
        for (size_t lane = 0; lane < used; lane++) {
            for (size_t s = 0; s < states; s++)
                scoring->values[s] = values[s * BLOCK + lane];
            scoring->scores[first + lane] = score_of(mdp, scoring->solution, scoring->values);
        }
    }
    return DYNPG_OK;
}

static DynpgStatus score_in_turn(const Scoring *scoring, const MatrixPattern *pattern, Arena *arena)
{
    const DynpgMdp *mdp = scoring->mdp;
    Scorer scorer = {0};
    scorer_allocate(&scorer, pattern, scoring->solution, arena);
    DynpgStatus status = arena->failed ? DYNPG_NO_MEMORY : DYNPG_OK;
    for (size_t i = 0; status == DYNPG_OK && i < scoring->count; i++)
        status = host_interrupted(scoring->host) ? DYNPG_INTERRUPTED
                                                 : scorer_score(&scorer, scoring->policies + i * mdp->pair_count,
                                                                scoring->host, &scoring->scores[i]);
    if (status == DYNPG_OK)
        memcpy(scoring->values, scorer.values, (mdp->state_count + (size_t)1) * sizeof(double));
    evaluator_release(&scorer.evaluator);
    return status;
}

static DynpgStatus score_stationary(const Scoring *scoring)
{
    Arena arena = {0};
    MatrixPattern pattern = {0};
    pattern_prepare(&pattern, scoring->mdp, scoring->host, &arena);
    DynpgStatus status = arena.failed ? DYNPG_NO_MEMORY
                         : is_dense_quicker(&pattern, scoring->solution->gamma)
                             ? score_in_blocks(scoring, &arena)
                             : score_in_turn(scoring, &pattern, &arena);
    pattern_release(&pattern);
    arena_free(&arena);
    return status;
}

DynpgStatus dynpg_score_policies(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                                 const double *policies, size_t count, const DynpgHost *host, double *values,
                                 DynpgScore *scores)
{
    if (!horizon)
        return score_stationary(&(Scoring){mdp, solution, policies, count, host, values, scores});
    DynpgStatus status = DYNPG_OK;
    for (size_t i = 0; status == DYNPG_OK && i < count; i++)
        status = host_interrupted(host)
                     ? DYNPG_INTERRUPTED
                     : dynpg_evaluate_sequence(mdp, solution, horizon, policies + i * mdp->pair_count, 1, host,
                                               values, NULL, &scores[i]);
    return status;
}

double dynpg_scoring_bytes(const DynpgMdp *mdp)
{
    size_t states = mdp->state_count;
    return states <= MOST_DENSE_STATES ? (double)((dense_blocks(states) + states) * BLOCK * sizeof(double)) : 0;
}
