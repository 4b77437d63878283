/* Costs, from the sizes alone. Times are rough: their constants are nanoseconds on one core of a current server. */
#include "dynpg/plan.h"
#include "dynpg/run.h"
#include "engine/run/footprint.h"
#include "engine/sampling/dynpg_episodes.h"
#include "engine/updates/schedule.h"

enum {
    TYPICAL_AUTO_STEPS = 25,
    SWEEPS_PER_SOLVE = 20,
    TYPICAL_MEETING_TIME = 20,
    POINTS_PER_SLICE = 100000, /* a point is at least 100 units of work */
};

/* A theorem's costs can leave the range of float64. Those that are cut to this can still be summed. */
static const double largest_cost = 1e280;

typedef struct {
    double steps, interactions, nanoseconds;
} Cost;

static double feature_entries(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return config->features.count ? config->features.first_entry[mdp->pair_count] : 0;
}

/* An epoch of so many steps. For PG, the steps alone. */
static Cost uncut_cost_of(const DynpgConfig *config, const DynpgMdp *mdp, double epoch, double steps, double batch)
{
    double pairs = mdp->pair_count, transitions = mdp->transition_count,
           actions = pairs / (mdp->state_count - mdp->terminal_count);
    double features = feature_entries(config, mdp), update = 20 + actions / 2 + 2 * features / mdp->state_count;
    bool is_sampled = config->gradient == DYNPG_SAMPLED,
         is_stepwise = config->schedule.tolerance > 0 || features > 0;
    if (config->algorithm == DYNPG_PG) {
        double interactions = is_sampled ? steps * batch * (double)config->rollout : 0;
        return (Cost){steps, interactions,
                      is_sampled ? interactions * (10 + update) : steps * (1000 + SWEEPS_PER_SOLVE * transitions)};
    }
    if (dynpg_races(config)) {
        double interactions = interactions_until(config, epoch + 1) - interactions_until(config, epoch);
        double races = interactions / (2 * smaller(epoch + 1, TYPICAL_MEETING_TIME));
        return (Cost){races, interactions, 60 * pairs + 15 * interactions + 40 * races};
    }
    Cost cost = {steps, 0,
                 200 + 10 * pairs +
                     transitions * (config->algorithm == DYNPG_POLICY_ITERATION ? SWEEPS_PER_SOLVE : 1)};
    if (is_sampled)
        cost.interactions =
            config->algorithm == DYNPG_DYNAC ? pairs * (double)config->critic_samples : steps * batch * (epoch + 1);
    double step = dynpg_steps_are_sampled(config) ? batch * update
                  : is_stepwise                   ? 100 + 5 * pairs + 2 * features
                                                  : 20 + 0.4 * pairs;
    cost.nanoseconds += 5 * cost.interactions + steps * step;
    return cost;
}

static Cost cost_of(const DynpgConfig *config, const DynpgMdp *mdp, double epoch, double steps, double batch)
{
    Cost cost = uncut_cost_of(config, mdp, epoch, steps, batch);
    return (Cost){smaller(cost.steps, largest_cost), smaller(cost.interactions, largest_cost),
                  smaller(cost.nanoseconds, largest_cost)};
}

/* How many times this cost fits into what is left of the budgets. */
static double affordable(const DynpgStop *stop, Cost spent, Cost cost)
{
    double times = stop->steps ? ((double)stop->steps - spent.steps) / cost.steps : INFINITY;
    if (stop->interactions && cost.interactions > 0)
        times = smaller(times, ((double)stop->interactions - spent.interactions) / cost.interactions);
    return stop->seconds > 0 ? smaller(times, (1e9 * stop->seconds - spent.nanoseconds) / cost.nanoseconds) : times;
}

static void add(Cost *spent, Cost cost, double times)
{
    /* Never nothing times infinity. */
    spent->steps += cost.steps > 0 ? times * cost.steps : 0;
    spent->interactions += cost.interactions > 0 ? times * cost.interactions : 0;
    spent->nanoseconds += times * cost.nanoseconds;
}

static double steps_of(const DynpgConfig *config, DynpgEpochPlan plan)
{
    if (!dynpg_has_logits(config))
        return 1;
    return isinf(plan.steps) && config->schedule.kind == DYNPG_AUTO ? TYPICAL_AUTO_STEPS : plan.steps;
}

