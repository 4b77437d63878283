/* Configurations that the engine cannot run. */
#include <math.h>

#include "engine/algorithms/algorithm.h"
#include "engine/run/unrolled.h"

static const char *range_flaw(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (!algorithm_of(config->algorithm) || !update_of(config) || config->gradient > DYNPG_SAMPLED ||
        config->schedule.kind > DYNPG_LIST || !optimiser_kind(config))
        return "algorithm, update, gradient, schedule.kind or optimizer.kind: is none of its choices";
    if (!(config->gamma >= 0 && config->gamma <= 1))
        return "gamma: must be from 0 to 1";
    if (config->episode_length != 0 && !(config->episode_length >= 1 && config->gamma == 1))
        return "episode_length: stands in for 1/(1−γ) only where gamma is 1, and is at least 1";
    if (!(config->epsilon > 0 && isfinite(config->epsilon)))
        return "epsilon: must be above 0";
    if (config->trace.watched_count > DYNPG_MAX_WATCHED)
        return "trace.watched_count: is above DYNPG_MAX_WATCHED";
    for (uint32_t i = 0; i < config->trace.watched_count; i++)
        if (config->trace.watched[i] >= mdp->pair_count)
            return "trace.watched: names a pair that the MDP lacks";
    return NULL;
}

static const char *theory_flaw(const DynpgConfig *config)
{
    bool is_sampled = config->gradient == DYNPG_SAMPLED;
    if (is_sampled && !dynpg_has(config, DYNPG_PLAYS_FROZEN))
        return "schedule.kind: the theorems are about dynpg, and exact dynac and pg; use auto or constant";
    if (config->gamma == 1 && !config->horizon)
        return "schedule.kind: the theorems divide by 1−γ, so they need a gamma below 1; use auto or constant";
    if (config->horizon)
        return "horizon: the theorems choose their own, to approach the infinite one";
    if (is_sampled && config->schedule.error != DYNPG_OVERALL_ERROR)
        return "schedule.error: Theorem D.14 bounds only the overall error";
    if (is_sampled && !(config->schedule.delta > 0 && config->schedule.delta < 1))
        return "schedule.delta: must be between 0 and 1";
    return NULL;
}

static const char *list_flaw(const DynpgConfig *config)
{
    const DynpgSchedule *schedule = &config->schedule;
    if (!schedule->step_size_count)
        return "schedule.step_sizes: is missing; this schedule needs it";
    if (dynpg_has(config, DYNPG_HAS_EPOCHS) && !schedule->epoch_step_count)
        return "schedule.epoch_steps: is missing; this schedule needs it";
    for (size_t i = 0; i < schedule->step_size_count; i++)
        if (!(schedule->step_sizes[i] > 0 && isfinite(schedule->step_sizes[i])))
            return "schedule.step_sizes: each must be above 0";
    for (size_t i = 0; i < schedule->epoch_step_count; i++)
        if (!schedule->epoch_steps[i])
            return "schedule.epoch_steps: each must be at least 1";
    return NULL;
}

static const char *schedule_flaw(const DynpgConfig *config)
{
    const DynpgSchedule *schedule = &config->schedule;
    bool has_epochs = dynpg_has(config, DYNPG_HAS_EPOCHS);
    if (schedule->kind == DYNPG_AUTO)
        return NULL;
    if (!dynpg_takes_step_size(config) && schedule->kind != DYNPG_CONSTANT)
        return "schedule.kind: greedy and trust_region find their own step sizes; use auto or constant";
    if (schedule->kind == DYNPG_THEORY)
        return theory_flaw(config);
    if (schedule->kind == DYNPG_LIST)
        return list_flaw(config);
    if (schedule->kind == DYNPG_HORIZON && !has_epochs)
        return "schedule.kind: horizon does not apply here, because this algorithm has no epochs; use auto or "
               "constant";
    if (!(schedule->step_size > 0) && dynpg_takes_step_size(config))
        return "schedule.step_size: is missing; this schedule needs it";
    if (has_epochs && !schedule->steps && config->update != DYNPG_GREEDY)
        return "schedule.steps: is missing; this schedule needs it";
    if (schedule->kind == DYNPG_POWER && !(schedule->power >= 0))
        return "schedule.power: must be at least 0";
    if (schedule->kind == DYNPG_GEOMETRIC && !(schedule->ratio > 0))
        return "schedule.ratio: is missing; this schedule needs it";
    return NULL;
}

static const char *optimiser_flaw(const DynpgConfig *config)
{
    const DynpgOptimizer *settings = &config->optimizer;
    const double decays[] = {settings->beta, settings->beta1, settings->beta2};
    for (size_t i = 0; i < sizeof decays / sizeof decays[0]; i++)
        if (!(decays[i] >= 0 && decays[i] < 1))
            return "optimizer: beta, beta1 and beta2 must be at least 0 and below 1";
    if (settings->kind != DYNPG_SGD && (!dynpg_takes_step_size(config) || config->update == DYNPG_PROJECTED))
        return "optimizer.kind: only the updates plain, natural and clip move by an optimiser";
    bool is_exact_auto = config->schedule.kind == DYNPG_AUTO && !dynpg_steps_are_sampled(config);
    if (is_exact_auto && config->entropy > 0 && !dynpg_searches_line(config))
        return "entropy: under auto, exact steps need sgd and the plain or natural update to settle; or use a "
               "constant schedule";
    return NULL;
}

/* Values that are right by themselves, and have no meaning together. */
static const char *combination_flaw(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (config->gradient == DYNPG_SAMPLED && !dynpg_has(config, DYNPG_CAN_SAMPLE))
        return "gradient: this algorithm needs the model, so it must be exact";
    if (config->gradient == DYNPG_EXACT && dynpg_has(config, DYNPG_PLAYS_STREAMS))
        return "gradient: this algorithm learns from draws, so it must be sampled; pg takes the same updates with "
               "exact gradients";
    if (config->horizon && !dynpg_has(config, DYNPG_TAKES_HORIZON))
        return "horizon: this algorithm has no policy for each time; dynpg, dynac and pg have";
    if (unrolled_blocks(config) * (mdp->pair_count + 8.0 * mdp->state_count) > INT32_MAX)
        return "horizon: logits for each time of this MDP would be more than 2³¹ numbers; use a shorter one, or "
               "dynpg";
    if (config->entropy > 0 && config->gamma == 1 && !config->horizon)
        return "entropy: at a gamma of 1 it can pay never to end; use a gamma below 1, or a horizon";
    if (dynpg_races(config) && dynpg_why_no_race(config))
        return "carry_over, paired: dynpg_why_no_race says why they do not apply";
    if (update_of(config)->flaw && update_of(config)->flaw(config))
        return update_of(config)->flaw(config);
    if (mdp->copies && config->features.count)
        return "features: one row cannot describe all copies of this MDP's states";
    if (mdp->copies && config->init.std > 0)
        return "init.std: draws would make the copies of this MDP's states differ";
    if (mdp->copies && config->gradient == DYNPG_SAMPLED)
        return "gradient: draws would make the copies of this MDP's states differ";
    return NULL;
}

const char *dynpg_config_flaw(const DynpgConfig *config, const DynpgMdp *mdp)
{
    const char *flaw = range_flaw(config, mdp);
    flaw = flaw ? flaw : algorithm_flaw(config);
    flaw = flaw ? flaw : schedule_flaw(config);
    flaw = flaw ? flaw : combination_flaw(config, mdp);
    return flaw ? flaw : optimiser_flaw(config);
}
