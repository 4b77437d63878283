/* Q-learning. */
#include "engine/algorithms/defaults.h"

static const char *flaw(const DynpgConfig *config)
{
    (void)config;
    return "algorithm: has no method yet";
}

const Algorithm q_learning_algorithm = {
    .title = "Q-learning",
    .traits = TRAIT(DYNPG_HAS_SCHEDULE) | TRAIT(DYNPG_CAN_SAMPLE) | TRAIT(DYNPG_PLAYS_ROLLOUTS) |
              TRAIT(DYNPG_PLAYS_STREAMS) | TRAIT(DYNPG_EXPLORES),
    .flaw = flaw,
};
