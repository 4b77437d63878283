/* Actor-critic with generalised advantage estimation (Schulman and others, 2016). With the clip update it is PPO,
 * and with the trust region TRPO. The critic is a table of values. */
#include <string.h>

#include "engine/algorithms/defaults.h"
#include "engine/policies/sampled_actor.h"
#include "engine/sampling/streams.h"
#include "engine/updates/schedule.h"

enum { USUAL_STREAMS = 16, PLAYED_AT_ONCE = 4096, DRAWS_AT_ONCE = 256 };

/* A state's advantages in one batch. */
typedef struct {
    double sum, count;
} Errors;

typedef struct {
    Stream *streams;
    Interaction *batch; /* by time and stream */
    double *values;     /* [states + 1] */
    double *later;      /* [streams]: the advantage of each one's next interaction */
    Errors *errors;     /* [states] */
} ActorCritic;

static void allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    ActorCritic *own = run->own = arena_struct(arena, sizeof *own);
    if (!own)
        return;
    own->streams = streams_allocate(run);
    own->batch = arena_state(arena, run->config->batch, sizeof(Interaction));
    own->values = arena_state(arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    own->later = arena_scratch(arena, run->config->streams, sizeof(double));
    own->errors = arena_scratch(arena, run->mdp->state_count, sizeof(Errors));
}

/* Replaces each reward by A_t = δ_t + γλ·A_{t+1}, where δ_t = r_t + γ·V(s_{t+1}) − V(s_t). Where an episode or the
 * batch is cut, the critic's value stands for the rest. */
static void estimate_advantages(const DynpgRun *run, const ActorCritic *own)
{
    const size_t streams = run->config->streams;
    const double gamma = run->config->gamma, decays[] = {0, gamma * run->config->lambda}, *values = own->values;
    double *later = memset(own->later, 0, streams * sizeof *later);
    for (Interaction *row = own->batch + run->config->batch; row > own->batch;) {
        row -= streams;
        for (size_t i = 0; i < streams; i++) {
            double error = row[i].reward + gamma * values[row[i].next] - values[row[i].state];
            row[i].reward = later[i] = error + decays[row[i].goes_on] * later[i];
        }
    }
}

/* Auto weighs an entropy bonus against advantages whose root mean square is 1. */
static double advantage_factor(const DynpgRun *run, const Interaction *batch)
{
    double squares = 0;
    bool is_relative = run->config->schedule.kind == DYNPG_AUTO && run->config->entropy_bonus > 0;
    for (size_t i = 0; is_relative && i < run->config->batch; i++)
        squares += batch[i].reward * batch[i].reward;
    return squares > 0 ? sqrt((double)run->config->batch / squares) : 1;
}

static void hand_over(DynpgRun *run, const ActorCritic *own)
{
    const double factor = advantage_factor(run, own->batch);
    Draw draws[DRAWS_AT_ONCE];
    for (size_t first = 0; first < run->config->batch; first += DRAWS_AT_ONCE) {
        size_t count = fewer(run->config->batch - first, DRAWS_AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            const Interaction *played = own->batch + first + i;
            draws[i] = (Draw){played->state, played->slot, factor * played->reward, 1};
            DOUBLE2_AT(own->errors[played->state]) += (Double2){played->reward, 1};
        }
        sampled_softmax_add_draws(&run->actor.sampled, draws, count);
    }
}

/* A value becomes the mean of its targets A + V, among which the old value counts as a few. */
static void fit_critic(const DynpgRun *run, const ActorCritic *own)
{
    const double old_weight = 4;
    const SampledSoftmax *sampled = &run->actor.sampled;
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        Errors *errors = own->errors + sampled->touched[i];
        own->values[sampled->touched[i]] += errors->sum / (errors->count + old_weight);
        *errors = (Errors){0};
    }
}

/* Plays on, and takes the first step once the batch is full. */
static bool play(DynpgRun *run, ActorCritic *own)
{
    Position *at = run->at;
    uint64_t streams = run->config->streams,
             times = fewer(at->batch - at->draws, PLAYED_AT_ONCE + streams - 1) / streams;
    streams_play(own->streams, run, times, own->batch + at->draws);
    at->draws += times * streams;
    at->drawn_interactions += times * streams;
    run->work += 8 * times * streams;
    if (at->draws < at->batch)
        return true;
    estimate_advantages(run, own);
    hand_over(run, own);
    fit_critic(run, own);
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
           budget = budget_of(config, mdp, 1000 * length, MOST_INTERACTIONS / 3.0);
    if (schedule->kind == DYNPG_AUTO && !schedule->interactions)
        schedule->interactions = (uint64_t)budget;
    /* The critic stands for what is cut off, and each new start visits another part of μ. */
    if (!config->rollout)
        config->rollout = count_from(smaller(length - 1e-6, 20));
    if (!config->streams)
        for (config->streams = USUAL_STREAMS; config->batch % config->streams;)
            config->streams--;
    double wanted = is_planned(config) ? (double)planned_batch(config) : 2048;
    if (!config->batch)
        config->batch = config->streams * count_from(smaller(wanted, 1 << 22) / (double)config->streams);
    return (DynpgStop){.interactions = is_planned(config) ? schedule->interactions : (uint64_t)budget};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double interactions = stretch.steps * stretch.batch / (double)ascents_per_batch(config);
    double passes = config->update == DYNPG_CLIP ? (double)config->passes : 0;
    return (Cost){stretch.steps, interactions,
                  interactions * (draw_nanoseconds(config, mdp) / 2 + 2 * passes) +
                      stretch.steps * step_nanoseconds(config, mdp)};
}

static void prepare(DynpgStudy *study) { simulator_add_landings(&study->simulator, &study->arena); }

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
        .prepare = prepare,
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
