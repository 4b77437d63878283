/* Well-known algorithms that are one of ours with a certain update. */
#include "engine/algorithms/algorithm.h"

extern const Algorithm dynpg_algorithm, pg_algorithm, actor_critic_algorithm;

/* An exact natural step of any size improves the policy, so its line search needs no limit. */
static void complete_npg(DynpgConfig *config)
{
    if (config->schedule.longest_move == 0 && !dynpg_has_weights(config))
        config->schedule.longest_move = 1e9;
}

static void choose_for_ppo(DynpgConfig *config, unsigned fields)
{
    if (fields & DYNPG_CHOOSE_OPTIMIZER)
        config->optimizer.kind = DYNPG_ADAM;
}

/* As in Stable-Baselines3. */
static void complete_ppo(DynpgConfig *config)
{
    if (config->optimizer.eps == 0)
        config->optimizer.eps = 1e-5;
    if (config->max_gradient_norm == 0 && config->network.layers && config->schedule.kind != DYNPG_AUTO)
        config->max_gradient_norm = 0.5;
}

const Algorithm npg_algorithm = {"NPG", &pg_algorithm, DYNPG_NATURAL, complete_npg};
const Algorithm psdp_algorithm = {"PSDP", &dynpg_algorithm, DYNPG_GREEDY};
const Algorithm ppo_algorithm = {"PPO", &actor_critic_algorithm, DYNPG_CLIP, complete_ppo,
                                 .choose = choose_for_ppo};
const Algorithm trpo_algorithm = {"TRPO", &actor_critic_algorithm, DYNPG_TRUST_REGION};
