#include "engine/solve/evaluator.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/solve/linear_solvers.h"

enum {
    PRODUCTS_PER_ROUND = 120,
    SWEEPS_PER_ROUND = 30,
    MOST_ROUNDS_BEFORE_LU = 8,
    /* After so many rounds, one that does not halve the residual means that iteration has stalled. */
    PATIENCE_FAR_FROM_GOAL = 4,
    PATIENCE_NEAR_GOAL = 16,
};

static void expect_factors(const DynpgMdp *mdp, size_t entries, Arena *arena)
{
    arena_expect(arena, pattern_most_lu_bytes(mdp, entries) +
                            larger(preconditioner_most_bytes(mdp), coarse_most_bytes(mdp, entries)));
}

void evaluator_allocate(Evaluator *evaluator, const MatrixPattern *pattern, double gamma, size_t entries,
                        Arena *arena)
{
    size_t states = pattern->mdp->state_count;
    *evaluator = (Evaluator){.pattern = pattern, .gamma = gamma};
    evaluator->entries = arena_scratch(arena, entries, sizeof(double));
    evaluator->rewards = arena_scratch(arena, states, sizeof(double));
    evaluator->workspace = arena_scratch(arena, SOLVER_VECTORS * states, sizeof(double));
    expect_factors(pattern->mdp, entries, arena);
}

void evaluator_allocate_twin(Evaluator *twin, const Evaluator *evaluator, Arena *arena)
{
    const MatrixPattern *pattern = evaluator->pattern;
    *twin = *evaluator;
    twin->by_columns = arena_scratch(arena, pattern->cheap_lu ? 0 : pattern->entry_count, sizeof(double));
    twin->workspace = arena_scratch(arena, SOLVER_VECTORS * (size_t)pattern->mdp->state_count, sizeof(double));
    expect_factors(pattern->mdp, pattern->entry_count, arena);
}

typedef struct {
    const Evaluator *evaluator;
    const double *policy;
} Filling;

static void fill_rows(void *argument, Range range)
{
    const Filling *filling = argument;
    const Evaluator *evaluator = filling->evaluator;
    const MatrixPattern *pattern = evaluator->pattern;
    const DynpgMdp *mdp = pattern->mdp;
    double *entries = evaluator->entries;
    memset(entries + pattern->start[range.begin], 0,
           (size_t)(pattern->start[range.end] - pattern->start[range.begin]) * sizeof *entries);
    for (uint32_t s = range.begin; s < range.end; s++) {
        uint32_t first, end = pattern_pairs(pattern, s, &first);
        double reward = 0;
        for (uint32_t pair = first; pair < end; pair++) {
            double share = filling->policy ? filling->policy[pair] : 1, discounted = evaluator->gamma * share;
            reward += share * mdp->mean_reward[pair];
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                if (pattern->entry[t] != NO_ENTRY)
                    entries[pattern->entry[t]] -= discounted * mdp->probability[t];
        }
        entries[pattern->start[s]] += 1;
        evaluator->rewards[s] = reward;
    }
}

void evaluator_set_policy(Evaluator *evaluator, const double *policy, const DynpgHost *host)
{
    const DynpgMdp *mdp = evaluator->pattern->mdp;
    parallel_ranges(host, mdp->state_count, mdp->transition_count, fill_rows, &(Filling){evaluator, policy});
    evaluator->factors_are_current = false;
    evaluator->work += 200 + mdp->transition_count;
}

static DynpgStatus solve_by_lu(Evaluator *evaluator, klu_symbolic *order, const LinearSystem *system)
{
    const MatrixPattern *pattern = evaluator->pattern;
    klu_common settings = pattern_lu_settings();
    if (!evaluator->factors) {
        /* Ordering, factorising and refactorising each go on without a poll. */
        host_offer_turn(system->host);
        evaluator->factors = klu_factor(pattern->start, pattern->column, evaluator->entries, order, &settings);
        /* If the pattern serves many policies, the first is refactorised too, so that a policy's bits do not depend
         * on whether it came first. */
        evaluator->factors_are_current = pattern->choice;
        host_offer_turn(system->host);
    }
    if (!evaluator->factors ||
        (!evaluator->factors_are_current &&
         !klu_refactor(pattern->start, pattern->column, evaluator->entries, order, evaluator->factors, &settings)))
        return settings.status == KLU_SINGULAR ? DYNPG_DIVERGED : DYNPG_NO_MEMORY;
    evaluator->factors_are_current = true;
    evaluator->work += (uint64_t)(order->est_flops / 4 + order->lnz + order->unz);

    /* KLU takes our rows for columns, so it holds the factors of the transpose. */
    int states = (int)pattern->mdp->state_count;
    memcpy(system->x, system->right, (size_t)states * sizeof(double));
    (system->transposed ? klu_solve : klu_tsolve)(order, evaluator->factors, states, 1, system->x, &settings);
    return DYNPG_OK;
}

static klu_symbolic *order_for_slow_chain(Evaluator *evaluator)
{
    /* The workspace's first vector holds the residual. */
    int32_t *marks = (void *)(evaluator->workspace + evaluator->pattern->mdp->state_count);
    if (!evaluator->order_was_sought && pattern_is_quick_to_order(evaluator->pattern, marks))
        evaluator->own_order = pattern_order(evaluator->pattern, INFINITY);
    evaluator->order_was_sought = true;
    return evaluator->own_order;
}

double evaluator_accuracy(double gamma) { return larger(1e-12, 16 * DBL_EPSILON / (1 - gamma)); }

