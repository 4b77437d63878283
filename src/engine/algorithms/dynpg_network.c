/* Algorithm 1 with a network, and gradients from episodes. Λ holds each epoch's weights. Comments in train quote
 * the algorithm's lines. */
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/policies/sampled_actor.h"
#include "engine/sampling/network_episodes.h"
#include "engine/updates/schedule.h"

enum { USUAL_BATCH = 128, TYPICAL_LENGTH = 60 };

typedef struct {
    BanditBatch batch;
    NetworkEpisodes *episodes;
} NetworkDynpg;

/* Set h ← 0 and Λ ← []. */
static void allocate(DynpgRun *run)
{
    NetworkDynpg *dynpg = run->own = arena_struct(&run->arena, sizeof *dynpg);
    if (!dynpg)
        return;
    dynpg->batch = bandit_batch_allocate(run);
    dynpg->episodes = network_episodes_allocate(run, &dynpg->batch);
}

/* Without a number of steps, an epoch lasts until it has spent its share of the interactions. */
static bool is_over(const DynpgRun *run)
{
    const Position *at = run->at;
    return epoch_is_over(run) ||
           (run->config->schedule.interactions && !at->in_update &&
            (double)at->interactions >= interactions_until(run->config, (double)at->epochs + 1));
}

/* One pass of "while convergence criterion not met", or as much of it as the allowance permits. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    NetworkDynpg *dynpg = run->own;

    /* Initialise θ₀. Design η_h and N_h. */
    if (!run->at->in_epoch && epoch_begin_sampled(run) != DYNPG_OK)
        return DYNPG_DIVERGED;

    /* For n = 0, …, N_h − 1: */
    do {
        /* Obtain G. Episodes start in s₀ ~ μ, take a₀ ~ π_θ or each action, and then follow Λ for h steps. */
        if (!run->at->in_update && !network_episodes_are_under_way(dynpg->episodes)) {
            bandit_batch_draw(&dynpg->batch, run);
            network_episodes_begin(dynpg->episodes, run);
        }
        while (network_episodes_are_under_way(dynpg->episodes)) {
            network_episodes_advance(dynpg->episodes, run);
            if (run->work >= allowance.work && network_episodes_are_under_way(dynpg->episodes))
                return DYNPG_OK;
        }
        /* G = the batch's mean of (Σ_t γ^t·r_t)·∇log π_θ(a₀|s₀). Update θ ← θ + η_h·G. */
        if (!(run->at->in_update ? sampled_actor_step(run) : bandit_batch_step(&dynpg->batch, run)))
            return DYNPG_DIVERGED;
    } while (!is_over(run) && may_go_on(run, allowance));
    if (!is_over(run))
        return DYNPG_OK;

    /* Set π_h ← π_θ, and h ← h + 1. */
    DynpgStatus status = epoch_end(run);
    /* Attach π_h at the beginning of Λ. */
    return status == DYNPG_OK ? frozen_network_append(run) : status;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    DynpgSchedule *schedule = &config->schedule;
    double length = config->horizon ? (double)config->horizon : 1 / dynpg_discount_gap(config);
    double budget = config->stop.interactions ? (double)config->stop.interactions
                                              : floor(smaller(larger(2e4 * length * length, 3e7), 2e8) + 0.5);
    double width = (double)draws_per_start(config, mdp);
    /* A short budget is better spent on many small steps. */
    if (!config->batch)
        config->batch = count_from(larger(smaller(sqrt(budget / length) / 4 / width, 2 * USUAL_BATCH / width), 16));
    double epochs = (double)planned_epochs(config, 2);
    if (schedule->kind != DYNPG_AUTO)
        return (DynpgStop){.epochs = (uint64_t)epochs};
    /* H epochs of one step each take up to H²/2 interactions for each episode of a batch. */
    if (!schedule->epochs && !config->horizon)
        schedule->epochs = config->stop.epochs || schedule->steps
                               ? (uint64_t)epochs
                               : count_from(smaller(epochs, sqrt(budget / (width * (double)config->batch) / 2)));
    if (!schedule->steps && !schedule->interactions)
        schedule->interactions = (uint64_t)budget;
    if (config->horizon || schedule->steps)
        return (DynpgStop){.epochs = config->horizon ? config->horizon : schedule->epochs};
    return (DynpgStop){.interactions = schedule->interactions};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double episodes = stretch.batch * (double)draws_per_start(config, mdp),
           ascents = (double)ascents_per_batch(config);
    double steps = stretch.steps, interactions = ceil(steps / ascents) * episodes * (stretch.epoch + 1);
    if (config->schedule.interactions) {
        interactions = interactions_until(config, stretch.epoch + 1) - interactions_until(config, stretch.epoch);
        steps = ascents * ceil(interactions / (episodes * smaller(stretch.epoch + 1, TYPICAL_LENGTH)));
    }
    double shared = smaller(mdp->state_count / episodes, 1);
    return (Cost){steps, interactions,
                  interactions * (30 + shared * network_pass_nanoseconds(config, mdp)) +
                      steps * network_step_nanoseconds(config, mdp, stretch.batch)};
}

const Method network_dynpg_method = {
    .numerics = 2,
    .actor = &sampled_actor,
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train = train,
    .frozen_bytes = frozen_network_bytes,
};
