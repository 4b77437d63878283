/* Algorithm 1 with sampled gradients, as the auto schedule runs it. The actions of a state race, as in best-arm
 * identification: a step plays one episode for each action that could still be the best, and most steps go to the
 * states that have several such actions. */
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/policies/evidence.h"
#include "engine/sampling/action_returns.h"
#include "engine/sampling/frozen.h"
#include "engine/updates/schedule.h"

/* This share of the interactions goes to sweeps through all states and actions, since an action that has lost its
 * race may win once the horizon is longer. */
static const double sweeping_share = 0.25;

/* After so many sweeps in an epoch without an open race, a larger budget is better spent on later epochs. */
enum { AMPLE_SWEEPS = 256 };

/* Forecasts assume that paired episodes reach the same state after this many steps. */
enum { TYPICAL_MEETING_TIME = 20 };
enum { INTERACTION_NANOSECONDS = 6 };

/* A heat is chosen before any of its results is known, and what the epoch leaves of the last one is lost. */
enum { FEWEST_HEATS = 8 };

typedef struct {
    uint64_t swept_interactions, epoch_ends_at, swept_in_epoch;
    uint64_t heat_interactions; /* the most that one should have in this epoch */
    uint64_t race_interactions; /* the mean in the last heat */
    uint32_t next_swept;        /* among the trained states */
    uint32_t first, contested;  /* the start and length of the ring buffer */
    uint32_t races, stepped;    /* the heat's, and those of them that θ has learnt from */
    bool sweeps;
} Turns;

typedef struct {
    Evidence theta;
    Heat heat;
    uint32_t *trained, trained_count; /* the states of μ that have a choice */
    Turns *turns;
    uint32_t *ring; /* [states]: a queue of the states whose race is undecided */
    bool *is_in_ring;
    uint32_t *pairs; /* a workspace */
} Racing;

static void list_trained_states(Racing *racing, const DynpgRun *run)
{
    for (uint32_t fewest_actions = 2; !racing->trained_count; fewest_actions--)
        for (uint32_t s = 0; s < run->mdp->state_count; s++)
            if (run->study->start[s] > 0 && run->mdp->action_count[s] >= fewest_actions)
                racing->trained[racing->trained_count++] = s;
}

static void allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    size_t states = run->mdp->state_count;
    Racing *racing = run->own = arena_struct(arena, sizeof *racing);
    if (!racing)
        return;
    evidence_allocate(&racing->theta, run->mdp, arena);
    heat_allocate(&racing->heat, run);
    racing->trained = arena_scratch(arena, states, sizeof(uint32_t));
    racing->turns = arena_state(arena, 1, sizeof(Turns));
    racing->ring = arena_state(arena, states, sizeof(uint32_t));
    racing->is_in_ring = arena_state(arena, states, sizeof(bool));
    racing->pairs = arena_scratch(arena, (size_t)run->mdp->most_actions + 1, sizeof(uint32_t));
    if (!arena->failed)
        list_trained_states(racing, run);
}

static void queue_if_contested(Racing *racing, uint32_t state)
{
    Turns *turns = racing->turns;
    if (racing->is_in_ring[state] || evidence_contenders(&racing->theta, state, false, racing->pairs) < 2)
        return;
    racing->is_in_ring[state] = true;
    racing->ring[(turns->first + turns->contested++) % racing->trained_count] = state;
}

static uint32_t take_contested(Racing *racing)
{
    Turns *turns = racing->turns;
    uint32_t state = racing->ring[turns->first];
    turns->first = turns->first + 1 < racing->trained_count ? turns->first + 1 : 0;
    turns->contested--;
    racing->is_in_ring[state] = false;
    return state;
}

