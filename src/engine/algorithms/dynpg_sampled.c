/* Algorithm 1 with gradients from episodes, as Appendix B has it. Comments quote its lines. */
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/sampling/dynpg_episodes.h"
#include "engine/sampling/frozen.h"
#include "engine/updates/schedule.h"

enum { FEWEST_EPOCHS = 4 };

/* Set h ← 0 and Λ ← []. The run's own is a workspace for frozen_append. */
static void allocate(DynpgRun *run)
{
    run->own = arena_scratch(&run->arena, frozen_policy_bytes(run->config, run->mdp), 1);
}

/* As many episodes as are sure to be needed before the batch is full, or else before training must return. */
static size_t episodes_wanted(const DynpgRun *run, Allowance allowance)
{
    const Position *at = run->at;
    uint64_t longest = at->epochs + 1;
    uint64_t count = fewer(MOST_STEPS_IN_WAVES, count_to_reach(run->work, allowance.work, 8 + 4 * longest));
    if (at->batch > 1 || !update_is_local(run->config))
        return fewer(count, at->batch - at->draws);
    count = fewer(count, count_to_reach(at->interactions, allowance.interactions, longest));
    return fewer(count, fewer(at->steps_left, allowance.steps - at->steps));
}

/* G = the batch's mean of (Σ_t γ^t·r_t)·∇log π_θ(a₀|s₀): equations (9) and (10). Returns the interactions. */
ALWAYS_INLINE uint64_t add_gradients(DynpgRun *run, const Episode *episodes, size_t count, SumCase known)
{
    uint64_t interactions = 0;
    GradientSum sum = gradient_sum_open(&run->actor.sampled);
    for (const Episode *episode = episodes; episode < episodes + count; episode++) {
        gradient_sum_add(&sum, episode->state, episode->action, episode->episode_return, 1, known);
        interactions += episode->length;
    }
    gradient_sum_close(&sum);
    return interactions;
}

/* Once a batch is full, update θ ← θ + η_h·G. False if the policy diverged. */
static bool learn_from(DynpgRun *run, const Episode *wave, size_t count)
{
    size_t together = run->at->batch > 1 || defers_steps(run) ? count : 1;
    for (const Episode *episodes = wave; episodes < wave + count; episodes += together)
        if (!count_draws(run, together, BY_SUM_CASE(&run->actor.sampled, add_gradients, run, episodes, together)))
            return false;
    return settle_steps(run);
}

/* One pass of "while convergence criterion not met", or as much of it as the allowance permits. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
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
        /* Obtain G, and update θ. An episode starts in s₀ ~ μ, takes a₀ ~ π_θ, and then follows Λ for h steps. */
        DynpgEpisodes episodes;
        dynpg_episodes_start(&episodes, run, episodes_wanted(run, allowance));
        for (size_t count; (count = dynpg_episodes_play(&episodes, run));)
            if (!learn_from(run, episodes.wave, count))
                return DYNPG_DIVERGED;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    if (!epoch_is_over(run))
        return DYNPG_OK;

    /* Set π_h ← π_θ, and h ← h + 1. */
    DynpgStatus status = epoch_end(run);
    /* Attach π_h at the beginning of Λ. */
    return status == DYNPG_OK ? frozen_append(run, run->own) : status;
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
    .numerics = 2,
    .actor = &sampled_actor,
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train = train,
    .prepare = dynpg_episodes_prepare,
    .frozen_bytes = frozen_policy_bytes,
};
