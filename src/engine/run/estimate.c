/* A run's costs, summed from what its method says of an epoch or a step. */
#include "dynpg/plan.h"
#include "dynpg/run.h"
#include "engine/algorithms/algorithm.h"
#include "engine/run/footprint.h"
#include "engine/run/unrolled.h"
#include "engine/solve/undiscounted.h"

enum {
    TYPICAL_AUTO_STEPS = 25,
    POINTS_PER_SLICE = 100000, /* a point is at least 100 units of work */
};

/* A theorem's costs can leave the range of float64. Those that are cut to this can still be summed. */
static const double largest_cost = 1e280;

static Cost cost_of(const DynpgConfig *config, const DynpgMdp *mdp, double epoch, double steps, double batch)
{
    Cost cost = method_of(config)->cost(config, mdp, (Stretch){epoch, steps, batch});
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
    /* times may be infinite, and 0·∞ would be NaN. */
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
    double marks = length / (double)grid->spacing, density = (double)grid->density;
    return 2 + (marks <= 2 * density ? floor(marks) : density * (1 + stable_log(marks / density) / stable_log(2)));
}

/* The most points that can wait for dynpg_run_take_points. Where the auto schedule runs each epoch to a tolerance,
 * the run's length is only a guess, so the largest is assumed. */
static double most_waiting_points(const DynpgConfig *config, const DynpgGrid *grid, double length)
{
    bool is_guess = config->schedule.kind == DYNPG_AUTO && config->gradient == DYNPG_EXACT &&
                    dynpg_has(config, DYNPG_HAS_EPOCHS) && !grid->counts_epochs;
    double most_length = is_guess ? (double)LARGEST_COUNT : smaller(length, (double)LARGEST_COUNT);
    return smaller(count_points(grid, most_length), POINTS_PER_SLICE);
}

DynpgEstimate dynpg_estimate(const DynpgConfig *config, const DynpgMdp *mdp)
{
    Cost spent = {0};
    double epochs = 0, states = mdp->state_count, pairs = mdp->pair_count;
    if (!dynpg_has(config, DYNPG_HAS_EPOCHS)) {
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

    double kept = config->keep_policies || config->horizon
                      ? sizeof(double) * pairs * (is_unrolled(config) ? (double)config->horizon : epochs)
                      : 0;
    const Method *method = method_of(config);
    double frozen = method->frozen_bytes ? (double)method->frozen_bytes(config, mdp) * (epochs + 1) : 0;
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
                           .result_bytes = 150 + 8 * (pairs + states + (double)dynpg_weight_count(config, mdp)) +
                                           kept + points * point_bytes,
                           .saved_bytes = footprint.saved + kept + frozen};
}

DynpgSolveEstimate dynpg_estimate_solve(const DynpgMdp *mdp, double gamma, uint64_t horizon)
{
    double states = mdp->state_count, pairs = mdp->pair_count, transitions = mdp->transition_count;
    double sweep = 50 + 2 * transitions + 2 * pairs + 4 * states;
    double sweeps = horizon ? (double)horizon : smaller(4 + 1 / (1 - gamma), 200);
    return (DynpgSolveEstimate){1e-9 * sweep * sweeps, gamma == 1 && !horizon ? undiscounted_footprint(mdp)
                                                                              : solver_footprint(mdp, horizon)};
}
