/* Configurations that the engine cannot run. */
#include <math.h>

#include "dynpg/config.h"

static const char *range_flaw(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (config->algorithm > DYNPG_POLICY_ITERATION || config->gradient > DYNPG_SAMPLED ||
        config->schedule.kind > DYNPG_THEORY)
        return "algorithm, gradient or schedule.kind: is none of its choices";
    if (!(config->gamma >= 0 && config->gamma <= 1))
        return "gamma: must be from 0 to 1";
    if (config->gamma == 1 && !config->horizon)
        return "gamma: 1 needs a finite horizon";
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
    if (config->algorithm == DYNPG_PG || (config->algorithm == DYNPG_DYNAC && is_sampled))
        return "schedule.kind: the theorems are about dynpg, and exact dynac, which equals it";
    if (config->horizon)
        return "horizon: the theorems choose their own, to approach the infinite one";
    if (is_sampled && config->schedule.error != DYNPG_OVERALL_ERROR)
        return "schedule.error: Theorem D.14 bounds only the overall error";
    if (is_sampled && !(config->schedule.delta > 0 && config->schedule.delta < 1))
        return "schedule.delta: must be between 0 and 1";
    return NULL;
}

static const char *schedule_flaw(const DynpgConfig *config)
{
    if (config->schedule.kind == DYNPG_AUTO)
        return NULL;
    if (config->schedule.kind == DYNPG_THEORY)
        return theory_flaw(config);
    if (config->schedule.kind == DYNPG_HORIZON && config->algorithm == DYNPG_PG)
        return "schedule.kind: horizon does not apply here, because pg has no epochs; use auto or constant";
    if (!(config->schedule.step_size > 0))
        return "schedule.step_size: is missing; this schedule needs it";
    if (config->algorithm != DYNPG_PG && !config->schedule.steps)
        return "schedule.steps: is missing; this schedule needs it";
    return NULL;
}

const char *dynpg_why_no_race(const DynpgConfig *config)
{
    if (config->algorithm != DYNPG_DYNPG || config->gradient != DYNPG_SAMPLED ||
        config->schedule.kind != DYNPG_AUTO)
        return "only sampled dynpg has it, under auto";
    if (config->batch || config->schedule.steps)
        return "batch or schedule.steps is given, which draws first actions from the policy instead";
    bool starts_elsewhere = config->warm_start || config->init.logits || config->init.std > 0;
    if (config->update != DYNPG_NATURAL || config->entropy > 0 || config->features.count || starts_elsewhere)
        return "it takes natural steps on a table, without entropy, init or warm_start";
    return NULL;
}

/* Values that are right by themselves, and have no meaning together. */
static const char *combination_flaw(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (config->gradient == DYNPG_SAMPLED && !dynpg_has_logits(config))
        return "gradient: value and policy iteration need the model, so it must be exact";
    if (dynpg_races(config) && dynpg_why_no_race(config))
        return "carry_over, paired: dynpg_why_no_race says why they do not apply";
    if (config->update == DYNPG_NATURAL && config->features.count)
        return "update: with features, Φᵀ times the tabular natural step is no natural gradient; use plain";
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
    flaw = flaw ? flaw : schedule_flaw(config);
    return flaw ? flaw : combination_flaw(config, mdp);
}
