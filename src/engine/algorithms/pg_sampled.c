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
    Move *moves; /* [episodes][rollout] */
    PgDrafts *drafts;
    double *discounts; /* γ^t, as far as an episode has come */
    uint64_t longest, most_episodes;
    uint64_t interactions_per_step; /* where the batch is not a number of episodes */
    Baseline *baselines;            /* by state, or NULL */
    double *reaches, *returns;      /* with them, by time: 1 − γⁿ, and G_t */
} Reinforce;

/* The episodes of a batch are independent, so a run can play that many at once. */
static uint64_t most_episodes(const DynpgConfig *config)
{
    enum { MOST_MOVES = 4096 };
    uint64_t of_batch = config->batch ? config->batch : (planned_batch(config) - 1) / config->rollout + 1;
    return fewer(fewer(of_batch, MOST_EPISODES_OF_RUN), MOST_MOVES / config->rollout + 1);
}

static void allocate(DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    Arena *arena = &run->arena;
    Reinforce *reinforce = run->own = arena_struct(arena, sizeof *reinforce);
    if (!reinforce)
        return;
    reinforce->most_episodes = most_episodes(config);
    reinforce->moves = arena_scratch(arena, reinforce->most_episodes * config->rollout, sizeof(Move));
    reinforce->drafts =
        reinforce->most_episodes == 1 && pg_drafts_help(run->study) ? pg_drafts_allocate(run) : NULL;
    reinforce->discounts = arena_scratch(arena, config->rollout, sizeof(double));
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
static void fit_baselines(const Reinforce *reinforce, const Move *moves, uint64_t length)
{
    const double memory = 100;
    for (uint64_t t = 0; t < length; t++) {
        Baseline *baseline = reinforce->baselines + moves[t].state;
        double reach = reinforce->reaches[t], weight = reinforce->discounts[t] * reach;
        baseline->weight = smaller(baseline->weight + weight * reach, memory);
        /* In this form a state's next visit need not wait for the division. */
        double rate = weight / larger(baseline->weight, DBL_MIN);
        baseline->value = (1 - rate * reach) * baseline->value + rate * reinforce->returns[t];
    }
}

ALWAYS_INLINE void add_gradient(DynpgRun *run, const Move *moves, uint64_t length, SumCase known)
{
    const Reinforce *reinforce = run->own;
    const Baseline *baselines = known == SUM_WITH_OPTIONS ? reinforce->baselines : NULL;
    const double *discounts = reinforce->discounts;
    double episode_return = 0, squares = 0, gamma = run->config->gamma;
    GradientSum sum = gradient_sum_open(&run->actor.sampled);
    for (uint64_t t = length; t-- > 0;) {
        Move move = moves[t];
        double advantage = episode_return = move.reward + gamma * episode_return; /* G_t = r_t + γ·G_{t+1} */
        if (baselines) {
            /* A state's first returns only start its baseline. */
            Baseline baseline = baselines[move.state];
            reinforce->returns[t] = episode_return;
            advantage = baseline.weight > 0 ? episode_return - reinforce->reaches[t] * baseline.value : 0;
        }
        gradient_sum_add(&sum, move.state, move.action, advantage, discounts[t], known);
        squares += advantage * advantage;
    }
    gradient_sum_close(&sum);
    /* The advantages' size is a mean over recent episodes. */
    double *barrier = run->actor.sampled.barrier;
    if (known == SUM_WITH_OPTIONS && barrier)
        *barrier += (barrier_beside(run, sqrt(squares / (double)length)) - *barrier) / 64;
    if (baselines)
        fit_baselines(reinforce, moves, length);
}

/* −τ·log π(a_t|s_t) */
static void add_entropy_rewards(const PgEpisode *episode)
{
    enum { AT_ONCE = 8 * BLOCK };
    const SampledSoftmax *sampled = &episode->run->actor.sampled;
    for (uint64_t first = 0; first < episode->length; first += AT_ONCE) {
        _Alignas(BLOCK * sizeof(double)) double logs[AT_ONCE] = {0};
        Move *moves = episode->moves + first;
        size_t count = fewer(episode->length - first, AT_ONCE);
        for (size_t t = 0; t < count; t++)
            logs[t] = sampled_softmax_probability(sampled, moves[t].state,
                                                  sampled->softmaxes.first_slot[moves[t].state] + moves[t].action);
        kernels->log(logs, count);
        for (size_t t = 0; t < count; t++)
            moves[t].reward -= sampled->config->entropy * logs[t];
    }
}

/* False if the policy diverged. */
static bool learn_from(const PgEpisode *episode)
{
    DynpgRun *run = episode->run;
    Reinforce *reinforce = run->own;
    for (uint64_t t = reinforce->longest; t < episode->length; reinforce->longest = ++t)
        reinforce->discounts[t] = t ? run->config->gamma * reinforce->discounts[t - 1] : 1;
    if (run->config->entropy > 0)
        add_entropy_rewards(episode);
    /* G = the batch's mean of Σ_t γ^t·G_t·∇log π_θ(a_t|s_t). */
    BY_SUM_CASE(&run->actor.sampled, add_gradient, run, episode->moves, episode->length);
    /* Once the batch is full, θ ← θ + η·G. */
    if (!count_draws(run, 1, episode->length) || !settle_steps(run))
        return false;
    return run->at->drawn_interactions < reinforce->interactions_per_step || sampled_actor_step(run);
}

/* Starts as many episodes as are sure to fit into the batch, and returns their number. */
static size_t start_episodes(DynpgRun *run, PgEpisode *episodes)
{
    const Reinforce *reinforce = run->own;
    const uint64_t rollout = run->config->rollout;
    uint64_t count = fewer(reinforce->most_episodes, run->at->batch - run->at->draws);
    if (!run->config->batch)
        count =
            fewer(count, count_to_reach(run->at->drawn_interactions, reinforce->interactions_per_step, rollout));
    for (size_t i = 0; i < count; i++)
        episodes[i] = pg_episode_of(run, random_take(run->random, 2), reinforce->moves + i * rollout);
    return count;
}

/* One pass for each run. */
static void train_once(Trainee *const *trainees, size_t count)
{
    PgEpisode episodes[MOST_PG_EPISODES];
    size_t ends[DYNPG_MOST_RUNS_IN_STEP], started = 0;
    /* Play episodes of π_θ from μ. */
    for (size_t i = 0; i < count; i++)
        ends[i] = started +=
            trainees[i]->run->at->in_update ? 0 : start_episodes(trainees[i]->run, episodes + started);
    if (started)
        pg_episodes_play(episodes, started, ((Reinforce *)episodes->run->own)->drafts);
    for (size_t i = 0, taken = 0; i < count; taken = ends[i++]) {
        bool is_finite = taken < ends[i] || sampled_actor_step(trainees[i]->run);
        for (; is_finite && taken < ends[i]; taken++)
            is_finite = learn_from(episodes + taken);
        trainees[i]->status = is_finite ? DYNPG_OK : DYNPG_DIVERGED;
    }
}

static void train_in_step(Trainee *trainees, size_t count)
{
    const DynpgConfig *config = trainees->run->config;
    Trainee *going_on[DYNPG_MOST_RUNS_IN_STEP];
    for (size_t i = 0; i < count; i++) {
        going_on[i] = trainees + i;
        if (!trainees[i].run->at->batch)
            sampled_actor_begin(trainees[i].run, config->schedule.step_size,
                                config->batch ? (double)config->batch : INFINITY);
    }
    while (count) {
        train_once(going_on, count);
        for (size_t i = count; i-- > 0;)
            if (going_on[i]->status != DYNPG_OK || !may_go_on(going_on[i]->run, going_on[i]->allowance))
                going_on[i] = going_on[--count];
    }
}

/* Enough to fill the lanes that a run's own episodes leave, while their tables still fit into a core's cache. */
static size_t runs_in_step(const DynpgStudy *study)
{
    enum { USEFUL_EPISODES = 8, CACHED_PAIRS = 32768 };
    if (study->function)
        return 1;
    uint64_t by_lanes = USEFUL_EPISODES / most_episodes(&study->config);
    uint64_t by_cache = CACHED_PAIRS / study->trained_mdp->pair_count;
    return by_cache < by_lanes && pg_drafts_help(study) ? 1 : count_from((double)fewer(by_lanes, by_cache));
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

const Method sampled_pg_method = {
    .numerics = 2,
    .actor = &sampled_actor,
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train_in_step = train_in_step,
    .runs_in_step = runs_in_step,
    .prepare = pg_episodes_prepare,
};
