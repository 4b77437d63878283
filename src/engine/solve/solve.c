/* V* by policy iteration. It evaluates its policies in the cheapest of three ways that works on the model. */
#include "dynpg/solve.h"

#include <stdlib.h>
#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/run/footprint.h"
#include "engine/solve/bellman.h"
#include "engine/solve/evaluator.h"
#include "engine/solve/greedy.h"
#include "engine/solve/shortcut.h"
#include "engine/solve/undiscounted.h"

enum {
    MOST_RELAXED_ROUNDS = 16,
    MOST_EXTRAPOLATED_ROUNDS = 48,
    MOST_IDLE_ROUNDS = 4,
    MOST_SLACK = 1024, /* the goal is eased for a residual within so many times it */
    SWEEPS_BETWEEN_EXTRAPOLATIONS = 2,
    FEWEST_SWEEPS = 4,
    SWEEPS_BEFORE_FACTORISING = 96,
    FEWEST_RELAXED_STATES = 64,
    FEWEST_EXTRAPOLATED_STATES = 1000,
    /* The shortcut is tried once so many rounds have failed to halve the residual and so much work is spent. It has
     * no effect on a model that is solved before that. */
    PATIENT_ROUNDS = 6,
    PATIENT_WORK = 30000000,
    SWEEPS_PER_EVALUATION = 24, /* the least that one costs */
};

typedef struct {
    const DynpgMdp *mdp;
    DynpgSolution *solution;
    const DynpgHost *host;
    Arena arena;
    Greedy greedy;
    Improvement last;
    double rounding, goal; /* of the residual */

    /* For exact evaluations. */
    MatrixPattern pattern;
    Evaluator evaluator;
    bool mixes_slowly;
    uint64_t work; /* in transitions that were read */
    Shortcut shortcut;
    uint64_t shortcuts;
} Solver;

/* Makes the policy greedy. Returns whether the residual is within so many times the goal. */
static bool improve(Solver *solver, double slack)
{
    double gamma = solver->solution->gamma;
    solver->last = greedy_improve(&solver->greedy, solver->solution->values);
    solver->rounding = bellman_rounding(solver->mdp, solver->last.size + solver->last.residual);
    solver->goal = larger(evaluator_accuracy(gamma) * (1 - gamma) * solver->last.size, solver->rounding);
    return solver->last.residual <= slack * solver->goal;
}

/* Starts from V(s) = max_a r(s,a). */
static bool start(Solver *solver)
{
    bellman_maximum(solver->mdp, solver->mdp->mean_reward, solver->solution->values, NULL);
    return improve(solver, 1);
}

/* Gauss-Seidel sweeps in alternating directions carry rewards far. They end once the policy has settled.
 * After a shortcut they follow its order, whatever the states' numbers. An action gives way only to one that is
 * better by the margin. */
static void sweep(Solver *solver, int most, double margin)
{
    const DynpgMdp mdp = *solver->mdp;
    DynpgSolution *solution = solver->solution;
    const uint32_t *order = solver->shortcuts ? solver->shortcut.order : NULL;
    uint32_t changes = 1;
    uint32_t stride = poll_stride(mdp.state_count, mdp.transition_count);
    for (int pass = 0; pass < most && (pass < FEWEST_SWEEPS || changes); pass++) {
        changes = 0;
        solver->work += mdp.transition_count;
        for (uint32_t i = 0; i < mdp.state_count; i++) {
            if (is_interrupted_at(solver->host, i, stride))
                return;
            uint32_t s = pass % 2 ? i : mdp.state_count - 1 - i;
            s = order ? order[s] : s;
            Choice choice = bellman_choose(&mdp, solution->gamma, solution->values, s);
            if (margin > 0 && mdp.action_count[s]) {
                double kept =
                    pair_value(&mdp, solution->gamma, solution->values, mdp.first_pair[s] + solution->greedy[s]);
                choice = choice.value - kept < margin ? (Choice){solution->greedy[s], kept} : choice;
            }
            changes += solution->greedy[s] != choice.action;
            solution->values[s] = choice.value;
            solution->greedy[s] = choice.action;
        }
    }
}

