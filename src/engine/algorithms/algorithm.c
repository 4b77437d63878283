#include "engine/algorithms/algorithm.h"

/* In the order of DynpgAlgorithm. Each NAME is the NAME_algorithm of a file beside this one. */
#define EACH_ALGORITHM(X) X(dynpg) X(pg) X(dynac) X(value_iteration) X(policy_iteration)

#define DECLARE(name) extern const Algorithm name##_algorithm;
#define ADDRESS(name) &name##_algorithm,
#define NAME(name) #name,

EACH_ALGORITHM(DECLARE)
static const Algorithm *const algorithms[] = {EACH_ALGORITHM(ADDRESS)};
const char *const dynpg_algorithm_names[] = {EACH_ALGORITHM(NAME) NULL};

const char *const dynpg_trait_names[DYNPG_TRAITS + 1] = {
    [DYNPG_HAS_LOGITS] = "has_logits",           [DYNPG_HAS_EPOCHS] = "has_epochs",
    [DYNPG_LOOKS_BY_EPOCHS] = "looks_by_epochs", [DYNPG_TAKES_HORIZON] = "takes_horizon",
    [DYNPG_CAN_SAMPLE] = "can_sample",           [DYNPG_PLAYS_FROZEN] = "plays_frozen",
    [DYNPG_PLAYS_ROLLOUTS] = "plays_rollouts",   [DYNPG_FITS_CRITIC] = "fits_critic",
};

const Algorithm *algorithm_of(DynpgAlgorithm algorithm)
{
    return algorithm < sizeof algorithms / sizeof algorithms[0] ? algorithms[algorithm] : NULL;
}

const char *dynpg_algorithm_title(DynpgAlgorithm algorithm) { return algorithm_of(algorithm)->title; }

bool dynpg_algorithm_has(DynpgAlgorithm algorithm, DynpgTrait trait)
{
    return algorithm_of(algorithm) && algorithm_of(algorithm)->traits & TRAIT(trait);
}

unsigned dynpg_numerics_version(const DynpgConfig *config) { return method_of(config)->numerics; }

bool dynpg_steps_are_sampled(const DynpgConfig *config)
{
    return config->gradient == DYNPG_SAMPLED &&
           !(config->actor == DYNPG_EXPECTED_ACTOR && dynpg_has(config, DYNPG_FITS_CRITIC));
}

void dynpg_config_choose(DynpgConfig *config, unsigned fields)
{
    const Algorithm *algorithm = algorithm_of(config->algorithm);
    if (algorithm && algorithm->choose)
        algorithm->choose(config, fields);
}

void dynpg_config_complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    const DynpgStop *given = &config->stop;
    bool has_planned_end =
        config->schedule.kind == DYNPG_THEORY || (config->horizon && config->gradient == DYNPG_EXACT);
    DynpgStop stop = has_planned_end ? (DynpgStop){.epochs = count_from(dynpg_timetable(config, mdp).epochs)}
                                     : method_of(config)->complete(config, mdp);
    if (!given->epochs && !given->steps && !given->interactions && !(given->seconds > 0) && !given->converged)
        config->stop = stop;
    if (!config->trace.every && !config->trace.density)
        config->trace.density = config->gradient == DYNPG_SAMPLED ? 32 : 128;
}