/* A heat sweeps on, or takes the contested states in turn. Where those are few, each races several times. */
static void choose_races(Racing *racing, const DynpgRun *run)
{
    Turns *turns = racing->turns;
    Heat *heat = &racing->heat;
    turns->sweeps =
        !turns->contested || (double)turns->swept_interactions <= sweeping_share * (double)run->at->interactions;
    turns->races = turns->stepped = 0;
    uint64_t wanted = turns->race_interactions ? turns->heat_interactions / turns->race_interactions : 0;
    for (uint32_t episodes = 0, repeated = 0; episodes < FULL_HEAT && turns->races <= wanted;) {
        if (!turns->sweeps && !turns->contested && !turns->races)
            return;
        uint32_t state = turns->sweeps ? racing->trained[(turns->next_swept + turns->races) % racing->trained_count]
                         : turns->contested ? take_contested(racing)
                                            : heat->races[repeated++].state;
        uint32_t count = evidence_contenders(&racing->theta, state, turns->sweeps, heat->pairs + episodes);
        /* A sweep may have decided the race meanwhile. */
        if (count < 2 && !turns->sweeps)
            continue;
        heat->races[turns->races++] = (Race){state, episodes, count};
        episodes += count;
    }
}

static void play_heat(Racing *racing, DynpgRun *run)
{
    Turns *turns = racing->turns;
    do
        choose_races(racing, run);
    while (!turns->races);
    heat_play(&racing->heat, run, turns->races);
    uint64_t interactions = 0;
    for (uint32_t i = 0; i < turns->races; i++)
        interactions += racing->heat.races[i].interactions;
    turns->race_interactions = interactions / turns->races;
    run->work += INTERACTION_NANOSECONDS * interactions;
}

/* PSDP races alike, but its policy changes only once, when the epoch ends. That is its one step. */
static bool is_greedy(const DynpgConfig *config) { return config->update == DYNPG_GREEDY; }

static void take_step(Racing *racing, DynpgRun *run)
{
    Turns *turns = racing->turns;
    const Heat *heat = &racing->heat;
    if (turns->stepped == turns->races)
        play_heat(racing, run);
    Race race = heat->races[turns->stepped++];
    evidence_step(&racing->theta, race.state, heat->pairs + race.first, heat->walk.returns + race.first,
                  race.count);
    queue_if_contested(racing, race.state);
    if (turns->sweeps) {
        turns->next_swept = turns->next_swept + 1 < racing->trained_count ? turns->next_swept + 1 : 0;
        turns->swept_interactions += race.interactions;
        turns->swept_in_epoch++;
    }
    run->at->interactions += race.interactions;
    run->at->steps += !is_greedy(run->config);
    run->work += 30 + 4 * (uint64_t)run->mdp->action_count[race.state];
}

/* The last epoch's episodes are of no use now. The states that waited for them keep their turn. */
static void abandon_heat(Racing *racing)
{
    Turns *turns = racing->turns;
    for (; turns->races > turns->stepped; turns->races--) {
        uint32_t state = racing->heat.races[turns->races - 1].state;
        if (turns->sweeps || racing->is_in_ring[state])
            continue;
        turns->first = (turns->first ? turns->first : racing->trained_count) - 1;
        turns->contested++;
        racing->ring[turns->first] = state;
        racing->is_in_ring[state] = true;
    }
}

static void begin_epoch(Racing *racing, DynpgRun *run)
{
    Position *at = run->at;
    abandon_heat(racing);
    if (run->config->carry_over && at->epochs)
        evidence_carry_over(&racing->theta, at->epochs);
    else
        evidence_clear(&racing->theta);
    for (uint32_t i = 0; i < racing->trained_count; i++)
        queue_if_contested(racing, racing->trained[i]);
    Turns *turns = racing->turns;
    turns->epoch_ends_at =
        count_from(larger(interactions_until(run->config, (double)at->epochs + 1), (double)at->interactions + 1));
    turns->heat_interactions = (turns->epoch_ends_at - at->interactions) / FEWEST_HEATS;
    turns->swept_in_epoch = 0;
    at->in_epoch = true;
    at->in_update = is_greedy(run->config);
    run->work += 100 + 60 * (uint64_t)run->mdp->pair_count;
}