/* Each solve_by function expects a call of improve before it, and ends with one. */

/* Where the chain mixes quickly this is Newton's method, whose early steps need little accuracy. */
static bool solve_by_relaxing(Solver *solver)
{
    for (int round = 0; round < MOST_RELAXED_ROUNDS && !host_interrupted(solver->host); round++) {
        double changed = (double)solver->last.changes / solver->mdp->state_count;
        double wanted = solver->last.residual * smaller(0.05, changed * changed);
        bool is_quick = greedy_relax(&solver->greedy, solver->solution->values, larger(wanted, solver->goal));
        bool is_solved = improve(solver, 1);
        if (is_solved || !is_quick)
            return is_solved;
    }
    return false;
}

/* Goes on while the residual halves or many actions change, and a few rounds longer. */
static bool solve_by_extrapolating(Solver *solver)
{
    double least = INFINITY;
    for (int round = 0, idle = 0;
         round < MOST_EXTRAPOLATED_ROUNDS && idle < MOST_IDLE_ROUNDS && !host_interrupted(solver->host); round++) {
        greedy_extrapolate(&solver->greedy, solver->solution->values, solver->goal / 4);
        sweep(solver, SWEEPS_BETWEEN_EXTRAPOLATIONS, 0);
        if (improve(solver, 1))
            return true;
        /* No policy has values this large: the extrapolation is diverging, so start again. */
        if (solver->last.size * (1 - solver->solution->gamma) > 4 * solver->mdp->largest_reward)
            return start(solver);
        bool advances = solver->last.residual < least / 2 || solver->last.changes > solver->mdp->state_count / 500;
        least = advances ? solver->last.residual : least;
        idle = advances ? 0 : idle + 1;
    }
    return false;
}

/* Brent's search for a cycle: each round is compared with the last one whose number was a power of two. */
typedef struct {
    uint64_t rounds;
    double residual, sum;
} Landmark;

/* With γ within a few roundings of 1, evaluations are too coarse to improve on, and the rounds repeat for ever. */
static bool has_come_round(const Solver *solver, Landmark *landmark)
{
    double sum = 0;
    for (uint32_t s = 0; s < solver->mdp->state_count; s++)
        sum += solver->solution->values[s];
    if (solver->last.residual == landmark->residual && sum == landmark->sum)
        return solver->last.residual > MOST_SLACK * solver->goal;
    if (__builtin_popcountll(++landmark->rounds) == 1)
        *landmark = (Landmark){landmark->rounds, solver->last.residual, sum};
    return false;
}

/* Starts from a guess in values. */
static DynpgStatus evaluate(Solver *solver, const uint32_t *actions, double *values)
{
    if (host_interrupted(solver->host))
        return DYNPG_INTERRUPTED;
    solver->work += SWEEPS_PER_EVALUATION * (uint64_t)solver->mdp->transition_count;
    pattern_lay_out(&solver->pattern, actions, solver->host);
    evaluator_set_policy(&solver->evaluator, NULL, solver->host);
    host_offer_turn(solver->host);
    pattern_consider_lu(&solver->pattern, solver->mixes_slowly);
    DynpgStatus status = host_interrupted(solver->host)
                             ? DYNPG_INTERRUPTED
                             : evaluator_values(&solver->evaluator, values, solver->host);
    evaluator_release(&solver->evaluator);
    pattern_release(&solver->pattern);
    return status;
}

