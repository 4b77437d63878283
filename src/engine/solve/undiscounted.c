/* Policy iteration among the policies that end for sure. As no loop earns anything, such a policy still ends after
 * strict improvements. It starts from the optimum at a discount near 1, which leaves few rounds to do. */
#include "engine/solve/undiscounted.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/run/footprint.h"
#include "engine/solve/bellman.h"
#include "engine/solve/end_components.h"
#include "engine/solve/ending.h"
#include "engine/solve/evaluator.h"
#include "engine/solve/induction.h"

enum { MOST_CORRECTIONS = 4, MOST_PROOF_ROUNDS = 24, STATES_BETWEEN_POLLS = 1024 };

static const double first_discount = 1 - 1e-8;
/* As a share of the values: a gain below this is rounding, and an error above that leaves no four digits. */
static const double least_gain = 16 * DBL_EPSILON, largest_error = 1e-4;

/* The model with some rewards, and a policy on it. */
typedef struct {
    double *rewards; /* [pairs] */
    double *values;  /* [states + 1] */
    uint32_t *actions;
    double slack; /* evaluations add it to each move whose pair has a reward in the model */
} Problem;

typedef struct {
    const DynpgMdp *mdp;
    const DynpgHost *host;
    Arena arena;
    FreeLoops loops;
    Problem given, error;
    uint32_t *fallback; /* [states]: actions that are known to end */
    double *correction; /* [states] */
    /* Only one of these and a discounted solver has its memory at a time. */
    Arena evaluation;
    MatrixPattern pattern;
    Evaluator evaluator;
} Solver;

static void allocate(Solver *solver)
{
    size_t states = solver->mdp->state_count, pairs = solver->mdp->pair_count;
    Arena *arena = &solver->arena;
    solver->loops = free_loops_allocate(solver->mdp, arena);
    solver->given.rewards = arena_scratch(arena, pairs, sizeof(double));
    solver->error.rewards = arena_scratch(arena, pairs, sizeof(double));
    solver->error.values = arena_scratch(arena, states + 1, sizeof(double));
    solver->error.actions = arena_scratch(arena, states, sizeof(uint32_t));
    solver->fallback = arena_scratch(arena, states, sizeof(uint32_t));
    solver->correction = arena_scratch(arena, states, sizeof(double));
}

static void allocate_evaluation(Solver *solver)
{
    const DynpgMdp *mdp = solver->mdp;
    pattern_allocate(&solver->pattern, mdp, &solver->evaluation);
    size_t entries = fewer(solver->pattern.entry_count, mdp->state_count * ((uint64_t)mdp->most_outcomes + 1));
    evaluator_allocate(&solver->evaluator, &solver->pattern, 1, entries, &solver->evaluation);
}

static void release_evaluation(Solver *solver)
{
    evaluator_release(&solver->evaluator);
    pattern_release(&solver->pattern);
    arena_free(&solver->evaluation);
}

double undiscounted_footprint(const DynpgMdp *mdp)
{
    Solver solver = {mdp, .arena = COUNTING_ARENA, .evaluation = COUNTING_ARENA};
    allocate(&solver);
    allocate_evaluation(&solver);
    /* The solution. */
    arena_scratch(&solver.arena, (size_t)mdp->state_count + 1, sizeof(double));
    arena_scratch(&solver.arena, mdp->state_count, sizeof(uint32_t));
    double phases = larger(end_components_bytes(mdp), solver_footprint(mdp, 0));
    return arena_total(&solver.arena) + larger(phases, arena_total(&solver.evaluation));
}

typedef struct {
    double advantage, rounding; /* Q(s,a) − V(s), and the most by which it is off */
    double leaving;             /* the probability of a move to another state */
} Outlook;

/* From differences of values, so that a small gain shows beside large values and in an action that mostly waits. */
static Outlook look_ahead(const DynpgMdp *mdp, const Problem *problem, uint32_t state, uint32_t pair)
{
    uint32_t first = mdp->first_transition[pair], end = mdp->first_transition[pair + 1];
    double advantage = problem->rewards[pair], size = fabs(advantage), leaving = 0;
    for (uint32_t t = first; t < end; t++) {
        double rise = mdp->probability[t] * (problem->values[mdp->next[t]] - problem->values[state]);
        advantage += rise;
        size += fabs(rise);
        leaving += mdp->next[t] == state ? 0 : mdp->probability[t];
    }
    return (Outlook){advantage, (end - first + 4.0) * UNIT_ROUNDOFF * size, leaving};
}

