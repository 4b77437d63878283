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
    MOST_ROUGH_ROUNDS = 24,
    /* At γ = 1. Each refinement gains at least four digits, and values span at most 600. */
    MOST_REFINEMENTS = 150,
    REFINEMENT_SLACK = 1024,
    FEWEST_REFINED_MOVES = 64,
};

/* Of a rough system, whose right side is 1. */
static const double rough_residual = 1e-7;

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
    if (gamma == 1)
        evaluator->chain = jump_chain_allocate(pattern, evaluator->entries, arena);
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

double evaluator_accuracy_over(double length) { return larger(1e-12, 16 * DBL_EPSILON * length); }

double evaluator_accuracy(double gamma) { return evaluator_accuracy_over(gamma < 1 ? 1 / (1 - gamma) : 1); }

double evaluator_policy_accuracy(const Evaluator *evaluator)
{
    return evaluator->chain ? evaluator_accuracy_over(evaluator->chain->longest)
                            : evaluator_accuracy(evaluator->gamma);
}

/* A residual of this share of the solution's size proves the accuracy, as ‖A⁻¹‖∞ is at most 1/(1−γ), or the moves
 * of the longest episodes. */
static double residual_share(const Evaluator *evaluator)
{
    double accuracy = evaluator_policy_accuracy(evaluator);
    return evaluator->chain ? accuracy / evaluator->chain->longest : accuracy * (1 - evaluator->gamma);
}