/* Each state takes the better of two policies. That is at least as good as both, so a bad guess costs only time. */
static DynpgStatus take_shortcut(Solver *solver)
{
    DynpgSolution *solution = solver->solution;
    Shortcut *shortcut = &solver->shortcut;
    if (!solver->shortcuts) {
        shortcut_allocate(shortcut, solver->mdp, &solver->arena);
        if (solver->arena.failed)
            return DYNPG_NO_MEMORY;
        shortcut_prepare(shortcut, solver->host);
    }
    if (!shortcut_search(shortcut, solution, larger(solver->goal, solver->last.residual / 1024),
                         solver->shortcuts++ % 2 == 0, solver->host))
        return DYNPG_INTERRUPTED;
    memcpy(shortcut->values, solution->values, solver->mdp->state_count * sizeof(double));
    DynpgStatus status = evaluate(solver, shortcut->action, shortcut->values);
    double noise = evaluator_accuracy(solution->gamma) * solver->last.size;
    for (uint32_t s = 0; status == DYNPG_OK && s < solver->mdp->state_count; s++)
        if (shortcut->values[s] > solution->values[s] + noise) {
            solution->values[s] = shortcut->values[s];
            solution->greedy[s] = shortcut->action[s];
        }
    return status;
}

static void allocate_evaluation(Solver *solver)
{
    pattern_allocate(&solver->pattern, solver->mdp, &solver->arena);
    evaluator_allocate(&solver->evaluator, &solver->pattern, solver->solution->gamma,
                       (size_t)solver->mdp->state_count + solver->greedy.entry_count, &solver->arena);
}

/* Exact evaluations, which work on every model. */
static DynpgStatus solve_by_evaluating(Solver *solver)
{
    DynpgSolution *solution = solver->solution;
    allocate_evaluation(solver);
    DynpgStatus status = solver->arena.failed ? DYNPG_NO_MEMORY : DYNPG_OK;
    Landmark landmark = {0};
    solver->work = 0;
    double least = INFINITY;
    uint64_t idle_rounds = 0;
    for (double slack = 1; status == DYNPG_OK;) {
        /* An evaluation's own rounding can exceed the goal; the bound stays true either way. */
        bool is_near = solver->last.residual <= MOST_SLACK * solver->goal;
        slack *= is_near ? 1.5 : 1;
        /* Once a state has gained Δ, an old action that loops back to it is worse by only (1−γ)·Δ. Where rounding
         * hides that, the sweeps would return to the old action, and the gain would be lost in every round. */
        bool is_subtle = solver->last.residual * (1 - solution->gamma) <= 4 * solver->rounding;
        if (!is_near && idle_rounds >= PATIENT_ROUNDS && solver->work >= PATIENT_WORK)
            status = take_shortcut(solver);
        if (status != DYNPG_OK)
            break;
        sweep(solver, SWEEPS_BEFORE_FACTORISING, is_subtle ? solver->rounding : 0);
        status = evaluate(solver, solution->greedy, solution->values);
        if (status == DYNPG_OK && (improve(solver, slack) || has_come_round(solver, &landmark)))
            break;
        idle_rounds += solver->last.residual > least / 2;
        least = solver->last.residual > least / 2 ? least : solver->last.residual;
    }
    return status;
}

static DynpgStatus iterate_policies(Solver *solver)
{
    const DynpgMdp *mdp = solver->mdp;
    DynpgSolution *solution = solver->solution;
    greedy_allocate(&solver->greedy, mdp, solution->gamma, solver->host, &solver->arena);
    if (solver->arena.failed)
        return DYNPG_NO_MEMORY;
    solver->mixes_slowly = mdp->state_count >= FEWEST_RELAXED_STATES; /* or relaxing will solve it */
    bool is_solved = start(solver) || (mdp->state_count >= FEWEST_RELAXED_STATES && solve_by_relaxing(solver)) ||
                     (mdp->state_count >= FEWEST_EXTRAPOLATED_STATES && solve_by_extrapolating(solver));
    DynpgStatus status = is_solved ? DYNPG_OK : solve_by_evaluating(solver);
    memcpy(solution->greedy, solver->greedy.action, mdp->state_count * sizeof *solution->greedy);
    /* ‖V − V*‖∞ ≤ ‖T*V − V‖∞/(1−γ), with probabilities that may sum to a little over 1. */
    double excess = 4 * DBL_EPSILON * mdp->most_outcomes;
    solution->error_bound =
        1.001 * (solver->last.residual + solver->rounding) / larger(1 - solution->gamma - excess, DBL_EPSILON / 4);
    return status;
}

