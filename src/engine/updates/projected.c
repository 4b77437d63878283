/* Projected mirror ascent: the table holds probabilities, and π(·|s) ← the projection of π + η·Q(s,·) onto the
 * simplex. */
#include "engine/policies/table_ascent.h"

static const char *flaw(const DynpgConfig *config)
{
    if (dynpg_steps_are_sampled(config))
        return "update: projected needs every action's value, and never draws one that it has dropped; use exact "
               "gradients, or dynac with the expected actor";
    if (dynpg_has_weights(config))
        return "update: projected moves a table of probabilities, which features and networks do not have; use "
               "natural";
    return config->entropy > 0
               ? "update: projected reaches probabilities of 0, where entropy has no gradient; use natural"
               : NULL;
}

static void *allocate(DynpgRun *run)
{
    return arena_state(&run->arena, run->study->block_layout.row_count, sizeof(PathRow));
}

/* The lines were those of the last Q. */
static void pose(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective)
{
    PathRow *paths = run->actor.update_state;
    for (uint32_t block = 0; block < softmax->layout->block_count; block++)
        paths[softmax->layout->first_row[block]].travelled = paths[softmax->layout->first_row[block]].room = 0;
    table_pose_shares(run, softmax, objective);
}

static BanditOutcome ascend(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    return table_ascend_stepwise(run, softmax, objective, steps, (Stepwise){.paths = run->actor.update_state});
}

const Update projected_update = {
    .flaw = flaw, .allocate = allocate, .on_table = &(const ExactAscent){pose, ascend}};
