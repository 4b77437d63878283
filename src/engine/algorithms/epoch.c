#include "engine/algorithms/epoch.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/policies/dense_features.h"
#include "engine/solve/bellman.h"

/* Fewer steps at a time would leave a large model waiting for memory. */
enum { FEWEST_STEPS_AT_ONCE = 16 };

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

/* Extremes over states. */
typedef struct {
    double best_rise;             /* max (T*V_h − V_h) */
    double most_rise, least_rise; /* of V_{h+1} − V_h */
    double size;
} Change;

static inline void widen(Change *all, Change part)
{
    *all = (Change){larger(all->best_rise, part.best_rise), larger(all->most_rise, part.most_rise),
                    smaller(all->least_rise, part.least_rise), larger(all->size, part.size)};
}

static const Change no_change = {-INFINITY, -INFINITY, INFINITY, 0};

typedef struct {
    const ValueTables *tables;
    const DynpgRun *run;
    Change changes[MOST_RANGES];
} Averaging;

static void average_states(void *argument, Range range)
{
    Averaging *averaging = argument;
    const DynpgMdp *mdp = averaging->run->mdp;
    const double *q = averaging->tables->q, *policy = averaging->run->returned;
    double *values = averaging->tables->values;
    Change change = no_change;
    for (uint32_t s = range.begin; s < range.end; s++) {
        if (!mdp->action_count[s])
            continue;
        double best = -INFINITY, regret = 0, before = values[s];
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            best = larger(best, q[pair]);
        /* As best − regret, the mean does not suffer from probabilities that sum to 1 only nearly. */
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            regret += policy[pair] * (best - q[pair]);
        double entropy = averaging->run->config->entropy;
        values[s] = best - regret +
                    (entropy > 0 ? entropy * entropy_of(policy + mdp->first_pair[s], mdp->action_count[s]) : 0);
        double rise = values[s] - before;
        widen(&change, (Change){best - before, rise, rise, larger(fabs(before), fabs(values[s]))});
    }
    averaging->changes[range.index] = change;
}

/* For any V, ‖V* − V^π‖∞ ≤ (max(T*V − V) − min(T^πV − V))/(1−γ), where the end counts as a state. */
static void certify(DynpgRun *run, Change change)
{
    const DynpgConfig *config = run->config;
    if (run->mdp->can_end)
        widen(&change, (Change){0});
    double rounding = 2 * bellman_rounding(run->mdp, change.size);
    if (proves_gap(config))
        run->at->proven_gap = (change.best_rise - change.least_rise + rounding) / (1 - config->gamma);

    /* Once V only shifts, each epoch poses the same bandit; at the latest, once γ^h is below rounding. */
    bool is_auto = config->schedule.kind == DYNPG_AUTO,
         is_steady = is_auto || config->schedule.kind == DYNPG_CONSTANT;
    bool repeats = change.most_rise - change.least_rise <= rounding && is_steady;
    /* A warm or random start can still do better on the same bandit. */
    bool starts_alike = is_auto || !(config->warm_start || config->init.std > 0);
    if (starts_alike && config->schedule.kind != DYNPG_THEORY &&
        (repeats || (double)run->at->epochs * (1 - config->gamma) > 50)) {
        bool lacks_digits = is_auto && run->study->trains_everywhere && proves_gap(config);
        run->at->dead_end = lacks_digits ? DYNPG_STOP_PRECISION : DYNPG_STOP_STALLED;
    }
}

void value_tables_advance(ValueTables *tables, DynpgRun *run)
{
    Averaging averaging;
    averaging.tables = tables;
    averaging.run = run;
    size_t ranges = parallel_ranges(run->host, run->mdp->state_count, 2 * (uint64_t)run->mdp->pair_count,
                                    average_states, &averaging);
    Change change = no_change;
    for (size_t i = 0; i < ranges; i++)
        widen(&change, averaging.changes[i]);
    if (run->config->gradient == DYNPG_EXACT && !run->config->horizon)
        certify(run, change);
}

DynpgStatus epoch_begin(DynpgRun *run, const double *q)
{
    Position *at = run->at;
    DynpgEpochPlan plan = dynpg_timetable_epoch(&run->study->timetable, at->epochs);
    at->in_epoch = true;
    at->step_size = plan.step_size;
    at->steps_left = count_from(plan.steps);
    at->batch = count_from(plan.batch);
    run->work += 100 + 8 * (uint64_t)run->mdp->pair_count;
    /* The first epoch's start was set when the run was made. */
    DynpgStatus status = at->epochs && !run->config->warm_start ? actor_initialise(run) : DYNPG_OK;
    if (dynpg_steps_are_sampled(run->config))
        sampled_softmax_begin(&run->sampled, plan.step_size / plan.batch);
    else if (!run->weights)
        exact_softmax_pose(&run->softmax, q, actor_rates(run, run->study->start), plan.step_size, run->host);
    return status;
}

