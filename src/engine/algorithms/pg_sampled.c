/* Vanilla PG from episodes (REINFORCE): θ += η·Σ_t γ^t·G_t·∇log π(a_t|s_t). */
#include "engine/sampling/pg_episodes.h"

typedef struct {
    PgEpisodes *episodes;
    double *discounts; /* γ^t, as far as an episode has come */
    uint64_t longest;
} Reinforce;

static void allocate(DynpgRun *run)
{
    Reinforce *reinforce = run->own = arena_struct(&run->arena, sizeof *reinforce);
    if (reinforce)
        *reinforce = (Reinforce){pg_episodes_allocate(run),
                                 arena_scratch(&run->arena, run->config->rollout, sizeof(double))};
}

static void add_episode_gradient(DynpgRun *run, const Move *moves, uint64_t length, const double *discounts)
{
    const DynpgMdp *mdp = run->mdp;
    double episode_return = 0, gamma = run->config->gamma;
    for (uint64_t t = length; t-- > 0;) {
        Move move = moves[t];
        double reward = mdp->reward[move.transition];
        if (mdp->reward_std && mdp->reward_std[move.transition] > 0)
            reward +=
                mdp->reward_std[move.transition] * random_normal(run->random, &run->study->simulator.ziggurat);
        if (run->config->entropy > 0)
            reward += sampled_softmax_bonus(&run->sampled, move.state, move.action);
        episode_return = reward + gamma * episode_return;
        sampled_softmax_add_gradient(&run->sampled, move.state, move.action, episode_return, discounts[t]);
    }
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Reinforce *reinforce = run->own;
    if (!run->at->batch) {
        run->at->batch = run->config->batch;
        sampled_softmax_begin(&run->sampled, run->config->schedule.step_size / (double)run->config->batch);
    }
    do {
        uint64_t length;
        const Move *moves = pg_episodes_next(reinforce->episodes, run, &length);
        for (uint64_t t = reinforce->longest; t < length; reinforce->longest = ++t)
            reinforce->discounts[t] = t ? run->config->gamma * reinforce->discounts[t - 1] : 1;
        add_episode_gradient(run, moves, length, reinforce->discounts);
        if (!count_draws(run, 1, length) || !settle_steps(run))
            return DYNPG_DIVERGED;
    } while (may_go_on(run, allowance));
    return DYNPG_OK;
}

const Method sampled_pg_method = {.numerics = 1, .allocate = allocate, .train = train};
