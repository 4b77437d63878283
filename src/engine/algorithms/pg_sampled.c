/* Vanilla PG from episodes (REINFORCE): θ += η·Σ_t γ^t·G_t·∇log π(a_t|s_t). */
#include "engine/algorithms/defaults.h"
#include "engine/policies/sampled_actor.h"
#include "engine/run/unrolled.h"
#include "engine/sampling/pg_episodes.h"
#include "engine/updates/schedule.h"
#include "engine/updates/step_size.h"

/* A planned run's baseline for one state. A return that is cut after n steps is about value·(1 − γⁿ). */
typedef struct {
    double value, weight;
} Baseline;

typedef struct {
    PgEpisodes *episodes;
    double *discounts; /* γ^t, as far as an episode has come */
    uint64_t longest;
    uint64_t interactions_per_step; /* where the batch is not a number of episodes */
    Baseline *baselines;            /* by state, or NULL */
    double *reaches, *returns;      /* with them, by time: 1 − γⁿ, and G_t */
} Reinforce;

static void allocate(DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    Arena *arena = &run->arena;
    Reinforce *reinforce = run->own = arena_struct(arena, sizeof *reinforce);
    if (!reinforce)
        return;
    *reinforce = (Reinforce){pg_episodes_allocate(run), arena_scratch(arena, config->rollout, sizeof(double))};
    reinforce->interactions_per_step = config->batch ? UINT64_MAX : planned_batch(config);
    if (!is_planned(config) || !(config->baseline || config->update == DYNPG_NATURAL))
        return;
    reinforce->baselines = arena_state(arena, run->mdp->state_count, sizeof(Baseline));
    reinforce->reaches = arena_scratch(arena, config->rollout, sizeof(double));
    reinforce->returns = arena_scratch(arena, config->rollout, sizeof(double));
    /* With a horizon, each time has a baseline of its own. */
    double gamma = config->horizon ? 0 : dynpg_effective_gamma(config), beyond = 1;
    for (uint64_t t = config->rollout; !arena->failed && t-- > 0;)
        reinforce->reaches[t] = 1 - (beyond *= gamma);
}

/* Weighted least squares that forgets, since the values change with the policy. It follows the episode, because a
 * baseline that knew its returns would bias the gradient. */
static void fit_baselines(const DynpgRun *run, const Reinforce *reinforce, const Move *moves, uint64_t length)
{
    const double memory = 100;
    const PgBlocks blocks = pg_blocks(run);
    for (uint64_t t = 0; t < length; t++) {
        Baseline *baseline = reinforce->baselines + pg_actor_state(blocks, moves[t].state, t);
        double reach = reinforce->reaches[t], weight = reinforce->discounts[t] * reach;
        baseline->weight = smaller(baseline->weight + weight * reach, memory);
        baseline->value +=
            weight * (reinforce->returns[t] - reach * baseline->value) / larger(baseline->weight, DBL_MIN);
    }
}

static void add_episode_gradient(DynpgRun *run, const Reinforce *reinforce, const Move *moves, uint64_t length)
{
    const DynpgMdp *mdp = run->study->simulator.mdp;
    const PgBlocks blocks = pg_blocks(run);
    const Baseline *baselines = reinforce->baselines;
    const double *discounts = reinforce->discounts;
    double episode_return = 0, squares = 0, gamma = run->config->gamma;
    for (uint64_t t = length; t-- > 0;) {
        Move move = moves[t];
        uint32_t state = pg_actor_state(blocks, moves[t].state, t);
        double reward = mdp->reward[move.transition];
        if (mdp->reward_std && mdp->reward_std[move.transition] > 0)
            reward +=
                mdp->reward_std[move.transition] * random_normal(run->random, &run->study->simulator.ziggurat);
        if (run->config->entropy > 0)
            reward += sampled_softmax_bonus(&run->actor.sampled, state, move.action);
        double advantage = episode_return = reward + gamma * episode_return; /* G_t = r_t + γ·G_{t+1} */
        if (baselines) {
            /* A state's first returns only start its baseline. */
            Baseline baseline = baselines[state];
            reinforce->returns[t] = episode_return;
            advantage = baseline.weight > 0 ? episode_return - reinforce->reaches[t] * baseline.value : 0;
        }
        sampled_softmax_add_gradient(&run->actor.sampled, state, move.action, advantage, discounts[t]);
        squares += advantage * advantage;
    }
    /* The advantages' size is a mean over recent episodes. */
    double *barrier = run->actor.sampled.barrier;
    if (barrier && length)
        *barrier += (barrier_beside(run, sqrt(squares / (double)length)) - *barrier) / 64;
    if (baselines)
        fit_baselines(run, reinforce, moves, length);
}