/* Sums over the epochs in ever longer strides. Returns their number. */
static double sum_epochs(const DynpgConfig *config, const DynpgMdp *mdp, Cost *spent)
{
    DynpgTimetable timetable = dynpg_timetable(config, mdp);
    double end = smaller(timetable.epochs > 0 ? timetable.epochs : INFINITY,
                         config->stop.epochs ? (double)config->stop.epochs : INFINITY);
    double done = 0;
    while (done < end && done < (double)LARGEST_COUNT) {
        double stride = smaller(floor(done / 64) + 1, end - done), middle = done + floor(stride / 2);
        DynpgEpochPlan plan = dynpg_timetable_epoch(&timetable, (uint64_t)middle);
        Cost cost = cost_of(config, mdp, middle, steps_of(config, plan), plan.batch);
        double times = smaller(stride, affordable(&config->stop, *spent, cost));
        add(spent, cost, times);
        done += times;
        if (times < stride)
            return floor(done);
    }
    if (done < end)
        add(spent, *spent, INFINITY);
    return end;
}

static double count_points(const DynpgGrid *grid, double length)
{
    double state = length / (double)grid->spacing, density = (double)grid->density;
    return 2 + (state <= 2 * density ? floor(state) : density * (1 + stable_log(state / density) / stable_log(2)));
}

/* Of those that are not yet taken. The length is a mere guess where auto goes on until the bandits are solved. */
static double most_waiting_points(const DynpgConfig *config, const DynpgGrid *grid, double length)
{
    bool is_guess = config->schedule.kind == DYNPG_AUTO && config->gradient == DYNPG_EXACT &&
                    config->algorithm != DYNPG_PG && !grid->counts_epochs;
    double most_length = is_guess ? (double)LARGEST_COUNT : smaller(length, (double)LARGEST_COUNT);
    return smaller(count_points(grid, most_length), POINTS_PER_SLICE);
}

DynpgEstimate dynpg_estimate(const DynpgConfig *config, const DynpgMdp *mdp)
{
    Cost spent = {0};
    double epochs = 0, states = mdp->state_count, pairs = mdp->pair_count;
    if (config->algorithm == DYNPG_PG) {
        Cost step = cost_of(config, mdp, 0, 1, larger((double)config->batch, 1));
        double times = affordable(&config->stop, spent, step);
        add(&spent, step, config->stop.seconds > 0 ? times : ceil(times));
    } else {
        epochs = sum_epochs(config, mdp, &spent);
    }
    DynpgGrid grid = dynpg_trace_grid(config, mdp);
    double length = grid.counts_epochs                ? epochs
                    : config->gradient == DYNPG_EXACT ? spent.steps
                                                      : spent.interactions;
    double points = smaller(count_points(&grid, smaller(length, (double)LARGEST_COUNT)), 2 + spent.steps);

    double kept = config->keep_policies || config->horizon ? sizeof(double) * pairs * epochs : 0;
    double frozen = config->gradient == DYNPG_SAMPLED && config->algorithm == DYNPG_DYNPG
                        ? sizeof(Alias) * (double)frozen_policy_words(config, mdp) * (epochs + 1)
                        : 0;
    double point_bytes = (double)(sizeof(double) * dynpg_trace_width(config));
    double growing = (1 + 1.0 / GROWING_SPARE) * (kept + frozen) +
                     point_bytes * (16 + 2 * most_waiting_points(config, &grid, length));
    Footprint footprint = study_footprint(config, mdp);
    return (DynpgEstimate){epochs,
                           spent.steps,
                           spent.interactions,
                           1e-9 * spent.nanoseconds,
                           points,
                           .run_bytes = footprint.run + growing,
                           .study_bytes = footprint.study,
                           .result_bytes = 150 + 8 * (pairs + states) + kept + points * point_bytes,
                           .saved_bytes = footprint.saved + kept + frozen};
}

DynpgSolveEstimate dynpg_estimate_solve(const DynpgMdp *mdp, double gamma, uint64_t horizon)
{
    double states = mdp->state_count, pairs = mdp->pair_count, transitions = mdp->transition_count;
    double sweep = 50 + 2 * transitions + 2 * pairs + 4 * states;
    double sweeps = horizon ? (double)horizon : smaller(4 + 1 / (1 - gamma), 200);
    return (DynpgSolveEstimate){1e-9 * sweep * sweeps, solver_footprint(mdp, horizon)};
}
