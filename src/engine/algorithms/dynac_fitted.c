/* Algorithm 2 with a critic, linear or neural, that learns from a set number of draws. No part of an epoch goes
 * through all states. Comments in train quote the algorithm's lines. */
#include "engine/algorithms/bandit_batch.h"
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/critics/drawn_targets.h"
#include "engine/critics/regressor.h"
#include "engine/policies/sampled_actor.h"
#include "engine/updates/schedule.h"

typedef struct {
    const QFunctionKind *kind;
    void *critic;
    DrawnTargets *targets;
    uint64_t *fitted_steps;
    BanditBatch batch;
    StateSet states;
    double *q; /* [pairs], of some states */
} FittedDynac;

static void allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    FittedDynac *dynac = run->own = arena_struct(arena, sizeof *dynac);
    if (!dynac)
        return;
    dynac->kind = q_function_kind(run->config);
    dynac->critic =
        dynac->kind->allocate(run, fewer(run->config->critic.draws + run->mdp->most_actions, run->mdp->pair_count));
    dynac->q = arena_scratch(arena, run->mdp->pair_count, sizeof(double));
    dynac->targets = drawn_targets_allocate(run, dynac->kind, dynac->critic, dynac->q);
    dynac->fitted_steps = arena_state(arena, 1, sizeof(uint64_t));
    dynac->batch = bandit_batch_allocate(run);
    dynac->states = state_set_allocate(run->mdp, run->config->batch, arena);
}

/* Goes on until the critic is fitted, and so the epoch can begin, or until the work is spent. */
static DynpgStatus fit_critic(FittedDynac *dynac, DynpgRun *run, Allowance allowance, bool *is_fitted)
{
    do {
        if (drawn_targets_count(dynac->targets) < run->config->critic.draws) {
            drawn_targets_add(dynac->targets, run);
            continue;
        }
        Targets targets = drawn_targets(dynac->targets);
        if (!dynac->kind->fit(dynac->critic, &targets, *dynac->fitted_steps))
            return DYNPG_DIVERGED;
        *is_fitted = ++*dynac->fitted_steps == run->config->critic.steps;
    } while (!*is_fitted && run->work < allowance.work);
    if (*is_fitted) {
        run->at->interactions += drawn_targets_count(dynac->targets);
        drawn_targets_clear(dynac->targets);
        *dynac->fitted_steps = 0;
    }
    return DYNPG_OK;
}

static bool step_on_critic(FittedDynac *dynac, DynpgRun *run)
{
    const BanditBatch *batch = &dynac->batch;
    bandit_batch_draw(batch, run);
    dynac->states.count = 0;
    for (size_t i = 0; i < run->config->batch; i++)
        state_set_add(&dynac->states, batch->states[i]);
    dynac->kind->forward(dynac->critic, states_in(&dynac->states), dynac->q);
    for (size_t i = 0; i < run->config->batch; i++) {
        PairRange all = pairs_of(run->mdp, batch->states[i]), pairs = bandit_batch_pairs(batch, run->mdp, i);
        double baseline = run->config->baseline ? mean_of(dynac->q + all.first, all.count) : 0;
        for (uint32_t k = 0; k < pairs.count; k++)
            batch->values[i * batch->width + k] = dynac->q[pairs.first + k] - baseline;
    }
    return bandit_batch_step(batch, run);
}

/* One pass of "while convergence criterion not met", or as much of it as the allowance permits. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    FittedDynac *dynac = run->own;

    if (!run->at->in_epoch) {
        /* Train the critic: Q(s,a) ≈ r(s,a) + γ·E[Q_old(S,A)], S ~ p(·|s,a), A ~ π_{h−1}; at first, Q ≈ r. */
        bool is_fitted = false;
        DynpgStatus status = fit_critic(dynac, run, allowance, &is_fitted);
        if (!is_fitted)
            return status;
        /* Initialise θ₀. Choose α_h and N_h. */
        if (epoch_begin_sampled(run) != DYNPG_OK)
            return DYNPG_DIVERGED;
    }

    /* For n = 0, …, N_h − 1: update θ ← θ + α_h·∇log π_θ(A|S)·Q(S,A), for S ~ μ, and A ~ π_θ or its expectation. */
    do
        if (!(run->at->in_update ? sampled_actor_step(run) : step_on_critic(dynac, run)))
            return DYNPG_DIVERGED;
    while (!epoch_is_over(run) && may_go_on(run, allowance));

    /* Set π_h = π_θ, and h = h + 1. */
    return epoch_is_over(run) ? epoch_end(run) : DYNPG_OK;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    enum {
        USUAL_DRAWS = 16384,
        FEWEST_DRAWS = 1024,
        USUAL_BATCH = 256,
        MOST_CRITIC_STEPS = 160000,
        LEAST_BUDGET = 9000000
    };
    (void)mdp;
    DynpgSchedule *schedule = &config->schedule;
    double epochs = (double)planned_epochs(config, 6), budget = (double)config->stop.interactions;
    if (budget > 0 && !config->horizon && !config->stop.epochs && !schedule->epochs)
        epochs = config->critic.draws ? ceil(budget / (double)config->critic.draws)
                                      : smaller(epochs, larger(floor(budget / FEWEST_DRAWS), smaller(budget, 10)));
    if (!config->critic.draws)
        config->critic.draws =
            count_from(budget > 0 ? budget / epochs : larger(LEAST_BUDGET / epochs, USUAL_DRAWS));
    if (!config->critic.steps)
        config->critic.steps =
            config->network.layers ? count_from(larger(smaller(MOST_CRITIC_STEPS / epochs, 128), 32)) : 1;
    if (!config->batch)
        config->batch = (uint64_t)USUAL_BATCH;
    if (!schedule->steps)
        schedule->steps = planned_steps(config, epochs);
    if (plans_epochs(config) && !schedule->epochs && !config->horizon)
        schedule->epochs = (uint64_t)epochs;
    return (DynpgStop){.epochs = (uint64_t)epochs};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double draws = (double)config->critic.draws, states = mdp->state_count;
    double pass = config->network.layers ? network_pass_nanoseconds(config, mdp) : draw_nanoseconds(config, mdp);
    double fit = config->network.layers
                     ? (double)config->critic.steps * network_step_nanoseconds(config, mdp, CRITIC_MINIBATCH)
                     : 20 * pass * smaller(draws, states);
    double batch = smaller(stretch.batch, states);
    double step = config->network.layers ? network_step_nanoseconds(config, mdp, batch) : 20 * pass * batch;
    return (Cost){stretch.steps, draws,
                  draws * (40 + 2 * pass * smaller(states / 1000, 1)) + fit +
                      stretch.steps * (step + batch * pass)};
}

const Method fitted_dynac_method = {
    .numerics = 2,
    .actor = &sampled_actor,
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train = train,
    .draws_before_epochs = true,
};