static DynpgStatus induct_backwards(Solver *solver, uint64_t horizon)
{
    DynpgSolution *solution = solver->solution;
    double *q = arena_scratch(&solver->arena, solver->mdp->pair_count, sizeof(double));
    for (uint64_t h = 0; q && h < horizon; h++) {
        if (host_interrupted(solver->host))
            return DYNPG_INTERRUPTED;
        double before = max_norm(solution->values, solver->mdp->state_count);
        bellman_backup(solver->mdp, solution->gamma, solution->values, q, solver->host);
        bellman_maximum(solver->mdp, q, solution->values, solution->greedy);
        solution->error_bound =
            solution->gamma * solution->error_bound +
            1.001 *
                bellman_rounding(solver->mdp, larger(before, max_norm(solution->values, solver->mdp->state_count)));
    }
    return q ? DYNPG_OK : DYNPG_NO_MEMORY;
}

double solver_footprint(const DynpgMdp *mdp, uint64_t horizon)
{
    Solver solver = {mdp, &(DynpgSolution){0}, .arena = COUNTING_ARENA};
    /* The solution. */
    arena_scratch(&solver.arena, (size_t)mdp->state_count + 1, sizeof(double));
    arena_scratch(&solver.arena, mdp->state_count, sizeof(uint32_t));
    if (horizon) {
        arena_scratch(&solver.arena, mdp->pair_count, sizeof(double));
    } else {
        greedy_allocate(&solver.greedy, mdp, 0, NULL, &solver.arena);
        allocate_evaluation(&solver);
        shortcut_allocate(&solver.shortcut, mdp, &solver.arena);
    }
    return arena_total(&solver.arena);
}

static DynpgStatus solve(const DynpgMdp *mdp, double gamma, uint64_t horizon, const DynpgHost *host,
                         DynpgSolution **solution, DynpgEndless *why)
{
    *solution = NULL;
    if (!mdp->mean_reward || !(gamma >= 0 && gamma <= 1))
        return DYNPG_INVALID;
    Solver solver = {.mdp = mdp, .host = host, .solution = calloc(1, sizeof(DynpgSolution))};
    if (!solver.solution)
        return DYNPG_NO_MEMORY;
    solver.solution->gamma = gamma;
    solver.solution->values = calloc((size_t)mdp->state_count + 1, sizeof(double));
    solver.solution->greedy = calloc(mdp->state_count, sizeof(uint32_t));

    bool has_memory = solver.solution->values && solver.solution->greedy;
    DynpgStatus status = !has_memory  ? DYNPG_NO_MEMORY
                         : horizon    ? induct_backwards(&solver, horizon)
                         : gamma == 1 ? undiscounted_solve(mdp, host, solver.solution, why)
                                      : iterate_policies(&solver);
    if (status == DYNPG_OK)
        solver.solution->start_value = dot(mdp->initial, solver.solution->values, mdp->state_count);
    arena_free(&solver.arena);
    if (status == DYNPG_OK)
        *solution = solver.solution;
    else
        dynpg_solution_free(solver.solution);
    return status;
}

DynpgStatus dynpg_solve(const DynpgMdp *mdp, double gamma, uint64_t horizon, const DynpgHost *host,
                        DynpgSolution **solution)
{
    return solve(mdp, gamma, horizon, host, solution, &(DynpgEndless){0});
}

DynpgStatus dynpg_why_endless(const DynpgMdp *mdp, const DynpgHost *host, DynpgEndless *why)
{
    DynpgSolution *solution;
    *why = (DynpgEndless){DYNPG_ENDS};
    DynpgStatus status = solve(mdp, 1, 0, host, &solution, why);
    dynpg_solution_free(solution);
    return status == DYNPG_ENDLESS ? DYNPG_OK : status;
}

void dynpg_solution_free(DynpgSolution *solution)
{
    if (!solution)
        return;
    free(solution->values);
    free(solution->greedy);
    free(solution);
}
