#include "dynpg/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "dynpg/plan.h"
#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/scoring/scorer.h"
#include "engine/scoring/sequence.h"
#include "engine/solve/bellman.h"

struct DynpgDecomposition {
    const DynpgMdp *mdp;
    Arena arena;
    MatrixPattern pattern;
    Scorer scorer;
    double *q;
    double *learnt, *next_learnt, *optimal, *greedy; /* V_H, V_{H+1}, V*_H and T*V_H */
    double decay, accumulated;                       /* γ^H, and Σ_h γ^{H−h−1}·ε_h */
};

static void allocate(DynpgDecomposition *d, const DynpgSolution *solution, const DynpgHost *host)
{
    arena_expect(&d->arena, sizeof *d);
    double **vectors[] = {&d->learnt, &d->next_learnt, &d->optimal, &d->greedy};
    for (size_t i = 0; i < 4; i++)
        *vectors[i] = arena_scratch(&d->arena, (size_t)d->mdp->state_count + 1, sizeof(double));
    d->q = arena_scratch(&d->arena, d->mdp->pair_count, sizeof(double));
    pattern_prepare(&d->pattern, d->mdp, host, &d->arena);
    scorer_allocate(&d->scorer, &d->pattern, solution, &d->arena);
}

/* Workspace for looking ahead. */
typedef struct {
    double *values, *by_pair;
} Tables;

static Tables allocate_tables(const DynpgMdp *mdp, Arena *arena)
{
    return (Tables){arena_scratch(arena, (size_t)mdp->state_count + 1, sizeof(double)),
                    arena_scratch(arena, mdp->pair_count, sizeof(double))};
}

double dynpg_estimate_evaluation_bytes(const DynpgMdp *mdp)
{
    DynpgDecomposition d = {mdp, COUNTING_ARENA};
    /* No discount takes more than 1 does. */
    allocate(&d, &(DynpgSolution){.gamma = 1}, NULL);
    allocate_tables(mdp, &d.arena);
    return arena_total(&d.arena);
}

static DynpgDecomposition *create(const DynpgMdp *mdp, const DynpgSolution *solution, const DynpgHost *host)
{
    DynpgDecomposition *d = malloc(sizeof *d);
    if (!d)
        return NULL;
    *d = (DynpgDecomposition){.mdp = mdp, .decay = 1};
    allocate(d, solution, host);
    if (!d->arena.failed)
        return d;
    dynpg_decomposition_free(d);
    return NULL;
}

DynpgDecomposition *dynpg_decomposition_create(const DynpgMdp *mdp, const DynpgSolution *solution)
{
    return create(mdp, solution, NULL);
}

void dynpg_decomposition_free(DynpgDecomposition *decomposition)
{
    if (!decomposition)
        return;
    evaluator_release(&decomposition->scorer.evaluator);
    pattern_release(&decomposition->pattern);
    arena_free(&decomposition->arena);
    free(decomposition);
}

static double distance(const DynpgMdp *mdp, const double *a, const double *b)
{
    double largest = 0;
    for (uint32_t s = 0; s < mdp->state_count && !isnan(largest); s++)
        largest = larger(largest, fabs(a[s] - b[s]));
    return largest;
}

/* 1−γ, by which the bounds divide. At γ = 1 there are none. */
static double contraction(const DynpgSolution *solution) { return solution->gamma < 1 ? 1 - solution->gamma : NAN; }

static DynpgErrors errors_of_sequence(const DynpgDecomposition *d)
{
    const DynpgSolution *solution = d->scorer.solution;
    double truncation = d->decay * d->mdp->largest_reward / contraction(solution);
    double optimisation = solution->gamma < 1 ? d->accumulated : NAN;
    return (DynpgErrors){
        .measured = {distance(d->mdp, solution->values, d->optimal), distance(d->mdp, d->optimal, d->learnt),
                     distance(d->mdp, solution->values, d->learnt), NAN, NAN},
        .bound = {truncation, optimisation, truncation + optimisation, NAN, NAN},
        .epoch_error = NAN,
    };
}

DynpgStatus dynpg_decomposition_add(DynpgDecomposition *decomposition, const double *policy, const DynpgHost *host,
                                    DynpgErrors *errors)
{
    DynpgDecomposition *d = decomposition;
    const DynpgMdp *mdp = d->mdp;
    double gamma = d->scorer.solution->gamma;
    if (errors)
        *errors = errors_of_sequence(d);
    if (!policy)
        return DYNPG_OK;
    bellman_backup(mdp, gamma, d->learnt, d->q, host);
    bellman_maximum(mdp, d->q, d->greedy, NULL);
    bellman_average(mdp, d->q, policy, d->next_learnt);
    double epoch_error = distance(mdp, d->greedy, d->next_learnt);
    if (errors) {
        DynpgScore score;
        DynpgStatus status = scorer_score(&d->scorer, policy, host, &score);
        if (status != DYNPG_OK)
            return status;
        errors->epoch_error = epoch_error;
        errors->measured[DYNPG_STATIONARY] = distance(mdp, d->learnt, d->scorer.values);
        errors->bound[DYNPG_STATIONARY] =
            distance(mdp, d->next_learnt, d->learnt) / contraction(d->scorer.solution);
        errors->measured[DYNPG_OVERALL] = score.gap_max;
        errors->bound[DYNPG_OVERALL] = errors->bound[DYNPG_VALUE_TERM] + errors->bound[DYNPG_STATIONARY];
    }
    memcpy(d->learnt, d->next_learnt, mdp->state_count * sizeof(double));
    bellman_backup(mdp, gamma, d->optimal, d->q, host);
    bellman_maximum(mdp, d->q, d->optimal, NULL);
    d->accumulated = gamma * d->accumulated + epoch_error;
    d->decay *= gamma;
    return host_interrupted(host) ? DYNPG_INTERRUPTED : DYNPG_OK;
}

