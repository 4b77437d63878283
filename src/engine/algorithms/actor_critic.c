/* Actor-critic with generalised advantage estimation (Schulman and others, 2016). With the clip update it is PPO,
 * and with the trust region TRPO. The critic is a table of values, or a network beside the actor's. */
#include <string.h>

#include "engine/algorithms/defaults.h"
#include "engine/critics/value_network.h"
#include "engine/policies/sampled_actor.h"
#include "engine/sampling/streams.h"
#include "engine/updates/schedule.h"
#include "engine/updates/step_size.h"

enum { USUAL_STREAMS = 16, USUAL_BATCH = 2048, LONGEST_ROLLOUT = 20, PLAYED_AT_ONCE = 4096 };

typedef struct {
    Stream *streams;
    Played batch;
    double *values; /* [states + 1] */
    double *later;  /* [streams]: the advantage of each one's next interaction */
    ValueNetwork *network;
} ActorCritic;

static void allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    ActorCritic *own = run->own = arena_struct(arena, sizeof *own);
    if (!own)
        return;
    own->streams = streams_allocate(run);
    own->batch.draws = arena_state(arena, run->config->batch, sizeof(Draw));
    own->batch.goes_on = arena_state(arena, run->config->batch, sizeof(bool));
    own->values = arena_state(arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    own->later = arena_scratch(arena, run->config->streams, sizeof(double));
    if (!run->config->network.layers)
        return;
    own->batch.next = arena_state(arena, run->config->batch, sizeof(uint32_t));
    own->network = value_network_allocate(run, own->values);
}

/* Replaces each error by A_t = δ_t + γλ·A_{t+1}, and sums these in the softmax. Where an episode or the batch is
 * cut, the critic's value in δ stands for the rest. */
static void estimate_advantages(DynpgRun *run, const ActorCritic *own)
{
    const size_t streams = run->config->streams;
    const double decays[] = {0, run->config->gamma * run->config->lambda};
    double *later = memset(own->later, 0, streams * sizeof *later), *sums = run->actor.sampled.term,
           *counts = run->actor.sampled.draws;
    for (size_t first = run->config->batch; first > 0;) {
        first -= streams;
        Draw *draws = own->batch.draws + first;
        const bool *goes_on = own->batch.goes_on + first;
        for (size_t i = 0; i < streams; i++) {
            sums[draws[i].slot] += draws[i].term = later[i] = draws[i].term + decays[goes_on[i]] * later[i];
            counts[draws[i].slot]++;
        }
    }
    sampled_softmax_touch(&run->actor.sampled, own->batch.draws, run->config->batch);
}

/* A value becomes the mean of its targets A + V, among which the old value counts as a few. */
ALWAYS_INLINE void fit_critic(SampledSoftmax sampled, double *values, bool is_narrow)
{
    const double old_weight = 4;
    for (const uint32_t *state = sampled.touched, *end = state + sampled.counters->touched_count; state < end;
         state++) {
        PairRange slots = slots_of(sampled.softmaxes.first_slot, *state, is_narrow);
        Double2 sum = {0}, count = {old_weight};
        for (size_t a = 0; a < slots.count; a += 2) {
            sum += DOUBLE2_AT(sampled.term[slots.first + a]);
            count += DOUBLE2_AT(sampled.draws[slots.first + a]);
        }
        values[*state] += (sum[0] + sum[1]) / (count[0] + count[1]);
    }
}

/* Auto weighs an entropy bonus and a barrier against advantages whose root mean square is 1. */
static void standardise(Draw *draws, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += draws[i].term * draws[i].term;
    double factor = squares > 0 ? sqrt((double)count / squares) : 1;
    for (size_t i = 0; i < count; i++)
        draws[i].term *= factor;
}

/* Most updates need only the sums. The others get the draws themselves in their place. */
static void hand_over(DynpgRun *run, Draw *draws, size_t count)
{
    SampledSoftmax *sampled = &run->actor.sampled;
    /* A critic that steps with the actor needs the advantages as they are, and standardises each minibatch itself.
     */
    bool is_relative = run->config->schedule.kind == DYNPG_AUTO && !run->actor.critic &&
                       (run->config->entropy_bonus > 0 || sampled->barrier);
    if (sampled->barrier)
        *sampled->barrier = barrier_beside(run, 1);
    if (!is_relative && !sampled->keeps_returns && run->config->update != DYNPG_CLIP)
        return;
    if (is_relative)
        standardise(draws, count);
    for (size_t i = 0; i < count; i++)
        sampled->term[draws[i].slot] = sampled->draws[draws[i].slot] = 0;
    sampled_softmax_add_draws(sampled, draws, count);
}