static Outlook own_outlook(const DynpgMdp *mdp, const Problem *problem, uint32_t state)
{
    return mdp->action_count[state]
               ? look_ahead(mdp, problem, state, mdp->first_pair[state] + problem->actions[state])
               : (Outlook){0};
}

static DynpgStatus set_policy(Solver *solver, const uint32_t *actions)
{
    if (!solver->evaluation.regions)
        allocate_evaluation(solver);
    if (solver->evaluation.failed)
        return DYNPG_NO_MEMORY;
    evaluator_release(&solver->evaluator);
    pattern_lay_out(&solver->pattern, actions, solver->host);
    pattern_consider_lu(&solver->pattern, true);
    evaluator_set_policy(&solver->evaluator, NULL, solver->host);
    return host_interrupted(solver->host) ? DYNPG_INTERRUPTED : solver->evaluator.chain->status;
}

/* Sets the policy, with the fallback's actions where it is lost; DYNPG_IMPRECISE if even so a state is. */
static DynpgStatus set_mended_policy(Solver *solver, uint32_t *actions)
{
    for (;;) {
        DynpgStatus status = set_policy(solver, actions);
        if (status != DYNPG_OK || !solver->evaluator.chain->lost_count)
            return status;
        bool has_changed = false;
        for (uint32_t s = 0; s < solver->mdp->state_count; s++)
            if (solver->evaluator.chain->is_lost[s] && actions[s] != solver->fallback[s]) {
                actions[s] = solver->fallback[s];
                has_changed = true;
            }
        if (!has_changed)
            return DYNPG_IMPRECISE;
    }
}

/* The total of the evaluator's rewards, in correction. */
static DynpgStatus sum_rewards(Solver *solver)
{
    memset(solver->correction, 0, solver->mdp->state_count * sizeof(double));
    return evaluator_values(&solver->evaluator, solver->correction, solver->host);
}

/* V^π = V + the total of the advantages. That is repeated until only the values' own rounding is left. */
static DynpgStatus evaluate(Solver *solver, const Problem *problem, double *rise)
{
    uint32_t states = solver->mdp->state_count;
    *rise = 0;
    for (int i = 0; i < MOST_CORRECTIONS; i++) {
        for (uint32_t s = 0; s < states; s++) {
            Outlook own = own_outlook(solver->mdp, problem, s);
            bool has_slack =
                own.leaving > 0 && solver->given.rewards[solver->mdp->first_pair[s] + problem->actions[s]] != 0;
            solver->evaluator.rewards[s] = own.advantage + (has_slack ? problem->slack * own.leaving : 0);
        }
        DynpgStatus status = sum_rewards(solver);
        if (status != DYNPG_OK)
            return status;
        for (uint32_t s = 0; s < states; s++) {
            problem->values[s] += solver->correction[s];
            *rise = larger(*rise, solver->correction[s]);
        }
        double noise = evaluator_policy_accuracy(&solver->evaluator) * max_norm(solver->correction, states);
        if (noise <= DBL_EPSILON * max_norm(problem->values, states))
            break;
    }
    return DYNPG_OK;
}

typedef struct {
    double residual; /* no move gains more */
    uint32_t changes;
} Improvement;

/* An action gives way only to one that surely gains more than the margin in a move. The old ones become the
 * fallback. */
static Improvement improve(Solver *solver, const Problem *problem, double margin)
{
    const DynpgMdp *mdp = solver->mdp;
    Improvement found = {0};
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        offer_turn_at(solver->host, s, STATES_BETWEEN_POLLS);
        solver->fallback[s] = problem->actions[s];
        double best = margin;
        for (uint32_t a = 0; a < mdp->action_count[s]; a++) {
            Outlook outlook = look_ahead(mdp, problem, s, mdp->first_pair[s] + a);
            if (outlook.leaving == 0)
                continue;
            found.residual = larger(found.residual, (outlook.advantage + outlook.rounding) / outlook.leaving);
            double gain = (outlook.advantage - outlook.rounding) / outlook.leaving;
            problem->actions[s] = gain > best ? a : problem->actions[s];
            best = larger(gain, best);
        }
        found.changes += problem->actions[s] != solver->fallback[s];
    }
    return found;
}