static bool add_episode(DynpgRun *run, Reinforce *reinforce)
{
    /* Play an episode of π_θ from μ. */
    uint64_t length;
    const Move *moves = pg_episodes_next(reinforce->episodes, run, &length);
    for (uint64_t t = reinforce->longest; t < length; reinforce->longest = ++t)
        reinforce->discounts[t] = t ? run->config->gamma * reinforce->discounts[t - 1] : 1;
    /* G = the batch's mean of Σ_t γ^t·G_t·∇log π_θ(a_t|s_t). */
    add_episode_gradient(run, reinforce, moves, length);
    /* Once the batch is full, θ ← θ + η·G. */
    if (!count_draws(run, 1, length) || !settle_steps(run))
        return false;
    return run->at->drawn_interactions < reinforce->interactions_per_step || sampled_actor_step(run);
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    const DynpgConfig *config = run->config;
    if (!run->at->batch)
        sampled_actor_begin(run, config->schedule.step_size, config->batch ? (double)config->batch : INFINITY);
    do
        if (!(run->at->in_update ? sampled_actor_step(run) : add_episode(run, run->own)))
            return DYNPG_DIVERGED;
    while (may_go_on(run, allowance));
    return DYNPG_OK;
}

/* Late moves count little, so a planned run spends its interactions on new episodes instead. Short ones cost
 * little, and must still be long enough to reach a distant reward. */
static uint64_t default_rollout(const DynpgConfig *config)
{
    enum { SHORT_ROLLOUT = 100 };
    double gamma = dynpg_effective_gamma(config);
    uint64_t whole = time_to_decay(gamma, 1e-4), most_of_it = time_to_decay(gamma, 0.1);
    whole = config->gamma == 1 && whole < SHORT_ROLLOUT ? SHORT_ROLLOUT : whole;
    return !is_planned(config) ? whole : most_of_it > SHORT_ROLLOUT ? most_of_it : fewer(whole, SHORT_ROLLOUT);
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    double budget = config->network.layers ? network_budget(config, mdp, INFINITY)
                                           : budget_of(config, mdp, 200 * depth_of(config) * depth_of(config),
                                                       MOST_INTERACTIONS / 3.0);
    DynpgSchedule *schedule = &config->schedule;
    bool keeps_steady = config->algorithm == DYNPG_PG && config->batch && update_is_local(config);
    if (schedule->kind == DYNPG_AUTO && !keeps_steady && !schedule->interactions)
        schedule->interactions = (uint64_t)budget;
    if (!config->rollout || config->horizon)
        config->rollout = config->horizon ? config->horizon : default_rollout(config);
    if (!config->batch && !is_planned(config))
        config->batch = update_needs_batches(config) ? least_useful_batch(mdp) : 1;
    return (DynpgStop){.interactions = is_planned(config) ? schedule->interactions : (uint64_t)budget};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double batch = config->batch ? stretch.batch * (double)config->rollout : (double)planned_batch(config);
    double interactions = stretch.steps * batch / (double)ascents_per_batch(config);
    return (Cost){stretch.steps, interactions,
                  interactions * (10 + draw_nanoseconds(config, mdp)) +
                      stretch.steps * 2 * network_step_nanoseconds(config, mdp, batch) +
                      stretch.steps * unrolled_blocks(config) * step_nanoseconds(config, mdp)};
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