/* Plays on, and takes the first step once the batch is full. */
static bool play(DynpgRun *run, ActorCritic *own)
{
    Position *at = run->at;
    uint64_t streams = run->config->streams,
             times = fewer(at->batch - at->draws, PLAYED_AT_ONCE + streams - 1) / streams;
    streams_play(own->streams, run, times, own->values, played_from(own->batch, at->draws));
    at->draws += times * streams;
    at->drawn_interactions += times * streams;
    run->work += 6 * times * streams;
    if (at->draws < at->batch)
        return true;
    if (own->network)
        value_network_find_errors(own->network, own->batch.draws, own->batch.next, at->batch);
    estimate_advantages(run, own);
    if (own->network)
        value_network_learn(own->network, own->batch.draws, at->batch);
    else
        BY_WIDTH(&run->actor.sampled, fit_critic, run->actor.sampled, own->values);
    hand_over(run, own->batch.draws, at->batch);
    return sampled_actor_step(run);
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    if (!run->at->batch)
        sampled_actor_begin(run, run->config->schedule.step_size, (double)run->config->batch);
    do
        if (!(run->at->in_update ? sampled_actor_step(run) : play(run, run->own)))
            return DYNPG_DIVERGED;
    while (may_go_on(run, allowance));
    return DYNPG_OK;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    DynpgSchedule *schedule = &config->schedule;
    double length = 1 / dynpg_discount_gap(config),
           budget = config->network.layers ? network_budget(config, mdp, 2e4 * length)
                                           : budget_of(config, mdp, 1000 * length, MOST_INTERACTIONS / 3.0);
    if (schedule->kind == DYNPG_AUTO && !schedule->interactions)
        schedule->interactions = (uint64_t)budget;
    /* The critic stands for what is cut off, and each new start visits another part of μ. */
    if (!config->rollout)
        config->rollout = count_from(smaller(length - 1e-6, LONGEST_ROLLOUT));
    if (!config->streams)
        for (config->streams = USUAL_STREAMS; config->batch % config->streams;)
            config->streams--;
    /* A short budget is better spent on fewer batches than on thin ones. */
    double thinnest = smaller(4.0 * mdp->pair_count, (double)schedule->interactions / 100);
    double wanted = is_planned(config) ? larger((double)planned_batch(config), thinnest) : USUAL_BATCH;
    if (config->network.layers && is_planned(config))
        wanted = config->update == DYNPG_PLAIN ? 512 : smaller(USUAL_BATCH, (double)schedule->interactions / 100);
    if (!config->batch)
        config->batch = config->streams * count_from(smaller(wanted, 1 << 22) / (double)config->streams);
    return (DynpgStop){.interactions = is_planned(config) ? schedule->interactions : (uint64_t)budget};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double interactions = stretch.steps * stretch.batch / (double)ascents_per_batch(config);
    double passes = config->update == DYNPG_CLIP ? (double)config->passes : 0;
    /* A network plays and values each state, and its critic goes through a batch four times. */
    double met = smaller(mdp->state_count / stretch.batch, 1), pass = network_pass_nanoseconds(config, mdp);
    double ascents = (double)ascents_per_batch(config), each = larger(passes, 1) * stretch.batch / ascents;
    return (Cost){stretch.steps, interactions,
                  interactions * (draw_nanoseconds(config, mdp) / 2 + 2 * passes +
                                  (2 * met + 12 * smaller(mdp->state_count / 256.0, 1)) * pass) +
                      stretch.steps * network_step_nanoseconds(config, mdp, each) +
                      stretch.steps * step_nanoseconds(config, mdp)};
}

static const Method *method(const DynpgConfig *config)
{
    (void)config;
    static const Method own = {
        .numerics = 2,
        .actor = &sampled_actor,
        .complete = complete,
        .cost = cost,
        .allocate = allocate,
        .train = train,
        .prepare = streams_prepare,
    };
    return &own;
}

static const char *flaw(const DynpgConfig *config)
{
    if (!(config->lambda >= 0 && config->lambda <= 1))
        return "lambda: must be from 0 to 1";
    if (config->rollout > UINT32_MAX)
        return "rollout: must be below 2³²";
    return config->streams && config->batch % config->streams
               ? "batch: must be a multiple of streams, since each plays equally many interactions"
               : NULL;
}

static void choose(DynpgConfig *config, unsigned fields)
{
    if (fields & DYNPG_CHOOSE_UPDATE)
        config->update = DYNPG_PLAIN;
    /* A table's values have no lasting bias, so auto trusts them more than is usual with networks. */
    if (fields & DYNPG_CHOOSE_LAMBDA)
        config->lambda = config->schedule.kind == DYNPG_AUTO ? 0.8 : 0.95;
    choose_sampled_optimiser(config, fields);
}

const Algorithm actor_critic_algorithm = {
    .title = "Actor-critic",
    .traits = TRAIT(DYNPG_HAS_LOGITS) | TRAIT(DYNPG_HAS_SCHEDULE) | TRAIT(DYNPG_CAN_SAMPLE) |
              TRAIT(DYNPG_PLAYS_ROLLOUTS) | TRAIT(DYNPG_PLAYS_STREAMS) | TRAIT(DYNPG_RUNS_CRITIC),
    .method = method,
    .flaw = flaw,
    .choose = choose,
};
