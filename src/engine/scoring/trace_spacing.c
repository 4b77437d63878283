/* When a run is measured. The spacing widens as the run grows, so the number of points is logarithmic in its
 * length. */
#include "engine/scoring/trace_spacing.h"

#include "engine/algorithms/algorithm.h"
#include "engine/algorithms/defaults.h"

enum {
    CONVERGENCE_DENSITY = 32,
    /* A spacing that the user chose holds for the first 2²² points. */
    CHOSEN_DENSITY = 1 << 21,
    /* Up to this many transitions, an exact run measures wherever its curve can change. */
    SMALL_MDP = 20000,
    FEWEST_POINTS = 8,
    TYPICAL_STEPS = 20, /* of an epoch that ends at a tolerance */
};

uint64_t dynpg_grid_next(const DynpgGrid *grid, uint64_t position)
{
    uint64_t spacing = grid->spacing;
    while (position / spacing >= 2 * grid->density)
        spacing *= 2;
    return (position / spacing + 1) * spacing;
}

/* The next of 1, 2, 5, 10, 20, … */
static uint64_t round_spacing(double least)
{
    uint64_t decade = 1;
    while (10 * (double)decade < least)
        decade *= 10;
    uint64_t multiple = count_from(least / (double)decade);
    return decade * (multiple <= 2 ? multiple : multiple <= 5 ? 5 : 10);
}

/* What a network or a fitted critic learns in the time of a measurement depends on its size, so the method is
 * asked. */
static uint64_t forecast_spacing(const DynpgConfig *config, const DynpgMdp *mdp, bool counts_epochs)
{
    double sweeps = config->horizon ? (double)config->horizon : smaller(1 + mdp->state_count / 4.0, 64);
    double measuring = sweeps * mdp->transition_count + mdp->state_count * network_pass_nanoseconds(config, mdp);
    Stretch typical = {(double)config->schedule.epochs / 2,
                       config->schedule.steps ? (double)config->schedule.steps : TYPICAL_STEPS,
                       larger((double)config->batch, 1)};
    Cost cost = method_of(config)->cost(config, mdp, typical);
    double length = counts_epochs ? 1 : config->gradient == DYNPG_SAMPLED ? cost.interactions : cost.steps;
    uint64_t spacing = round_spacing(larger(3 * measuring / cost.nanoseconds * length, 1));
    /* Even a plan that takes less time than a few measurements needs a curve. */
    double planned = config->schedule.interactions ? (double)config->schedule.interactions
                                                   : (double)config->schedule.epochs * length;
    return planned > 0 ? fewer(spacing, count_from(planned / FEWEST_POINTS)) : spacing;
}

/* A spacing so wide that evaluating a policy costs less than the training between two points. */
static uint64_t affordable_spacing(const DynpgConfig *config, const DynpgMdp *mdp, bool counts_epochs)
{
    if (config->network.layers || dynpg_generalises(config))
        return forecast_spacing(config, mdp, counts_epochs);
    double transitions = mdp->transition_count, pairs = mdp->pair_count;
    double sweeps = config->horizon ? (double)config->horizon : smaller(1 + mdp->state_count / 4.0, 30);
    if (config->gradient == DYNPG_SAMPLED && !counts_epochs)
        return round_spacing(larger(10, transitions * sweeps / 100 * (transitions > SMALL_MDP ? 30 : 3)));
    if (transitions * sweeps <= 30 * SMALL_MDP)
        return 1;
    if (method_of(config)->steps_per_measurement)
        return method_of(config)->steps_per_measurement;
    double steps = config->schedule.steps     ? (double)config->schedule.steps
                   : dynpg_has_logits(config) ? TYPICAL_STEPS
                                              : 1;
    return round_spacing(transitions * sweeps / (counts_epochs ? transitions + steps * pairs : pairs));
}

DynpgGrid dynpg_trace_grid(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (config->trace.every)
        return (DynpgGrid){config->trace.every, CHOSEN_DENSITY, false};
    bool by_epochs = config->gradient == DYNPG_EXACT && dynpg_has(config, DYNPG_HAS_EPOCHS) &&
                     config->trace.policy == DYNPG_RETURNED;
    return (DynpgGrid){affordable_spacing(config, mdp, by_epochs), config->trace.density, by_epochs};
}

DynpgGrid convergence_grid(const DynpgConfig *config, const DynpgMdp *mdp)
{
    bool by_epochs = dynpg_has(config, DYNPG_HAS_EPOCHS);
    return (DynpgGrid){affordable_spacing(config, mdp, by_epochs), CONVERGENCE_DENSITY, by_epochs};
}
