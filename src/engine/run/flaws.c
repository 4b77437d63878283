/* Configurations that the engine cannot run. */
#include <math.h>

#include "engine/algorithms/algorithm.h"
#include "engine/run/unrolled.h"
#include "engine/updates/schedule.h"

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
    if (is_exact_auto && config->entropy > 0 && !dynpg_searches_line(config) && !config->network.layers)
        return "entropy: under auto, exact steps need sgd and the plain or natural update to settle; or use a "
               "constant schedule";
    return NULL;
}

static const char *network_flaw(const DynpgConfig *config, const DynpgMdp *mdp)
{
    const DynpgNetwork *network = &config->network;
    if (config->critic.draws && !(dynpg_has(config, DYNPG_FITS_CRITIC) && dynpg_has_weights(config)))
        return "critic.draws: only dynac with a network or features has it";
    if (!(config->critic.step_size >= 0 && config->entropy_bonus >= 0 && config->log_barrier >= 0))
        return "critic.step_size, entropy_bonus, log_barrier: must not be negative";
    if (config->log_barrier > 0 && !dynpg_takes_barrier(config))
        return "log_barrier: needs a network under the auto schedule, and steps whose size is not searched for";
    if (dynpg_generalises(config) && (double)config->batch * (double)draws_per_start(config, mdp) > INT32_MAX)
        return "batch: with each state's actions it would be more than 2³¹ draws";
    if (!network->layers)
        return NULL;
    if (network->layers > DYNPG_MAX_LAYERS || network->activation > DYNPG_RELU)
        return "network: has more than 8 hidden layers, or an unknown activation";
    for (uint32_t i = 0; i + 1 < network->layers; i++)
        if (network->hidden[i] < 1 || network->hidden[i] > DYNPG_MAX_WIDTH)
            return "network.hidden: each layer must have from 1 to 1024 units";
    if (dynpg_weight_count(config, mdp) > DYNPG_MAX_WEIGHTS)
        return mdp->observations
                   ? "network: would have more than 2²⁴ weights; use narrower layers"
                   : "network: would have more than 2²⁴ weights, since without observations its first "
                     "layer has a row for each state; give the MDP observations, or use a narrower one";
    if (!dynpg_has_logits(config) || config->features.count || config->init.logits)
        return "network: needs an algorithm with logits, and neither features nor init.logits";
    if (config->schedule.step_size > 0 && dynpg_searches_line(config))
        return "schedule.step_size: with sgd, auto searches for each exact step's size; use adam, or a constant "
               "schedule";
    if (config->schedule.kind == DYNPG_THEORY)
        return "network: the theorems are about tables; use another schedule";
    if (mdp->copies)
        return "network: one observation cannot describe all copies of this MDP's states";
    return config->carry_over ? "carry_over: a network carries its weights over by warm_start" : NULL;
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
    flaw = flaw ? flaw : network_flaw(config, mdp);
    flaw = flaw ? flaw : schedule_flaw(config);
    flaw = flaw ? flaw : combination_flaw(config, mdp);
    return flaw ? flaw : optimiser_flaw(config);
}