/* With entropy, the best that a state can get is τ·log Σ_a exp(Q/τ). */
static double soft_error(DynpgRun *run, const double *q)
{
    const DynpgMdp *mdp = run->mdp;
    double tau = run->config->entropy, largest = 0, *policy = run->by_pair;
    actor_policy(run, policy);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        const double *row = q + mdp->first_pair[s], *chances = policy + mdp->first_pair[s];
        double best = -INFINITY, total = 0, regret = 0;
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            best = larger(best, row[a]);
        for (uint32_t a = 0; a < mdp->action_count[s]; a++) {
            total += stable_exp((row[a] - best) / tau);
            regret += chances[a] * (best - row[a]);
        }
        if (run->study->start[s] > 0)
            largest =
                larger(largest, regret + tau * (stable_log(total) - entropy_of(chances, mdp->action_count[s])));
    }
    return largest;
}

static double optimisation_error(DynpgRun *run, const double *q)
{
    if (run->config->entropy > 0)
        return soft_error(run, q);
    if (run->weights)
        exact_softmax_pose(&run->softmax, q, run->study->start, 1, run->host);
    return exact_softmax_error(&run->softmax);
}

/* Where exact auto stops a state. With a looser tolerance the epochs could cycle for ever. */
static double auto_tolerance(const DynpgConfig *config)
{
    return config->horizon ? config->epsilon / (2 * (double)config->horizon)
                           : config->epsilon * (1 - config->gamma) * (1 - config->gamma) / 4;
}

static BanditOutcome take_steps(DynpgRun *run, const double *q, uint64_t steps)
{
    const DynpgConfig *config = run->config;
    steps = config->schedule.tolerance > 0 ? 1 : steps;
    /* Features couple the states, so they all take each step together. */
    if (run->dense_workspace) {
        exact_softmax_pose(&run->softmax, q, run->study->start, run->at->step_size, run->host);
        return dense_ascend(run, &run->softmax, config->entropy, fewer(steps, FEWEST_STEPS_AT_ONCE));
    }
    if (run->weights) {
        DynpgStatus status = actor_step(run, &run->softmax, actor_soften(run, &run->softmax, q), run->study->start,
                                        run->at->step_size);
        return (BanditOutcome){.steps = 1, .diverged = status != DYNPG_OK};
    }
    BanditRule rule = {config->update == DYNPG_NATURAL,
                       config->schedule.kind == DYNPG_AUTO && !(config->entropy > 0), auto_tolerance(config),
                       config->entropy};
    return exact_softmax_ascend(&run->softmax, rule, steps, run->host);
}

DynpgStatus epoch_ascend(DynpgRun *run, const double *q, Allowance allowance)
{
    Position *at = run->at;
    uint64_t step_work = exact_softmax_step_work(run->softmax.layout);
    double tolerance = run->config->schedule.tolerance;
    do {
        uint64_t affordable =
            (allowance.work - fewer(run->work, allowance.work)) / step_work + FEWEST_STEPS_AT_ONCE;
        BanditOutcome outcome =
            take_steps(run, q, fewer(fewer(at->steps_left, allowance.steps - at->steps), affordable));
        if (outcome.diverged)
            return DYNPG_DIVERGED;
        /* An epoch counts one step even if no state needed any. */
        uint64_t steps = outcome.steps ? outcome.steps : 1;
        at->steps += steps;
        at->steps_left = outcome.settled || (tolerance > 0 && optimisation_error(run, q) <= tolerance)
                             ? 0
                             : at->steps_left - steps;
        run->work += 30 + steps * step_work;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    return DYNPG_OK;
}

DynpgStatus epoch_end(DynpgRun *run)
{
    actor_policy(run, run->returned);
    return epoch_count(run);
}

DynpgStatus epoch_count(DynpgRun *run)
{
    run->at->in_epoch = false;
    run->at->epochs++;
    if (run->host && run->host->epoch_ended)
        run->host->epoch_ended(run->host->context, run->returned);
    if (!run->config->keep_policies && !run->config->horizon)
        return DYNPG_OK;
    size_t size = run->mdp->pair_count * sizeof(double);
    void *room = growing_append(&run->kept, size);
    return room && memcpy(room, run->returned, size) ? DYNPG_OK : DYNPG_NO_MEMORY;
}
