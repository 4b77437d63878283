/* Actor-critic. */
#include "engine/algorithms/defaults.h"

static const char *flaw(const DynpgConfig *config)
{
    (void)config;
    return "algorithm: has no method yet";
}

const Algorithm actor_critic_algorithm = {
    .title = "Actor-critic",
    .traits = TRAIT(DYNPG_HAS_SCHEDULE) | TRAIT(DYNPG_CAN_SAMPLE) | TRAIT(DYNPG_PLAYS_ROLLOUTS) |
              TRAIT(DYNPG_PLAYS_STREAMS) | TRAIT(DYNPG_HAS_LOGITS) | TRAIT(DYNPG_RUNS_CRITIC),
    .flaw = flaw,
};
