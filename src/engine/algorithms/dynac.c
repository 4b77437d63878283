/* DynAC, Algorithm 2 of the paper. A critic stands in for DynPG's Λ, so memory does not grow with the epochs. Its
 * methods are in dynac_exact.c, dynac_sampled.c and dynac_fitted.c. */
#include "engine/algorithms/defaults.h"

extern const Method exact_dynac_method, expected_dynac_method, sampled_dynac_method, fitted_dynac_method;

static const Method *method(const DynpgConfig *config)
{
    if (config->gradient == DYNPG_EXACT)
        return &exact_dynac_method;
    if (dynpg_generalises(config))
        return &fitted_dynac_method;
    return config->actor == DYNPG_EXPECTED_ACTOR ? &expected_dynac_method : &sampled_dynac_method;
}

static void choose(DynpgConfig *config, unsigned fields)
{
    if (fields & DYNPG_CHOOSE_ACTOR && config->gradient == DYNPG_SAMPLED)
        config->actor = config->schedule.kind == DYNPG_AUTO || config->network.layers ? DYNPG_EXPECTED_ACTOR
                                                                                      : DYNPG_SAMPLED_ACTOR;
    /* Features with a critic of their own take a network's defaults for these. */
    if (fields & DYNPG_CHOOSE_WARM_START)
        config->warm_start = dynpg_generalises(config);
    if (fields & DYNPG_CHOOSE_PAIRED)
        config->paired = dynpg_generalises(config);
    choose_epoch_update(config, fields);
    choose_baseline(config, fields);
    choose_sampled_optimiser(config, fields);
}

const Algorithm dynac_algorithm = {
    .title = "DynAC",
    .traits = TRAIT(DYNPG_HAS_LOGITS) | TRAIT(DYNPG_HAS_SCHEDULE) | TRAIT(DYNPG_TAKES_HORIZON) |
              TRAIT(DYNPG_HAS_EPOCHS) | TRAIT(DYNPG_LOOKS_BY_EPOCHS) | TRAIT(DYNPG_CAN_SAMPLE) |
              TRAIT(DYNPG_FITS_CRITIC),
    .method = method,
    .choose = choose,
};
