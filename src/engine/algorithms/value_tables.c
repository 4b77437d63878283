#include "engine/algorithms/value_tables.h"

#include "engine/parallel.h"
#include "engine/solve/bellman.h"

void value_tables_allocate(ValueTables *tables, DynpgRun *run)
{
    tables->values = arena_state(&run->arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    tables->q = arena_state(&run->arena, run->mdp->pair_count, sizeof(double));
}

void value_tables_back_up(ValueTables *tables, DynpgRun *run)
{
    bellman_backup(run->mdp, run->config->gamma, tables->values, tables->q, run->host);
    run->work += run->mdp->transition_count;
}

typedef struct {
    const ValueTables *tables;
    const DynpgRun *run;
    Progress parts[MOST_RANGES];
} Averaging;

static void average_states(void *argument, Range range)
{
    Averaging *averaging = argument;
    const DynpgMdp *mdp = averaging->run->mdp;
    const double *q = averaging->tables->q, *policy = averaging->run->returned;
    double *values = averaging->tables->values, entropy = averaging->run->config->entropy;
    Progress progress = {no_extent, no_extent};
    for (uint32_t s = range.begin; s < range.end; s++) {
        if (!mdp->action_count[s])
            continue;
        /* Computing the mean as best − regret keeps it accurate when the probabilities do not sum to exactly 1. */
        StateRegret state = state_regret(mdp, policy, q, s);
        double before = values[s];
        values[s] = state.best - state.regret +
                    (entropy > 0 ? entropy * entropy_of(policy + mdp->first_pair[s], mdp->action_count[s]) : 0);
        progress_add(&progress, before, values[s], state.best);
    }
    averaging->parts[range.index] = progress;
}

/* For any V, ‖V* − V^π‖∞ ≤ (max(T*V − V) − min(T^πV − V))/(1−γ), where the end counts as a state. */
static void certify(DynpgRun *run, Progress progress)
{
    const DynpgConfig *config = run->config;
    double rounding = 2 * bellman_rounding(run->mdp, progress.size);
    if (proves_gap(run))
        run->at->proven_gap = (progress.best_rise.most - progress.rise.least + rounding) / (1 - config->gamma);

    /* Once V changes by the same amount in every state, each epoch solves the same bandit problem. That happens at
     * the latest when γ^h falls below the rounding error. */
    bool is_auto = config->schedule.kind == DYNPG_AUTO,
         is_steady = is_auto || config->schedule.kind == DYNPG_CONSTANT;
    bool repeats = progress.rise.most - progress.rise.least <= rounding && is_steady;
    /* A warm or random start can still do better on the same bandit. */
    bool starts_alike = is_auto || !(config->warm_start || config->init.std > 0);
    if (starts_alike && config->schedule.kind != DYNPG_THEORY &&
        (repeats || (double)run->at->epochs * dynpg_discount_gap(config) > 50)) {
        bool lacks_digits = is_auto && run->study->trains_everywhere && proves_gap(run);
        run->at->dead_end = lacks_digits ? DYNPG_STOP_PRECISION : DYNPG_STOP_STALLED;
    }
}

Progress progress_take(DynpgRun *run, const Progress *parts, size_t count)
{
    Progress all = run->mdp->can_end ? (Progress){0} : (Progress){no_extent, no_extent};
    for (size_t i = 0; i < count; i++) {
        extent_join(&all.rise, parts[i].rise);
        extent_join(&all.best_rise, parts[i].best_rise);
        all.size = larger(all.size, parts[i].size);
    }
    if (run->config->gradient == DYNPG_EXACT && !run->config->horizon)
        certify(run, all);
    return all;
}

void value_tables_advance(ValueTables *tables, DynpgRun *run)
{
    Averaging averaging;
    averaging.tables = tables;
    averaging.run = run;
    size_t ranges = parallel_ranges(run->host, run->mdp->state_count, 2 * (uint64_t)run->mdp->pair_count,
                                    average_states, &averaging);
    progress_take(run, averaging.parts, ranges);
}

bool value_tables_are_true(const DynpgConfig *config)
{
    return !config->horizon && config->gamma < 1 && !(config->entropy > 0);
}