static bool is_trained(const Racing *racing, const DynpgRun *run)
{
    const Turns *turns = racing->turns;
    bool may_end_early = run->config->carry_over && run->at->epochs + 1 < run->config->schedule.epochs;
    return run->at->interactions >= turns->epoch_ends_at ||
           (may_end_early && !turns->contested && (turns->sweeps || turns->stepped == turns->races) &&
            turns->swept_in_epoch >= (uint64_t)AMPLE_SWEEPS * racing->trained_count);
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Racing *racing = run->own;

    /* Initialise θ₀. In place of η_h and N_h, the epoch gets its share of the interactions. */
    if (!run->at->in_epoch)
        begin_epoch(racing, run);

    /* Obtain G from episodes of one state's actions, and update θ there: θ ← θ + η·(Â − τ·θ), see evidence.h. */
    do
        take_step(racing, run);
    while (!is_trained(racing, run) && may_go_on(run, allowance));
    if (!is_trained(racing, run))
        return DYNPG_OK;

    /* Set π_h ← π_θ and h ← h + 1, and attach π_h at the beginning of Λ. */
    if (run->config->carry_over && run->at->epochs)
        evidence_weigh(&racing->theta);
    run->at->steps += is_greedy(run->config);
    run->at->in_update = false;
    DynpgStatus status = epoch_end(run);
    return status == DYNPG_OK ? frozen_append(run, NULL) : status;
}

static void policy(DynpgRun *run, double *probabilities)
{
    evidence_policy(&((Racing *)run->own)->theta, is_greedy(run->config), probabilities);
}

/* The default budget allows some hundred episodes per pair, each as long as the horizon. A deterministic MDP would
 * need only a few, but the budget must still cover all epochs. */
static double racing_budget(const DynpgConfig *config, const DynpgMdp *mdp)
{
    double length = config->horizon ? (double)config->horizon : 1 / dynpg_discount_gap(config);
    double by_pair = (is_random(mdp) ? 1000 : 200) * length * (config->carry_over ? 1 : length);
    return budget_of(config, mdp, by_pair, MOST_INTERACTIONS);
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    /* After 3/(1−γ) epochs, γ^H is about 5%. Λ takes one word for each pair and epoch. */
    const double horizons = 3, most_frozen_words = 1 << 25;
    DynpgSchedule *schedule = &config->schedule;
    if (!schedule->interactions)
        schedule->interactions = count_from(racing_budget(config, mdp));
    /* Playing every pair once in each of H epochs takes up to H²/2 interactions a pair, and far fewer as episodes
     * meet. */
    double affordable =
        smaller(sqrt((config->carry_over ? 3 : 0.01) * (double)schedule->interactions / mdp->pair_count),
                larger(most_frozen_words / mdp->pair_count, 20));
    if (!schedule->epochs && !config->horizon)
        schedule->epochs = config->stop.epochs
                               ? config->stop.epochs
                               : count_from(smaller(horizons / dynpg_discount_gap(config) - 1e-6, affordable));
    return config->horizon ? (DynpgStop){.epochs = config->horizon}
                           : (DynpgStop){.interactions = schedule->interactions};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double interactions = interactions_until(config, stretch.epoch + 1) - interactions_until(config, stretch.epoch);
    double races = interactions / (2 * smaller(stretch.epoch + 1, TYPICAL_MEETING_TIME));
    return (Cost){is_greedy(config) ? 1 : races, interactions,
                  60.0 * mdp->pair_count + INTERACTION_NANOSECONDS * interactions + 40 * races};
}

const Method racing_dynpg_method = {
    .numerics = 2,
    .actor = &(const ActorKind){.policy = policy},
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train = train,
    .prepare = heat_prepare,
    .frozen_bytes = frozen_policy_bytes,
};
