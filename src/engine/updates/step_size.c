#include "engine/updates/step_size.h"

#include "engine/networks/network.h"
#include "engine/updates/schedule.h"

/* Auto ends an epoch after so many exact steps at the latest. A function may never come within the tolerance, and
 * needs more steps where nothing searches for their size. */
enum { MOST_TABLE_STEPS = 100000, MOST_SEARCHED_STEPS = 100, MOST_BLIND_STEPS = 1000 };

uint64_t most_epoch_steps(const DynpgConfig *config, DynpgEpochPlan plan)
{
    if (!isinf(plan.steps) || config->schedule.kind != DYNPG_AUTO)
        return count_from(plan.steps);
    if (dynpg_generalises(config))
        return LARGEST_COUNT;
    if (!dynpg_has_weights(config))
        return MOST_TABLE_STEPS;
    return dynpg_searches_line(config) || !dynpg_takes_step_size(config) ? MOST_SEARCHED_STEPS : MOST_BLIND_STEPS;
}

uint64_t steps_taken(const DynpgRun *run)
{
    if (!run->at->in_epoch)
        return run->at->steps;
    return most_epoch_steps(run->config, dynpg_timetable_epoch(&run->study->timetable, run->at->epochs)) -
           run->at->steps_left;
}

double scheduled_step_size(const DynpgRun *run, uint64_t later)
{
    if (schedule_varies(run->config))
        return schedule_step_size(run->config, steps_taken(run) + later);
    return run->at->in_epoch ? run->at->step_size : dynpg_timetable_epoch(&run->study->timetable, 0).step_size;
}

/* With a looser tolerance the epochs could cycle for ever. */
double auto_tolerance(const DynpgConfig *config)
{
    return config->horizon ? config->epsilon / (2 * (double)config->horizon)
                           : config->epsilon * dynpg_discount_gap(config) * dynpg_discount_gap(config) / 4;
}

double exact_auto_step_size(const DynpgConfig *config)
{
    /* Clipped steps stay short enough for several to fit within the limit. */
    double move = config->update == DYNPG_CLIP ? smaller(config->clip / 2, 1) : 1;
    return optimiser_step_for(config, move, 1);
}

/* An epoch has a plan of its own if it starts afresh, or if a horizon returns its policy too. */
static double share_of_epochs(const DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    const Position *at = run->at;
    double epochs = (double)at->epochs, spent = (double)at->interactions, within = 0;
    if (config->schedule.steps && at->in_epoch)
        within = (double)steps_taken(run) / (double)config->schedule.steps;
    else if (config->schedule.interactions)
        within = (spent - interactions_until(config, epochs)) /
                 (interactions_until(config, epochs + 1) - interactions_until(config, epochs));
    within = larger(smaller(within, 1), 0);
    return config->horizon || !config->warm_start ? within : (epochs + within) / (double)config->schedule.epochs;
}

/* Steps shrink towards the end of the budget, so that the last policy averages over much of the noise. */
double annealing(const DynpgRun *run)
{
    const double least = 0.02;
    const DynpgConfig *config = run->config;
    if (is_planned(config))
        return larger(1 - (double)run->at->interactions / (double)config->schedule.interactions, least);
    return plans_epochs(config) ? larger(1 - share_of_epochs(run), least) : 1;
}

static double settling(const DynpgRun *run) { return sqrt(1 + (double)steps_taken(run) / 100); }

double usual_first_move(const DynpgConfig *config)
{
    return (config->update == DYNPG_CLIP ? 1e-3 : 3e-3) * width_factor(&config->network);
}

double generalising_step_size(const DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    double move =
        (dynpg_anneals_step_size(config) ? config->schedule.step_size : usual_first_move(config)) * annealing(run);
    return optimiser_step_for(config, move, update_of(config)->uses_shares ? 1 : move);
}

double exact_function_step_size(const DynpgRun *run)
{
    if (!run->config->network.layers)
        return exact_auto_step_size(run->config) / settling(run);
    return generalising_step_size(run) / (plans_epochs(run->config) ? 1 : settling(run));
}

double barrier_beside(const DynpgRun *run, double advantages)
{
    bool has_plan = is_planned(run->config) || plans_epochs(run->config);
    double fading = has_plan ? annealing(run) : 1 / (settling(run) * settling(run));
    return run->config->log_barrier * advantages * fading * fading;
}

/* The share of the epoch's or the run's batches that one is. */
static double batch_share(const DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    double ascents = (double)ascents_per_batch(config);
    if (is_planned(config))
        return smaller((double)run->at->interactions / floor((double)run->at->steps / ascents + 1) /
                           (double)config->schedule.interactions,
                       1);
    return run->at->in_epoch ? smaller(ascents / (double)config->schedule.steps, 1) : 1.0 / UNPLANNED_STEPS;
}

/* Noise alone would carry a logit as far as the root of the sum of its squared moves. That is held to a constant,
 * so a larger budget buys finer decisions, and no earlier commitment. */
double sampled_auto_move(const DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    if (config->update == DYNPG_NATURAL && !is_planned(config))
        return 0.5;
    const double reach = config->update == DYNPG_PLAIN ? 2 : 4, longest = 0.5;
    /* The passes over a batch repeat its noise, and so share one move. */
    double passes = config->update == DYNPG_CLIP ? (double)config->passes : 1;
    double minibatches = (double)ascents_per_batch(config) / passes;
    return smaller(reach * sqrt(batch_share(run) / minibatches) / passes, longest) * annealing(run);
}

double sampled_auto_step_size(const DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    if (update_is_local(config) && !is_planned(config))
        return 0.15;
    return optimiser_step_for(config, sampled_auto_move(run), 1 / sqrt((double)run->mdp->pair_count));
}

double sampled_kl(const DynpgRun *run) { return run->config->kl * stable_pow(annealing(run), 2); }