DynpgStatus dynpg_evaluate(const DynpgMdp *mdp, const DynpgSolution *solution, const double *policy,
                           const DynpgHost *host, double *values, double *q, DynpgScore *score)
{
    DynpgDecomposition *d = create(mdp, solution, host);
    DynpgStatus status = d ? scorer_score(&d->scorer, policy, host, score) : DYNPG_NO_MEMORY;
    if (status == DYNPG_OK)
        memcpy(values, d->scorer.values, (mdp->state_count + (size_t)1) * sizeof *values);
    if (status == DYNPG_OK && q) {
        bellman_backup(mdp, solution->gamma, values, q, host);
        bellman_ignore_impossible(mdp, values, q);
    }
    dynpg_decomposition_free(d);
    return status;
}

DynpgStatus dynpg_evaluate_sequence(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                                    const double *policies, uint64_t count, const DynpgHost *host, double *values,
                                    double *q, DynpgScore *score)
{
    if (!horizon || (count != 1 && count != horizon))
        return DYNPG_INVALID;
    Arena arena = {0};
    q = q ? q : arena_scratch(&arena, mdp->pair_count, sizeof(double));
    Sequence sequence = {horizon, policies, count, policies, policies};
    DynpgStatus status = arena.failed
                             ? DYNPG_NO_MEMORY
                             : sequence_evaluate(&sequence, &(Induction){mdp, solution->gamma, 0, values, q}, host);
    if (status == DYNPG_OK)
        *score = score_of(mdp, solution, values);
    arena_free(&arena);
    return status;
}

static DynpgStatus score_uniform_policy(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                                        const DynpgHost *host, DynpgScore *score)
{
    Arena arena = {0};
    Tables tables = allocate_tables(mdp, &arena);
    DynpgStatus status = DYNPG_NO_MEMORY;
    if (!arena.failed) {
        uniform_policy(mdp, tables.by_pair);
        status = horizon ? dynpg_evaluate_sequence(mdp, solution, horizon, tables.by_pair, 1, host, tables.values,
                                                   NULL, score)
                         : dynpg_evaluate(mdp, solution, tables.by_pair, host, tables.values, NULL, score);
    }
    arena_free(&arena);
    return status;
}

DynpgStatus dynpg_gap_scale(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                            const DynpgHost *host, DynpgGapScale *scale)
{
    DynpgScore uniform = {0};
    DynpgStatus status = score_uniform_policy(mdp, solution, horizon, host, &uniform);
    double resolution = gap_resolution(mdp, solution, horizon);
    *scale =
        (DynpgGapScale){solution->start_value, uniform.gap <= resolution ? 0 : uniform.gap, resolution, uniform};
    return status;
}

/* Once a round of the loop only shifts the values, each later one shifts them by γ^count times as much, and the
 * shifts can be summed. Where episodes end, the shift is 0 by then. Returns whether the values are final. */
static bool sum_later_rounds(const DynpgMdp *mdp, double gamma, uint64_t count, const double *before,
                             double *values)
{
    Extent rise = mdp->can_end ? (Extent){0, 0} : no_extent;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        extent_add(&rise, values[s] - before[s]);
    if (rise.most - rise.least > bellman_rounding(mdp, max_norm(values, mdp->state_count)))
        return false;
    /* 1 − γ^count as (1 − γ)·Σ γ^t, which loses no digits. */
    double decay = 1, weight = 0;
    for (uint64_t t = 0; t < count; t++) {
        weight += (1 - gamma) * decay;
        decay *= gamma;
    }
    for (uint32_t s = 0; s < mdp->state_count && !mdp->can_end; s++)
        values[s] += decay / weight * (rise.least + rise.most) / 2;
    return true;
}

DynpgStatus dynpg_evaluate_loop(const DynpgMdp *mdp, const DynpgSolution *solution, const double *policies,
                                uint64_t count, const DynpgHost *host, DynpgScore *score)
{
    Arena arena = {0};
    Tables tables = allocate_tables(mdp, &arena);
    double *values = tables.values, *before = arena_scratch(&arena, mdp->state_count, sizeof(double)), decay = 1;
    DynpgStatus status = arena.failed ? DYNPG_NO_MEMORY : count && solution->gamma < 1 ? DYNPG_OK : DYNPG_INVALID;
    /* Whole rounds, at most until what lies beyond them is discounted below rounding. */
    while (status == DYNPG_OK && decay > DBL_EPSILON) {
        memcpy(before, values, mdp->state_count * sizeof *values);
        for (uint64_t t = 0; status == DYNPG_OK && t < count; t++) {
            decay *= solution->gamma;
            induction_step(&(Induction){mdp, solution->gamma, 0, values, tables.by_pair},
                           policies + t * mdp->pair_count, host);
            status = host_interrupted(host) ? DYNPG_INTERRUPTED : DYNPG_OK;
        }
        if (sum_later_rounds(mdp, solution->gamma, count, before, values))
            break;
    }
    if (status == DYNPG_OK)
        *score = score_of(mdp, solution, values);
    arena_free(&arena);
    return status;
}
