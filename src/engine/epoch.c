#include "engine/epoch.h"

#include "engine/bellman.h"
#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/schedule.h"

/* Fewer steps at a time would leave a large model waiting for memory. */
enum { FEWEST_STEPS_AT_ONCE = 16 };

void payoffs_allocate(Payoffs *payoffs, DynpgRun *run)
{
    payoffs->values = arena_state(&run->arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    payoffs->q = arena_state(&run->arena, run->mdp->pair_count, sizeof(double));
}

void payoffs_back_up(Payoffs *payoffs, DynpgRun *run)
{
    bellman_backup(run->mdp, run->config->gamma, payoffs->values, payoffs->q, run->host);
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
    const Payoffs *payoffs;
    const DynpgRun *run;
    Change changes[MOST_RANGES];
} Averaging;

static void average_states(void *argument, Range range)
{
    Averaging *averaging = argument;
    const DynpgMdp *mdp = averaging->run->mdp;
    const double *q = averaging->payoffs->q, *policy = averaging->run->returned;
    double *values = averaging->payoffs->values;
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
        values[s] = best - regret;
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
    run->at->proven_gap = (change.best_rise - change.least_rise + rounding) / (1 - config->gamma);

    /* Once V only shifts, each epoch poses the same bandit; at the latest, once γ^h is below rounding. */
    bool repeats = change.most_rise - change.least_rise <= rounding && config->schedule.kind != DYNPG_HORIZON;
    if (repeats || (double)run->at->epochs * (1 - config->gamma) > 50) {
        bool lacks_digits = config->schedule.kind == DYNPG_AUTO && run->study->trains_everywhere;
        run->at->dead_end = lacks_digits ? DYNPG_STOP_PRECISION : DYNPG_STOP_STALLED;
    }
}

void payoffs_advance(Payoffs *payoffs, DynpgRun *run)
{
    Averaging averaging;
    averaging.payoffs = payoffs;
    averaging.run = run;
    size_t ranges = parallel_ranges(run->host, run->mdp->state_count, 2 * (uint64_t)run->mdp->pair_count,
                                    average_states, &averaging);
    Change change = no_change;
    for (size_t i = 0; i < ranges; i++)
        widen(&change, averaging.changes[i]);
    if (run->config->gradient == DYNPG_EXACT)
        certify(run, change);
}

void epoch_begin(DynpgRun *run, const double *q)
{
    EpochPlan plan = schedule_epoch(run->config, run->at->epochs);
    run->at->in_epoch = true;
    run->at->steps_left = plan.steps;
    run->work += 100 + 8 * (uint64_t)run->mdp->pair_count;
    if (dynpg_steps_are_sampled(run->config)) {
        learner_reset(&run->learner, plan.step_size);
        return;
    }
    bandits_reset(&run->bandits, run->host);
    bandits_pose(&run->bandits, q, run->config->update == DYNPG_NATURAL ? NULL : run->study->start, plan.step_size,
                 run->host);
}

DynpgStatus epoch_ascend(DynpgRun *run, Allowance allowance)
{
    const DynpgConfig *config = run->config;
    Position *at = run->at;
    BanditRule rule = {config->update == DYNPG_NATURAL, config->schedule.kind == DYNPG_AUTO,
                       schedule_tolerance(config)};
    uint64_t step_work = bandits_step_work(run->bandits.layout);
    uint64_t affordable = (allowance.work - fewer(run->work, allowance.work)) / step_work + FEWEST_STEPS_AT_ONCE;
    uint64_t steps = fewer(fewer(at->steps_left, allowance.steps - at->steps), affordable);

    BanditOutcome outcome = bandits_ascend(&run->bandits, rule, steps, run->host);
    /* An epoch counts one step even if no state needed any. */
    steps = outcome.steps ? outcome.steps : 1;
    at->steps += steps;
    at->steps_left = outcome.settled ? 0 : at->steps_left - steps;
    run->work += steps * step_work;
    return outcome.diverged ? DYNPG_DIVERGED : DYNPG_OK;
}

void epoch_end(DynpgRun *run)
{
    current_policy(run, run->returned);
    run->at->in_epoch = false;
    run->at->epochs++;
}
