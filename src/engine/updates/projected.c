/* Projected mirror ascent: the table holds probabilities, and π(·|s) ← the projection of π + η·Q(s,·) onto the
 * simplex. */
#include "engine/policies/table_ascent.h"

static const char *flaw(const DynpgConfig *config)
{
    if (dynpg_steps_are_sampled(config))
        return "update: projected needs every action's value, and never draws one that it has dropped; use exact "
               "gradients, or dynac with the expected actor";
    if (config->features.count)
        return "update: projected moves a table of probabilities, which features do not have; use natural";
    return config->entropy > 0
               ? "update: projected reaches probabilities of 0, where entropy has no gradient; use natural"
               : NULL;
}

static BanditOutcome ascend(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    return table_ascend_stepwise(run, softmax, objective, steps, (Stepwise){.projects = true});
}

const Update projected_update = {.flaw = flaw, .on_table = &(const ExactAscent){table_pose_shares, ascend}};
