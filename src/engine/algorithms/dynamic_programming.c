/* Value and policy iteration, for comparison. An iteration counts as one step and one epoch. */
#include <string.h>

#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/algorithms/value_tables.h"
#include "engine/numeric.h"
#include "engine/solve/bellman.h"
#include "engine/solve/ending.h"
#include "engine/solve/evaluator.h"

typedef struct {
    ValueTables tables;
    Evaluator evaluator; /* policy iteration */
    double *guess;
    Ending ending; /* at γ = 1 */
} Iteration;

static bool must_end(const DynpgConfig *config) { return config->gamma == 1 && !config->horizon; }

static void allocate_tables(DynpgRun *run)
{
    Iteration *iteration = run->own = arena_struct(&run->arena, sizeof *iteration);
    if (!iteration)
        return;
    value_tables_allocate(&iteration->tables, run);
    if (must_end(run->config))
        ending_allocate(&iteration->ending, run->mdp, &run->arena);
}

static void allocate_with_evaluator(DynpgRun *run)
{
    allocate_tables(run);
    Iteration *iteration = run->own;
    if (!iteration)
        return;
    const MatrixPattern *pattern = &run->study->pattern;
    evaluator_allocate(&iteration->evaluator, pattern, run->config->gamma, pattern->entry_count, &run->arena);
    iteration->guess = arena_scratch(&run->arena, run->mdp->state_count, sizeof(double));
}

static void release(DynpgRun *run) { evaluator_release(&((Iteration *)run->own)->evaluator); }

/* A state keeps its action unless another beats it by the margin; otherwise tied actions could alternate for ever.
 * Returns whether any state changed. */
static bool make_greedy(DynpgRun *run, const double *q, double margin)
{
    const DynpgMdp *mdp = run->mdp;
    bool has_changed = false;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        uint32_t best = mdp->first_pair[s], held = best;
        for (uint32_t pair = best; pair < mdp->first_pair[s + 1]; pair++) {
            best = q[pair] > q[best] ? pair : best;
            held = run->returned[pair] == 1 ? pair : held;
        }
        if (!mdp->action_count[s] || (run->returned[held] == 1 && q[held] >= q[best] - margin))
            continue;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            run->returned[pair] = pair == best;
        has_changed = true;
    }
    /* Where staying for ever ties with going on, only going on has a value. */
    if (must_end(run->config)) {
        double rounding = 4 * bellman_rounding(mdp, max_norm(q, mdp->pair_count));
        ending_break_ties(&((Iteration *)run->own)->ending, q, rounding, run->returned, run->host);
    }
    run->at->steps++;
    return has_changed;
}

/* V_{h+1} = T*V_h */
static DynpgStatus iterate_values(DynpgRun *run, Allowance allowance)
{
    (void)allowance;
    ValueTables *tables = &((Iteration *)run->own)->tables;
    value_tables_back_up(tables, run);
    make_greedy(run, tables->q, 0);
    value_tables_advance(tables, run);
    return epoch_count(run);
}

/* π_{h+1} is greedy for V^{π_h}, starting from the uniform policy. */
static DynpgStatus iterate_policies(DynpgRun *run, Allowance allowance)
{
    (void)allowance;
    Iteration *iteration = run->own;
    size_t states = run->mdp->state_count;
    memcpy(iteration->guess, iteration->tables.values, states * sizeof(double));
    evaluator_set_policy(&iteration->evaluator, run->returned, run->host);
    DynpgStatus status = evaluator_values(&iteration->evaluator, iteration->guess, run->host);
    if (status != DYNPG_OK)
        return status;
    memcpy(iteration->tables.values, iteration->guess, states * sizeof(double));
    value_tables_back_up(&iteration->tables, run);
    if (!make_greedy(run, iteration->tables.q, 4 * bellman_rounding(run->mdp, max_norm(iteration->guess, states))))
        run->at->dead_end = DYNPG_STOP_PRECISION;
    run->work += evaluator_take_work(&iteration->evaluator);
    return epoch_count(run);
}

static Cost policy_iteration_cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    Cost cost = exact_epoch_cost(config, mdp, stretch);
    cost.nanoseconds += (SWEEPS_PER_SOLVE - 1) * (double)mdp->transition_count;
    return cost;
}

static const Method *value_iteration_method(const DynpgConfig *config)
{
    (void)config;
    static const Method method = {
        .numerics = 1,
        .complete = complete_exact_epochs,
        .cost = exact_epoch_cost,
        .allocate = allocate_tables,
        .train = iterate_values,
        .proves_gap = value_tables_are_true,
    };
    return &method;
}

static const Method *policy_iteration_method(const DynpgConfig *config)
{
    (void)config;
    static const Method method = {
        .numerics = 1,
        .complete = complete_exact_epochs,
        .cost = policy_iteration_cost,
        .allocate = allocate_with_evaluator,
        .train = iterate_policies,
        .release = release,
        .steps_per_measurement = 1,
    };
    return &method;
}

const Algorithm value_iteration_algorithm = {
    .title = "Value iteration",
    .traits = TRAIT(DYNPG_HAS_EPOCHS) | TRAIT(DYNPG_LOOKS_BY_EPOCHS) | TRAIT(DYNPG_TAKES_HORIZON),
    .method = value_iteration_method,
};

const Algorithm policy_iteration_algorithm = {
    .title = "Policy iteration",
    .traits = TRAIT(DYNPG_HAS_EPOCHS),
    .method = policy_iteration_method,
};
