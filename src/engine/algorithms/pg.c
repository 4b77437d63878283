/* Vanilla policy gradient: one policy, trained on its own values for the whole horizon. Its methods are in
 * pg_exact.c and pg_sampled.c. */
#include "engine/algorithms/defaults.h"

extern const Method exact_pg_method, sampled_pg_method;

static const Method *method(const DynpgConfig *config)
{
    return config->gradient == DYNPG_EXACT ? &exact_pg_method : &sampled_pg_method;
}

static const char *flaw(const DynpgConfig *config)
{
    if (config->horizon && config->network.layers)
        return "network: with a horizon, pg has logits for each time, and a network knows no time; use dynpg or "
               "dynac";
    return config->horizon && config->features.count ? "features: with a horizon, pg has logits for each time, and "
                                                       "features know no time; use dynpg or dynac"
                                                     : NULL;
}

static void choose(DynpgConfig *config, unsigned fields)
{
    if (fields & DYNPG_CHOOSE_UPDATE)
        config->update = DYNPG_PLAIN;
    choose_baseline(config, fields);
    choose_sampled_optimiser(config, fields);
}

const Algorithm pg_algorithm = {
    .title = "Vanilla PG",
    .traits = TRAIT(DYNPG_HAS_LOGITS) | TRAIT(DYNPG_HAS_SCHEDULE) | TRAIT(DYNPG_TAKES_HORIZON) |
              TRAIT(DYNPG_CAN_SAMPLE) | TRAIT(DYNPG_PLAYS_ROLLOUTS),
    .method = method,
    .flaw = flaw,
    .choose = choose,
};
