#include "engine/algorithms/algorithm.h"

#include "engine/algorithms/defaults.h"

/* In the order of DynpgAlgorithm. Each NAME is the NAME_algorithm of a file beside this one. */
#define EACH_ALGORITHM(X) \
    X(dynpg) \
    X(pg) \
    X(dynac) X(value_iteration) X(policy_iteration) X(actor_critic) X(q_learning) X(npg) X(psdp) X(ppo) X(trpo)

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
    [DYNPG_PLAYS_STREAMS] = "plays_streams",     [DYNPG_HAS_SCHEDULE] = "has_schedule",
    [DYNPG_RUNS_CRITIC] = "runs_critic",         [DYNPG_EXPLORES] = "explores",
};

const Algorithm *algorithm_of(DynpgAlgorithm algorithm)
{
    if (algorithm >= sizeof algorithms / sizeof algorithms[0])
        return NULL;
    return algorithms[algorithm]->base ? algorithms[algorithm]->base : algorithms[algorithm];
}

const char *algorithm_flaw(const DynpgConfig *config)
{
    const Algorithm *named = algorithms[config->algorithm], *algorithm = algorithm_of(config->algorithm);
    if (named->base && config->update != named->update)
        return "update: the algorithm's name already says which it is; for another, use dynpg, dynac, pg or "
               "actor_critic";
    return algorithm->flaw ? algorithm->flaw(config) : NULL;
}

const char *dynpg_algorithm_title(DynpgAlgorithm algorithm) { return algorithms[algorithm]->title; }

bool dynpg_algorithm_has(DynpgAlgorithm algorithm, DynpgTrait trait)
{
    return algorithm_of(algorithm) && algorithm_of(algorithm)->traits & TRAIT(trait);
}

unsigned dynpg_numerics_version(const DynpgConfig *config) { return method_of(config)->numerics; }

bool dynpg_steps_are_sampled(const DynpgConfig *config)
{
    bool is_expected = config->actor == DYNPG_EXPECTED_ACTOR && dynpg_has(config, DYNPG_FITS_CRITIC);
    return dynpg_generalises(config) || (config->gradient == DYNPG_SAMPLED && !is_expected);
}

void dynpg_config_choose(DynpgConfig *config, unsigned fields)
{
    const Algorithm *algorithm = algorithm_of(config->algorithm);
    if (!algorithm)
        return;
    const Algorithm *named = algorithms[config->algorithm];
    if (fields & DYNPG_CHOOSE_GRADIENT && dynpg_has(config, DYNPG_PLAYS_STREAMS))
        config->gradient = DYNPG_SAMPLED;
    if (fields & DYNPG_CHOOSE_UPDATE && named->base)
        config->update = named->update;
    if (algorithm->choose)
        algorithm->choose(config, named->base ? fields & ~(unsigned)DYNPG_CHOOSE_UPDATE : fields);
    if (config->network.layers && dynpg_has_logits(config) && update_of(config))
        choose_for_network(config, fields);
    if (named->base && named->choose)
        named->choose(config, fields);
    if (fields & DYNPG_CHOOSE_BETAS)
        optimiser_choose_betas(&config->optimizer);
}

void dynpg_config_complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    const DynpgStop *given = &config->stop;
    const Algorithm *named = algorithms[config->algorithm];
    complete_auto_eps(config, mdp);
    if (named->complete)
        named->complete(config);
    update_complete(config);
    if (config->network.layers)
        complete_network(config);
    bool has_planned_end = dynpg_has(config, DYNPG_HAS_EPOCHS) &&
                           (config->schedule.kind == DYNPG_THEORY ||
                            (config->horizon && config->gradient == DYNPG_EXACT && !config->network.layers));
    DynpgStop stop = has_planned_end ? (DynpgStop){.epochs = count_from(dynpg_timetable(config, mdp).epochs)}
                                     : method_of(config)->complete(config, mdp);
    if (!given->epochs && !given->steps && !given->interactions && !(given->seconds > 0) && !given->converged)
        config->stop = stop;
    if (!config->trace.every && !config->trace.density)
        config->trace.density = config->gradient == DYNPG_SAMPLED ? 32 : 128;
}
