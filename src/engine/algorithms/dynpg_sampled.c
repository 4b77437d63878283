/* Algorithm 1 with gradients from episodes, as Appendix B has it. Comments quote its lines. */
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/sampling/dynpg_episodes.h"
#include "engine/updates/schedule.h"

enum { FEWEST_EPOCHS = 4 };

typedef struct {
    DynpgEpisodes *episodes;
    double *workspace; /* for frozen_append */
} DynpgState;

/* Set h ← 0 and Λ ← []. */
static void allocate(DynpgRun *run)
{
    DynpgState *dynpg = run->own = arena_struct(&run->arena, sizeof *dynpg);
    if (!dynpg)
        return;
    dynpg->episodes = arena_state(&run->arena, 1, sizeof(DynpgEpisodes));
    dynpg->workspace = arena_scratch(&run->arena, frozen_policy_bytes(run->config, run->mdp), 1);
}

/* One pass of "while convergence criterion not met", or as much of it as the allowance permits. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    DynpgState *dynpg = run->own;
    DynpgEpisodes *episodes = dynpg->episodes;

    /* Initialise θ₀. Design η_h and N_h. */
    if (!run->at->in_epoch && epoch_begin_sampled(run) != DYNPG_OK)
        return DYNPG_DIVERGED;

    /* For n = 0, …, N_h − 1: */
    do {
        if (run->at->in_update) {
            if (!sampled_actor_step(run))
                return DYNPG_DIVERGED;
            continue;
        }
        /* Obtain G. An episode starts in s₀ ~ μ, takes a₀ ~ π_θ, and then follows Λ for h steps. */
        const Episode *episode = dynpg_episodes_next(episodes, run);
        if (!episode)
            return DYNPG_DIVERGED;
        /* G = the batch's mean of (Σ_t γ^t·r_t)·∇log π_θ(a₀|s₀): equations (9) and (10). */
        sampled_softmax_add_gradient(&run->actor.sampled, episode->state, episode->action, episode->episode_return,
                                     1);
        /* Once the batch is full, update θ ← θ + η_h·G. */
        if (!count_draws(run, 1, episode->length))
            return DYNPG_DIVERGED;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    if (!settle_steps(run))
        return DYNPG_DIVERGED;
    if (!epoch_is_over(run))
        return DYNPG_OK;

    /* Set π_h ← π_θ, and h ← h + 1. */
    DynpgStatus status = epoch_end(run);
    /* Attach π_h at the beginning of Λ. */
    return status == DYNPG_OK ? frozen_append(run, dynpg->workspace) : status;
}

/* An episode of epoch h has up to h + 1 interactions, and the last epoch has about H/2 times as many episodes as
 * the others. So H epochs of n episodes cost about H²·n interactions. */
static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    double budget = budget_of(config, mdp, 3000 * depth_of(config) * depth_of(config), MOST_INTERACTIONS);
    double epochs = wanted_epochs(config), fewest = 64 + 2.0 * mdp->pair_count;
    if (config->schedule.kind == DYNPG_AUTO) {
        /* Steps are counted in batches here, and each batch makes this many at least. */
        double ascents = config->update == DYNPG_CLIP ? (double)config->passes : 1;
        uint64_t batches = config->update == DYNPG_GREEDY ? 1
                           : config->schedule.steps       ? count_from((double)config->schedule.steps / ascents)
                                                          : 0;
        double steps = (double)(batches ? batches : batches_per_epoch(config));
        /* Late epochs with thin batches would follow noise, so where the budget is short there are fewer. */
        double affordable = floor(sqrt(budget / (steps * (config->batch ? (double)config->batch : fewest))));
        if (!config->horizon && !config->stop.epochs)
            epochs = smaller(epochs, larger(affordable, FEWEST_EPOCHS));
        if (!config->schedule.epochs && !config->horizon)
            config->schedule.epochs = (uint64_t)epochs;
        epochs = config->horizon ? epochs : (double)config->schedule.epochs;
        double episodes =
            budget / (epochs * (epochs - 1) / 2 + epochs * (config->horizon ? 1 : final_batch_factor(epochs)));
        if (!batches)
            batches = count_from(config->batch ? episodes / (double)config->batch : smaller(steps, sqrt(episodes)));
        if (!config->batch)
            config->batch =
                count_from(floor(larger(episodes / (double)batches, config->stop.interactions ? 1 : fewest)));
        if (!config->schedule.steps)
            config->schedule.steps = batches * ascents_per_batch(config);
    }
    if (!config->batch)
        config->batch = update_needs_batches(config) ? least_useful_batch(mdp) : 1;
    bool has_budget = config->schedule.kind != DYNPG_AUTO && !config->horizon;
    return (DynpgStop){.epochs = (uint64_t)epochs, .interactions = has_budget ? (uint64_t)budget : 0};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    return epoch_cost(config, mdp, stretch,
                      ceil(stretch.steps / (double)ascents_of(config, stretch.batch)) * stretch.batch *
                          (stretch.epoch + 1));
}

const Method sampled_dynpg_method = {
    .numerics = 1,
    .actor = &sampled_actor,
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train = train,
    .frozen_bytes = frozen_policy_bytes,
};