/* With may_give_up, returns DYNPG_IMPRECISE when the iteration stalls. */
static DynpgStatus solve_by_iterating(Evaluator *evaluator, const LinearSystem *system, bool may_give_up)
{
    const MatrixPattern *pattern = evaluator->pattern;
    size_t states = pattern->mdp->state_count;
    /* Below DBL_MIN rounding no longer shrinks, so neither may the goal. */
    double first_size = larger(larger(max_norm(system->x, states), max_norm(system->right, states)), DBL_MIN);
    double share = residual_share(evaluator), least_goal = system->is_rough ? rough_residual : 0;
    /* A jump chain has no slowest mode that is known. */
    double residual = system->preconditioner || system->coarse || system->upper
                          ? linear_residual(system)
                          : linear_relax(system, evaluator->chain ? 0 : evaluator->gamma,
                                         larger(share * first_size, least_goal)),
           before = INFINITY, last = INFINITY, slack = 1;
    evaluator->work += 5 * (uint64_t)pattern->start[states];
    for (unsigned round = 0; !host_interrupted(system->host); round++) {
        double goal = larger(share * larger(first_size, max_norm(system->x, states)), least_goal);
        bool stuck = residual > before / 2;
        if (!isfinite(residual))
            return DYNPG_DIVERGED;
        /* Very long rows round more than the goal allows for. */
        slack *= stuck && residual <= 256 * goal ? 2 : 1;
        if (residual <= slack * goal)
            return DYNPG_OK;
        /* Iteration can also stall close to the goal, where it would then need some 1/(1−γ) sweeps. */
        bool is_slow = round >= MOST_ROUNDS_BEFORE_LU || (round > 0 && residual > 1e6 * goal);
        if (is_slow && !system->coarse && order_for_slow_chain(evaluator)) {
            evaluator->needs_lu = evaluator->chain;
            return solve_by_lu(evaluator, evaluator->own_order, system);
        }
        if (system->is_rough && round >= MOST_ROUGH_ROUNDS)
            return DYNPG_IMPRECISE;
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
    evaluator->has_stalled = status == DYNPG_OK && (pattern->choice || evaluator->chain);
    return status;
}

static DynpgStatus solve(Evaluator *evaluator, const LinearSystem *system)
{
    if (evaluator->pattern->cheap_lu)
        return solve_by_lu(evaluator, evaluator->pattern->cheap_lu, system);
    if (evaluator->needs_lu && order_for_slow_chain(evaluator))
        return solve_by_lu(evaluator, evaluator->own_order, system);
    DynpgStatus status = evaluator->has_stalled ? DYNPG_IMPRECISE : solve_on_one_level(evaluator, *system, true);
    if (status == DYNPG_IMPRECISE)
        status = solve_on_two_levels(evaluator, *system);
    /* The last resort is slow, but its Gauss-Seidel sweeps always converge. */
    return status == DYNPG_IMPRECISE ? solve_on_one_level(evaluator, *system, false) : status;
}

static LinearSystem system_by_rows(const Evaluator *evaluator, const double *right, double *x,
                                   const DynpgHost *host)
{
    const MatrixPattern *pattern = evaluator->pattern;
    return (LinearSystem){
        pattern->mdp,         pattern->start, pattern->column, evaluator->entries, false, right, x,
        evaluator->workspace, host,           pattern->upper};
}

/* Sets up the jump chain. A solve that fails only loses states. */
static void count_moves(Evaluator *evaluator, const double *policy, const DynpgHost *host)
{
    JumpChain *chain = evaluator->chain;
    jump_chain_pose(chain, policy, evaluator->rewards, host);
    chain->longest = MOST_MOVES;
    LinearSystem system = system_by_rows(evaluator, chain->right, chain->solution, host);
    system.is_rough = true;
    DynpgStatus status = solve(evaluator, &system);
    chain->status = status == DYNPG_INTERRUPTED || status == DYNPG_NO_MEMORY ? status : DYNPG_OK;
    linear_residual(&system);
    jump_chain_settle(chain, system.workspace, host);
    evaluator->factors_are_current = false;
    evaluator->work += 8 * (uint64_t)evaluator->pattern->entry_count;
}

void evaluator_set_policy(Evaluator *evaluator, const double *policy, const DynpgHost *host)
{
    const DynpgMdp *mdp = evaluator->pattern->mdp;
    evaluator->factors_are_current = false;
    if (!evaluator->pattern->choice)
        evaluator->has_stalled = evaluator->needs_lu = false;
    if (evaluator->chain)
        count_moves(evaluator, policy, host);
    else
        parallel_ranges(host, mdp->state_count, mdp->transition_count, fill_rows, &(Filling){evaluator, policy});
    evaluator->work += 200 + mdp->transition_count;
}

/* Adds the solution for the chain's right side. */
static DynpgStatus correct(Evaluator *evaluator, double *values, const DynpgHost *host)
{
    const JumpChain *chain = evaluator->chain;
    uint32_t states = evaluator->pattern->mdp->state_count;
    LinearSystem system =
        system_by_rows(evaluator, chain->right, memset(chain->solution, 0, states * sizeof(double)), host);
    DynpgStatus status = solve(evaluator, &system);
    for (uint32_t s = 0; s < states; s++)
        values[s] += chain->solution[s];
    return status;
}

/* Iteration is accurate only beside the largest value, and a state that almost always waits can have one that
 * drowns all others. So what is left of their residuals is solved for again. */
static DynpgStatus refine(Evaluator *evaluator, double *values, const DynpgHost *host)
{
    const JumpChain *chain = evaluator->chain;
    const double *rewards = evaluator->rewards;
    double share = REFINEMENT_SLACK * residual_share(evaluator);
    double usual_size = larger(max_norm(rewards, evaluator->pattern->mdp->state_count) * chain->longest, DBL_MIN);
    DynpgStatus status = DYNPG_OK;
    /* With factors at hand, it is cheap to win back the digits that long episodes cost. */
    if (evaluator->factors_are_current && chain->longest > FEWEST_REFINED_MOVES &&
        jump_chain_residuals(chain, rewards, values, 0, 0))
        status = correct(evaluator, values, host);
    for (int round = 0; status == DYNPG_OK && jump_chain_residuals(chain, rewards, values, share, usual_size);
         round++)
        status = round < MOST_REFINEMENTS ? correct(evaluator, values, host) : DYNPG_IMPRECISE;
    return status;
}

static DynpgStatus values_of_chain(Evaluator *evaluator, double *values, const DynpgHost *host)
{
    const JumpChain *chain = evaluator->chain;
    uint32_t states = evaluator->pattern->mdp->state_count;
    for (uint32_t s = 0; s < states; s++) {
        chain->right[s] = chain->is_lost[s] ? 0 : evaluator->rewards[s] / chain->leaving[s];
        values[s] = chain->is_lost[s] || !isfinite(values[s]) ? 0 : values[s];
    }
    LinearSystem system = system_by_rows(evaluator, chain->right, values, host);
    DynpgStatus status = chain->status == DYNPG_OK ? solve(evaluator, &system) : chain->status;
    status = status == DYNPG_OK ? refine(evaluator, values, host) : status;
    for (uint32_t s = 0; s < states; s++)
        values[s] = chain->is_lost[s] ? NAN : values[s];
    return status;
}

DynpgStatus evaluator_values(Evaluator *evaluator, double *values, const DynpgHost *host)
{
    LinearSystem system = system_by_rows(evaluator, evaluator->rewards, values, host);
    return evaluator->chain ? values_of_chain(evaluator, values, host) : solve(evaluator, &system);
}

static void copy_columns(void *argument, Range range)
{
    const Evaluator *evaluator = argument;
    for (uint32_t e = range.begin; e < range.end; e++)
        evaluator->by_columns[e] = evaluator->entries[evaluator->pattern->columns.entry[e]];
}

/* The system counts arrivals, and each stands for 1/leaving steps. */
static DynpgStatus visits_of_chain(Evaluator *evaluator, const LinearSystem *system)
{
    const JumpChain *chain = evaluator->chain;
    double *visits = system->x;
    bool starts_lost = false;
    for (uint32_t s = 0; s < system->mdp->state_count; s++) {
        starts_lost |= chain->is_lost[s] && system->right[s] > 0;
        double arrivals = visits[s] * chain->leaving[s];
        visits[s] = fabs(arrivals) <= chain->longest ? arrivals : 0;
    }
    DynpgStatus status = chain->status == DYNPG_OK && !starts_lost ? solve(evaluator, system) : chain->status;
    for (uint32_t s = 0; s < system->mdp->state_count; s++)
        visits[s] = starts_lost ? NAN : chain->is_lost[s] ? 0 : visits[s] / chain->leaving[s];
    return status;
}

DynpgStatus evaluator_visits(Evaluator *evaluator, const double *start, double *visits, const DynpgHost *host)
{
    const MatrixPattern *pattern = evaluator->pattern;
    uint32_t entries = pattern->cheap_lu ? 0 : (uint32_t)pattern->start[pattern->mdp->state_count];
    parallel_ranges(host, entries, entries / 2, copy_columns, evaluator);
    LinearSystem system = {pattern->mdp,
                           pattern->columns.start,
                           pattern->columns.row,
                           evaluator->by_columns,
                           true,
                           start,
                           visits,
                           evaluator->workspace,
                           host,
                           pattern->columns.upper};
    return evaluator->chain ? visits_of_chain(evaluator, &system) : solve(evaluator, &system);
}

void evaluator_release(Evaluator *evaluator)
{
    klu_common settings = pattern_lu_settings();
    klu_free_numeric(&evaluator->factors, &settings);
    klu_free_symbolic(&evaluator->own_order, &settings);
    evaluator->order_was_sought = false;
}