/* With may_give_up, returns DYNPG_IMPRECISE when the iteration stalls. */
static DynpgStatus solve_by_iterating(Evaluator *evaluator, const LinearSystem *system, bool may_give_up)
{
    const MatrixPattern *pattern = evaluator->pattern;
    size_t states = pattern->mdp->state_count;
    /* Below DBL_MIN rounding no longer shrinks, so neither may the goal. */
    double first_size = larger(larger(max_norm(system->x, states), max_norm(system->right, states)), DBL_MIN);
    /* A residual of this share of the solution's size proves the accuracy, as ‖A⁻¹‖∞ ≤ 1/(1−γ). */
    double share = evaluator_accuracy(evaluator->gamma) * (1 - evaluator->gamma);
    double residual = system->preconditioner || system->coarse
                          ? linear_residual(system)
                          : linear_relax(system, evaluator->gamma, share * first_size),
           before = INFINITY, last = INFINITY, slack = 1;
    evaluator->work += 5 * (uint64_t)pattern->start[states];
    for (unsigned round = 0; !host_interrupted(system->host); round++) {
        double goal = share * larger(first_size, max_norm(system->x, states));
        bool stuck = residual > before / 2;
        if (!isfinite(residual))
            return DYNPG_DIVERGED;
        /* Very long rows round more than the goal allows for. */
        slack *= stuck && residual <= 256 * goal ? 2 : 1;
        if (residual <= slack * goal)
            return DYNPG_OK;
        /* Iteration can also stall close to the goal, where it would then need some 1/(1−γ) sweeps. */
        bool is_slow = round >= MOST_ROUNDS_BEFORE_LU || (round > 0 && residual > 1e6 * goal);
        if (is_slow && !system->coarse && order_for_slow_chain(evaluator))
            return solve_by_lu(evaluator, evaluator->own_order, system);
        unsigned patience = residual > 1e6 * goal ? PATIENCE_FAR_FROM_GOAL : PATIENCE_NEAR_GOAL;
        if (may_give_up && round >= patience && residual > larger(last / 2, 256 * goal))
            return DYNPG_IMPRECISE;
        last = residual;
        for (unsigned i = 0; stuck && i < SWEEPS_PER_ROUND && !host_interrupted(system->host); i++)
            linear_sweep(system);
        before = stuck ? linear_residual(system) : residual;
        residual = before > goal ? linear_krylov(system, before, goal, PRODUCTS_PER_ROUND) : before;
        evaluator->work += 20 * (uint64_t)pattern->start[states];
    }
    return DYNPG_INTERRUPTED;
}

static DynpgStatus solve_on_one_level(Evaluator *evaluator, LinearSystem system, bool may_give_up)
{
    Preconditioner preconditioner = preconditioner_factorise(evaluator->pattern, evaluator->entries);
    system.preconditioner = preconditioner.factors ? &preconditioner : NULL;
    DynpgStatus status = solve_by_iterating(evaluator, &system, may_give_up);
    preconditioner_release(&preconditioner);
    return status;
}

static DynpgStatus solve_on_two_levels(Evaluator *evaluator, LinearSystem system)
{
    const MatrixPattern *pattern = evaluator->pattern;
    Coarse coarse = coarse_factorise(pattern, evaluator->entries, system.host);
    system.coarse = &coarse;
    DynpgStatus status = coarse.factors ? solve_by_iterating(evaluator, &system, true) : DYNPG_IMPRECISE;
    coarse_release(&coarse);
    evaluator->has_stalled = status == DYNPG_OK && pattern->choice;
    return status;
}

static DynpgStatus solve(Evaluator *evaluator, const LinearSystem *system)
{
    if (evaluator->pattern->cheap_lu)
        return solve_by_lu(evaluator, evaluator->pattern->cheap_lu, system);
    DynpgStatus status = evaluator->has_stalled ? DYNPG_IMPRECISE : solve_on_one_level(evaluator, *system, true);
    if (status == DYNPG_IMPRECISE)
        status = solve_on_two_levels(evaluator, *system);
    /* The last resort is slow, but its Gauss-Seidel sweeps always converge. */
    return status == DYNPG_IMPRECISE ? solve_on_one_level(evaluator, *system, false) : status;
}

DynpgStatus evaluator_values(Evaluator *evaluator, double *values, const DynpgHost *host)
{
    const MatrixPattern *pattern = evaluator->pattern;
    return solve(evaluator, &(LinearSystem){pattern->mdp, pattern->start, pattern->column, evaluator->entries,
                                            false, evaluator->rewards, values, evaluator->workspace, host});
}

static void copy_columns(void *argument, Range range)
{
    const Evaluator *evaluator = argument;
    for (uint32_t e = range.begin; e < range.end; e++)
        evaluator->by_columns[e] = evaluator->entries[evaluator->pattern->columns.entry[e]];
}

DynpgStatus evaluator_visits(Evaluator *evaluator, const double *start, double *visits, const DynpgHost *host)
{
    const MatrixPattern *pattern = evaluator->pattern;
    uint32_t entries = pattern->cheap_lu ? 0 : (uint32_t)pattern->start[pattern->mdp->state_count];
    parallel_ranges(host, entries, entries / 2, copy_columns, evaluator);
    return solve(evaluator,
                 &(LinearSystem){pattern->mdp, pattern->columns.start, pattern->columns.row, evaluator->by_columns,
                                 true, start, visits, evaluator->workspace, host});
}

void evaluator_release(Evaluator *evaluator)
{
    klu_common settings = pattern_lu_settings();
    klu_free_numeric(&evaluator->factors, &settings);
    klu_free_symbolic(&evaluator->own_order, &settings);
    evaluator->order_was_sought = false;
}