/* The optimal actions under a discount, if each step outside an end earns this share of its reward, less the fee.
 */
static DynpgStatus solve_discounted(Solver *solver, double gamma, double share, double fee, uint32_t *actions)
{
    DynpgMdp model = *solver->mdp;
    model.mean_reward = solver->error.rewards;
    for (uint32_t s = 0; s < model.state_count; s++) {
        double own_fee = state_is_end(solver->mdp, s) ? 0 : fee;
        for (uint32_t pair = model.first_pair[s]; pair < model.first_pair[s + 1]; pair++)
            model.mean_reward[pair] = share * solver->given.rewards[pair] - own_fee;
    }
    model.largest_reward = max_norm(model.mean_reward, model.pair_count);
    release_evaluation(solver);
    DynpgSolution *solution;
    DynpgStatus status = dynpg_solve(&model, gamma, 0, solver->host, &solution);
    if (status == DYNPG_OK)
        memcpy(actions, solution->greedy, model.state_count * sizeof *actions);
    dynpg_solution_free(solution);
    return status;
}

/* A small fee for each step breaks ties towards short episodes, and outweighs the gain of putting off a loss. Where
 * the policy still does not end, the quickest one takes over. */
static DynpgStatus set_first_policy(Solver *solver)
{
    const DynpgMdp *mdp = solver->mdp;
    /* Only each state's best reward counts, as others may be huge penalties that merely forbid an action. */
    bellman_maximum(mdp, solver->given.rewards, solver->correction, NULL);
    double scale = max_norm(solver->correction, mdp->state_count);
    scale = scale > 0 ? scale : mdp->largest_reward > 0 ? mdp->largest_reward : 1;
    DynpgStatus status =
        solve_discounted(solver, first_discount, 1, 2 * (1 - first_discount) * scale, solver->given.actions);
    status = status == DYNPG_OK ? set_policy(solver, solver->given.actions) : status;
    if (status != DYNPG_OK || !solver->evaluator.chain->lost_count)
        return status;
    status = solve_discounted(solver, DYNPG_MAX_GAMMA, 0, 1, solver->fallback);
    return status == DYNPG_OK ? set_mended_policy(solver, solver->given.actions) : status;
}

static DynpgStatus iterate_policies(Solver *solver)
{
    const Problem *given = &solver->given;
    DynpgStatus status = set_first_policy(solver);
    for (bool is_first = true; status == DYNPG_OK; is_first = false) {
        double rise;
        status = evaluate(solver, given, &rise);
        double margin = least_gain * max_norm(given->values, solver->mdp->state_count);
        if (status != DYNPG_OK || (!is_first && rise <= margin) || !improve(solver, given, margin).changes)
            break;
        status = set_mended_policy(solver, given->actions);
    }
    return status;
}

static DynpgStatus measure_episodes(Solver *solver, double *length)
{
    for (uint32_t s = 0; s < solver->mdp->state_count; s++)
        solver->evaluator.rewards[s] = !state_is_end(solver->mdp, s);
    DynpgStatus status = sum_rewards(solver);
    *length = larger(max_norm(solver->correction, solver->mdp->state_count), 1);
    return status == DYNPG_OK && *length > MOST_MOVES ? DYNPG_IMPRECISE : status;
}

/* V − V* ≤ V − V^π, which is the total of the policy's own disadvantages. */
static double bound_from_below(const Solver *solver)
{
    double residual = 0;
    for (uint32_t s = 0; s < solver->mdp->state_count; s++) {
        Outlook own = own_outlook(solver->mdp, &solver->given, s);
        residual = own.leaving > 0 ? larger(residual, (own.rounding - own.advantage) / own.leaving) : residual;
    }
    return residual * solver->evaluator.chain->longest;
}

/* The advantages, rounded up, become the rewards. With the slack, an action that nearly ties need not be tried
 * unless it makes episodes longer. Pairs without reward get none, or their loops would earn it for ever. */
