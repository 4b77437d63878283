/* V* by policy iteration. Where the chain mixes quickly, rough evaluations make it a fast Newton method.
 * Elsewhere Gauss-Seidel sweeps carry rewards far, between evaluations by extrapolation or, failing that, LU. */
#include "dynpg/solve.h"

#include <stdlib.h>

#include "engine/bellman.h"
#include "engine/evaluator.h"
#include "engine/numeric.h"
#include "engine/parallel.h"

enum {
    ROUGH_ROUNDS = 16,
    FEWEST_SWEEPS = 4,
    SWEEPS_BEFORE_ITERATING = 16,
    SWEEPS_BEFORE_FACTORISING = 96,
    MOST_FACTORISED = 5000
};

typedef struct {
    const DynpgMdp *mdp;
    DynpgSolution *solution;
    const DynpgHost *host;
    Chain chain;
    Evaluator evaluator;
    double residuals[MOST_RANGES];
} Solver;

/* (T*V)(s). Notes the action that attains it. */
static inline double choose_action(const Solver *solver, uint32_t state)
{
    const DynpgMdp *mdp = solver->mdp;
    DynpgSolution *solution = solver->solution;
    double best = mdp->action_count[state] ? -INFINITY : 0;
    uint32_t choice = 0;
    for (uint32_t a = 0; a < mdp->action_count[state]; a++) {
        double q = pair_value(mdp, solution->gamma, solution->values, mdp->first_pair[state] + a);
        choice = q > best ? a : choice;
        best = larger(q, best);
    }
    solution->greedy[state] = choice;
    return best;
}

static void choose_actions(void *argument, Range range)
{
    Solver *solver = argument;
    double largest = 0;
    for (uint32_t s = range.begin; s < range.end; s++)
        largest = larger(largest, fabs(choose_action(solver, s) - solver->solution->values[s]));
    solver->residuals[range.index] = largest;
}

/* Makes the policy greedy, and returns ‖T*V − V‖∞. */
static double improve_policy(Solver *solver)
{
    const DynpgMdp *mdp = solver->mdp;
    size_t ranges = parallel_ranges(solver->host, mdp->state_count, mdp->transition_count, choose_actions, solver);
    return max_norm(solver->residuals, ranges);
}

/* Sweeps in alternating directions until the policy has settled. */
static void sweep(Solver *solver, int most)
{
    uint32_t states = solver->mdp->state_count, changes = 1;
    DynpgSolution *solution = solver->solution;
    for (int pass = 0; pass < most && (pass < FEWEST_SWEEPS || changes); pass++) {
        if (host_interrupted(solver->host))
            return;
        changes = 0;
        for (uint32_t i = 0; i < states; i++) {
            uint32_t s = pass % 2 ? i : states - 1 - i, before = solution->greedy[s];
            solution->values[s] = choose_action(solver, s);
            changes += solution->greedy[s] != before;
        }
    }
}

static void adopt_greedy_policy(Solver *solver)
{
    evaluator_release(&solver->evaluator);
    chain_lay_out(&solver->chain, solver->solution->greedy);
    evaluator_set_policy(&solver->evaluator, NULL, solver->host);
}

static DynpgStatus iterate_policies(Solver *solver)
{
    DynpgSolution *solution = solver->solution;
    double gamma = solution->gamma, slack = 1;
    bool mixes_quickly = solver->mdp->state_count > 64, settles = solver->mdp->state_count > MOST_FACTORISED;
    for (unsigned round = 0; !host_interrupted(solver->host); round++) {
        double residual = improve_policy(solver), size = max_norm(solution->values, solver->mdp->state_count);
        double rounding = bellman_rounding(solver->mdp, size + residual);
        double goal = larger(evaluator_accuracy(gamma) * (1 - gamma) * size, rounding);
        if (residual <= slack * goal) {
            /* ‖V − V*‖∞ ≤ ‖T*V − V‖∞/(1−γ), with probabilities that may sum to a little over 1. */
            double excess = 4 * DBL_EPSILON * solver->mdp->most_outcomes;
            solution->error_bound = 1.001 * (residual + rounding) / larger(1 - gamma - excess, DBL_EPSILON / 4);
            return DYNPG_OK;
        }
        if (mixes_quickly && round < ROUGH_ROUNDS) {
            evaluator_set_choice(&solver->evaluator, &solver->chain, solution->greedy, solver->host);
            double rough = residual * (round < 4 ? 0.03 : round == 4 ? 1e-3 : 1e-7);
            mixes_quickly =
                evaluator_improve(&solver->evaluator, solution->values, larger(rough, goal / 2), solver->host);
            continue;
        }
        /* An evaluation's own rounding can exceed the goal; the bound stays true either way. */
        slack *= residual <= 1024 * goal ? 1.5 : 1;
        settles &= round < ROUGH_ROUNDS;
        sweep(solver, settles ? SWEEPS_BEFORE_ITERATING : SWEEPS_BEFORE_FACTORISING);
        if (settles) {
            evaluator_set_choice(&solver->evaluator, &solver->chain, solution->greedy, solver->host);
            settles = evaluator_extrapolate(&solver->evaluator, solution->values, larger(1e-3 * residual, goal),
                                            solver->host);
            if (settles)
                continue;
        }
        adopt_greedy_policy(solver);
        chain_consider_lu(&solver->chain, !mixes_quickly);
        DynpgStatus status = evaluator_values(&solver->evaluator, solution->values, solver->host);
        if (status != DYNPG_OK)
            return status;
    }
    return DYNPG_INTERRUPTED;
}

static DynpgStatus induct_backwards(Solver *solver, uint64_t horizon, double *q)
{
    DynpgSolution *solution = solver->solution;
    for (uint64_t h = 0; h < horizon; h++) {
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
    return DYNPG_OK;
}

DynpgStatus dynpg_solve(const DynpgMdp *mdp, double gamma, uint64_t horizon, const DynpgHost *host,
                        DynpgSolution **solution)
{
    *solution = NULL;
    if (!mdp->mean_reward || !(gamma >= 0 && (gamma < 1 || (horizon && gamma == 1))))
        return DYNPG_INVALID;
    Solver solver = {.mdp = mdp, .host = host, .solution = calloc(1, sizeof(DynpgSolution))};
    if (!solver.solution)
        return DYNPG_NO_MEMORY;
    solver.solution->gamma = gamma;
    solver.solution->values = calloc((size_t)mdp->state_count + 1, sizeof(double));
    solver.solution->greedy = calloc(mdp->state_count, sizeof(uint32_t));
    Arena arena = {0};
    chain_allocate(&solver.chain, mdp, &arena);
    evaluator_allocate(&solver.evaluator, &solver.chain, gamma, (size_t)mdp->state_count + mdp->transition_count,
                       &arena);

    bool has_memory = !arena.failed && solver.solution->values && solver.solution->greedy;
    DynpgStatus status = !has_memory ? DYNPG_NO_MEMORY
                         : horizon   ? induct_backwards(&solver, horizon, solver.evaluator.entries)
                                     : iterate_policies(&solver);
    if (status == DYNPG_OK)
        solver.solution->start_value = dot(mdp->initial, solver.solution->values, mdp->state_count);
    evaluator_release(&solver.evaluator);
    chain_release(&solver.chain);
    arena_free(&arena);
    if (status == DYNPG_OK)
        *solution = solver.solution;
    else
        dynpg_solution_free(solver.solution);
    return status;
}

void dynpg_solution_free(DynpgSolution *solution)
{
    if (!solution)
        return;
    free(solution->values);
    free(solution->greedy);
    free(solution);
}
