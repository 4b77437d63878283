/* Vanilla PG from episodes (REINFORCE): θ += η·Σ_t γ^t·G_t·∇log π(a_t|s_t). */
#include "engine/algorithms/defaults.h"
#include "engine/policies/sampled_actor.h"
#include "engine/sampling/pg_episodes.h"

enum { USUAL_STEPS = 40000 }; /* into which auto divides a budget */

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
            reward += sampled_softmax_bonus(&run->actor.sampled, move.state, move.action);
        episode_return = reward + gamma * episode_return; /* G_t = r_t + γ·G_{t+1} */
        sampled_softmax_add_gradient(&run->actor.sampled, move.state, move.action, episode_return, discounts[t]);
    }
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Reinforce *reinforce = run->own;
    if (!run->at->batch)
        sampled_actor_begin(run, run->config->schedule.step_size, (double)run->config->batch);
    do {
        /* Play an episode of π_θ from μ. */
        uint64_t length;
        const Move *moves = pg_episodes_next(reinforce->episodes, run, &length);
        for (uint64_t t = reinforce->longest; t < length; reinforce->longest = ++t)
            reinforce->discounts[t] = t ? run->config->gamma * reinforce->discounts[t - 1] : 1;
        /* G = the batch's mean of Σ_t γ^t·G_t·∇log π_θ(a_t|s_t). */
        add_episode_gradient(run, moves, length, reinforce->discounts);
        /* Once the batch is full, θ ← θ + η·G. */
        if (!count_draws(run, 1, length) || !settle_steps(run))
            return DYNPG_DIVERGED;
    } while (may_go_on(run, allowance));
    return DYNPG_OK;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    double budget = budget_of(config, mdp, 200 * depth_of(config) * depth_of(config), MOST_INTERACTIONS / 3.0);
    if (!config->rollout)
        config->rollout = time_to_decay(dynpg_effective_gamma(config), 1e-4);
    if (!config->batch)
        config->batch = config->schedule.kind == DYNPG_AUTO
                            ? count_from(floor(budget / (USUAL_STEPS * (double)config->rollout)))
                            : 1;
    return (DynpgStop){.interactions = (uint64_t)budget};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double interactions = stretch.steps * stretch.batch * (double)config->rollout;
    return (Cost){stretch.steps, interactions, interactions * (10 + draw_nanoseconds(config, mdp))};
}

static void prepare(DynpgStudy *study) { simulator_add_landings(&study->simulator, &study->arena); }

const Method sampled_pg_method = {
    .numerics = 1,
    .actor = &sampled_actor,
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train = train,
    .prepare = prepare,
};