static void pose_error(Solver *solver)
{
    const DynpgMdp *mdp = solver->mdp;
    Problem *error = &solver->error;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            offer_turn_at(solver->host, pair, ARRIVALS_BETWEEN_POLLS);
            Outlook outlook = look_ahead(mdp, &solver->given, s, pair);
            error->rewards[pair] = outlook.leaving > 0 ? outlook.advantage + outlook.rounding : 0;
            if (error->rewards[pair] > 0)
                error->slack = larger(error->slack, 2 * error->rewards[pair] / outlook.leaving);
        }
    memcpy(error->actions, solver->given.actions, mdp->state_count * sizeof(uint32_t));
}

/* A small residual is not enough, since a policy with longer episodes could collect it more often. But V* − V is
 * the optimum of the same model with the advantages as rewards. Any values W for that have a far smaller residual,
 * and a policy that can be measured gains at most W plus MOST_MOVES times it. */
static DynpgStatus bound_from_above(Solver *solver, double enough, double *bound)
{
    const DynpgMdp *mdp = solver->mdp;
    const Problem *error = &solver->error;
    pose_error(solver);
    *bound = INFINITY;
    DynpgStatus status = DYNPG_OK;
    for (int round = 0; round < MOST_PROOF_ROUNDS && status == DYNPG_OK; round++) {
        double rise;
        status = evaluate(solver, error, &rise);
        if (status != DYNPG_OK)
            break;
        double size = max_norm(error->values, mdp->state_count), margin = larger(size, enough) / MOST_MOVES;
        Improvement found = improve(solver, error, margin);
        *bound = smaller(*bound, size + found.residual * MOST_MOVES);
        if (!found.changes || (round > 0 && rise <= margin))
            break;
        status = set_mended_policy(solver, error->actions);
    }
    return status == DYNPG_IMPRECISE ? DYNPG_OK : status;
}

/* V* is the same all over a free loop, however long it takes to cross it. */
static double spread_in_loops(const Solver *solver)
{
    double spread = 0;
    for (uint32_t s = 0; s < solver->mdp->state_count; s++)
        spread = larger(spread, fabs(solver->given.values[s] - solver->given.values[solver->loops.component[s]]));
    return 2 * spread;
}

static DynpgStatus bound_error(Solver *solver, double *bound)
{
    double size = max_norm(solver->given.values, solver->mdp->state_count);
    double below = bound_from_below(solver), above;
    DynpgStatus status = bound_from_above(solver, larger(below, evaluator_accuracy(1) * size), &above);
    *bound = 1.001 * larger(larger(below, above), spread_in_loops(solver));
    return status == DYNPG_OK && *bound > largest_error * larger(size, solver->mdp->largest_reward)
               ? DYNPG_IMPRECISE
               : status;
}

static DynpgEndless find_paying_loop(const Solver *solver, double error_bound)
{
    const DynpgMdp *mdp = solver->mdp;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            if (solver->loops.is_inside[pair] && solver->given.values[s] < -error_bound)
                return (DynpgEndless){DYNPG_STAYING_PAYS, s, pair};
    return (DynpgEndless){DYNPG_ENDS};
}

static DynpgStatus solve(Solver *solver, DynpgSolution *solution, DynpgEndless *why)
{
    for (uint32_t pair = 0; pair < solver->mdp->pair_count; pair++)
        solver->given.rewards[pair] = net_reward(solver->mdp, pair);
    DynpgStatus status = end_components_check(solver->mdp, solver->host, &solver->loops, why);
    status = status == DYNPG_OK ? iterate_policies(solver) : status;
    status = status == DYNPG_OK ? measure_episodes(solver, &solution->episode_length) : status;
    status = status == DYNPG_OK ? bound_error(solver, &solution->error_bound) : status;
    if (status != DYNPG_OK)
        return status;
    *why = find_paying_loop(solver, solution->error_bound);
    if (why->kind != DYNPG_ENDS)
        return DYNPG_ENDLESS;
    release_evaluation(solver);
    return induction_examine(solver->mdp, &solver->loops, solver->host, solution);
}

DynpgStatus undiscounted_solve(const DynpgMdp *mdp, const DynpgHost *host, DynpgSolution *solution,
                               DynpgEndless *why)
{
    Solver solver = {mdp, host, .given = {.values = solution->values, .actions = solution->greedy}};
    allocate(&solver);
    DynpgStatus status = solver.arena.failed ? DYNPG_NO_MEMORY : solve(&solver, solution, why);
    release_evaluation(&solver);
    arena_free(&solver.arena);
    return status;
}
