/* DynPG, Algorithm 1 of the paper. Epoch h trains a fresh policy for the first of h + 1 steps, after which the
 * policies of the earlier epochs, Λ, take over. Each of its methods has a file: dynpg_exact.c, dynpg_greedy.c,
 * dynpg_sampled.c, dynpg_racing.c and dynpg_network.c. The loop over the epochs, until a stop is met, is
 * run/advance.c. */
#include "engine/algorithms/defaults.h"

extern const Method exact_dynpg_method, greedy_dynpg_method, sampled_dynpg_method, racing_dynpg_method,
    network_dynpg_method;

static const Method *method(const DynpgConfig *config)
{
    if (config->gradient == DYNPG_EXACT)
        return config->update == DYNPG_GREEDY ? &greedy_dynpg_method : &exact_dynpg_method;
    if (config->network.layers)
        return &network_dynpg_method;
    return dynpg_races(config) ? &racing_dynpg_method : &sampled_dynpg_method;
}

const char *dynpg_why_no_race(const DynpgConfig *config)
{
    if (!dynpg_has(config, DYNPG_PLAYS_FROZEN) || config->gradient != DYNPG_SAMPLED ||
        config->schedule.kind != DYNPG_AUTO)
        return "only sampled dynpg has it, under auto";
    if (config->batch || config->schedule.steps)
        return "batch or schedule.steps is given, which draws first actions from the policy instead";
    bool starts_elsewhere = config->warm_start || config->init.logits || config->init.std > 0;
    bool is_own_step =
        (config->update == DYNPG_NATURAL || config->update == DYNPG_GREEDY) && config->optimizer.kind == DYNPG_SGD;
    if (!is_own_step || config->entropy > 0 || dynpg_has_weights(config) || starts_elsewhere)
        return "it takes natural or greedy steps on a table, without an optimizer, entropy, init or warm_start";
    return NULL;
}

static void choose(DynpgConfig *config, unsigned fields)
{
    choose_epoch_update(config, fields);
    choose_baseline(config, fields);
    choose_sampled_optimiser(config, fields);
    bool may_race = !dynpg_why_no_race(config);
    if (fields & DYNPG_CHOOSE_CARRY_OVER)
        config->carry_over = may_race && !config->horizon;
    if (fields & DYNPG_CHOOSE_PAIRED)
        config->paired = may_race;
}

const Algorithm dynpg_algorithm = {
    .title = "DynPG",
    .traits = TRAIT(DYNPG_HAS_LOGITS) | TRAIT(DYNPG_HAS_SCHEDULE) | TRAIT(DYNPG_HAS_EPOCHS) |
              TRAIT(DYNPG_LOOKS_BY_EPOCHS) | TRAIT(DYNPG_TAKES_HORIZON) | TRAIT(DYNPG_CAN_SAMPLE) |
              TRAIT(DYNPG_PLAYS_FROZEN),
    .method = method,
    .choose = choose,
};
