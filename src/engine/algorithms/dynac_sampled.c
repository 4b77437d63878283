/* Algorithm 2 with a critic that is fitted to sampled transitions. The actor's gradient is sampled too, as in the
 * paper, or is its exact expectation under that critic. Comments in train quote the algorithm's lines. */
#include "engine/algorithms/critic.h"
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/policies/exact_actor.h"
#include "engine/policies/sampled_actor.h"
#include "engine/sampling/starts.h"
#include "engine/updates/schedule.h"

enum { TARGETS_AT_ONCE = RANDOM_WORDS / 8 };
enum { CRITIC_SAMPLES = 2000, FEWEST_CRITIC_SAMPLES = 100 }; /* by default */

static inline double target_of(const DynpgRun *run, const double *values, uint32_t transition)
{
    return run->mdp->reward[transition] + run->config->gamma * values[run->mdp->next[transition]];
}

static void draw_targets(DynpgRun *run, const double *values, Fitting *fitting)
{
    const DynpgMdp *mdp = run->mdp;
    size_t count = fewer(run->config->critic_samples - fitting->draws, TARGETS_AT_ONCE);
    const uint64_t *words = random_take(run->random, count);
    uint32_t first = mdp->first_transition[fitting->pair],
             outcomes = mdp->first_transition[fitting->pair + 1] - first;
    const Alias *table = run->study->simulator.outcomes + first;
    double sum = 0, variance = 0, targets[TARGETS_AT_ONCE];
    /* Where there are fewer outcomes than draws, each one's target is worked out once. */
    bool is_tabled = outcomes <= count;
    for (uint32_t i = 0; is_tabled && i < outcomes; i++)
        targets[i] = target_of(run, values, first + i);
    uint32_t drawn[TARGETS_AT_ONCE];
    kernels->draw(table, outcomes, words, count, drawn);
    for (size_t i = 0; is_tabled && i < count; i++)
        sum += targets[drawn[i]];
    for (size_t i = 0; !is_tabled && i < count; i++)
        sum += target_of(run, values, first + drawn[i]);
    for (size_t i = 0; mdp->reward_std && i < count; i++)
        variance += mdp->reward_std[first + drawn[i]] * mdp->reward_std[first + drawn[i]];
    *fitting = (Fitting){fitting->pair, fitting->draws + count, fitting->sum + sum, fitting->variance + variance};
    run->work += 5 + 2 * count;
}

/* Q(s,a) ← the mean of r + γ·V(s′) over fresh draws. False if the work ran out first. */
static bool fit_by_draws(DynpgRun *run, Critic *critic, Allowance allowance)
{
    Fitting *fitting = critic->fitting;
    uint64_t samples = run->config->critic_samples;
    do {
        draw_targets(run, critic->tables.values, fitting);
        if (fitting->draws < samples)
            continue;
        double noise = simulator_noise(&run->study->simulator, run->random, fitting->variance);
        critic->tables.q[fitting->pair] = (fitting->sum + noise) / (double)samples;
        *fitting = (Fitting){.pair = fitting->pair + 1};
        if (fitting->pair == run->mdp->pair_count) {
            fitting->pair = 0;
            run->at->interactions += samples * run->mdp->pair_count;
            return true;
        }
    } while (run->work < allowance.work);
    return false;
}

/* Sample A ~ π_θ(·|S), and add ∇log π_θ(A|S)·Q(S,A) to G, for the draws of a wave. */
ALWAYS_INLINE void add_draws(DynpgRun *run, const double *q, const Starts *starts, const Waves *waves,
                             SumCase known)
{
    SampledSoftmax *sampled = &run->actor.sampled;
    const uint32_t *first_pair = run->mdp->first_pair;
    const double entropy = run->config->entropy;
    GradientSum sum = gradient_sum_open(sampled);
    for (size_t i = 0, count = waves->count; i < count; i++) {
        uint32_t state = starts->states[waves->steps[i]];
        uint32_t action = gradient_sum_draw(&sum, state, starts->words[waves->steps[i]], known);
        double bonus = entropy > 0 ? sampled_softmax_bonus(sampled, state, action) : 0;
        gradient_sum_add(&sum, state, action, q[first_pair[state] + action] + bonus, 1, known);
    }
    gradient_sum_close(&sum);
}

/* Sample S ~ μ and A ~ π_θ(·|S), set G = ∇log π_θ(A|S)·Q(S,A), and update θ ← θ + α_h·G. */
static DynpgStatus ascend_by_draws(DynpgRun *run, const double *q, Allowance allowance)
{
    const Position *at = run->at;
    do {
        uint64_t count =
            fewer(defers_steps(run) ? fewer(at->steps_left, allowance.steps - at->steps) : at->batch - at->draws,
                  MOST_STEPS_IN_WAVES);
        Starts starts;
        Waves waves;
        starts_draw(&starts, run, count);
        for (waves_begin(&waves, defers_steps(run) ? starts.states : NULL, count); waves.count;
             waves_next(&waves)) {
            BY_SUM_CASE(&run->actor.sampled, add_draws, run, q, &starts, &waves);
            if (!settle_steps(run))
                return DYNPG_DIVERGED;
        }
        if (!(at->in_update ? sampled_actor_step(run) : count_draws(run, count, 0)))
            return DYNPG_DIVERGED;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    return DYNPG_OK;
}

/* One pass of "while convergence criterion not met", or as much of it as the allowance permits. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Critic *critic = run->own;
    const double *q = critic->tables.q;
    bool actor_draws = run->config->actor == DYNPG_SAMPLED_ACTOR;
    DynpgStatus status = DYNPG_OK;

    if (!run->at->in_epoch) {
        /* Train the critic: Q(s,a) ≈ r(s,a) + γ·E[Q_old(S,A)], S ~ p(·|s,a), A ~ π_{h−1}; at first, Q ≈ r. */
        if (!fit_by_draws(run, critic, allowance))
            return DYNPG_OK;
        critic_fit(critic, run, allowance);
        /* Initialise θ₀. Choose α_h and N_h. */
        status = actor_draws ? epoch_begin_sampled(run) : epoch_begin_exact(run, q);
    }

    /* For n = 0, …, N_h − 1: update θ ← θ + α_h·∇log π_θ(A|S)·Q(S,A), or by its expectation. */
    if (status == DYNPG_OK)
        status = actor_draws ? ascend_by_draws(run, q, allowance) : epoch_ascend_exactly(run, q, allowance);
    if (status != DYNPG_OK || !epoch_is_over(run))
        return status;

    /* Set π_h = π_θ, and h = h + 1. The next critic's targets need Σ_a π_h(a|s)·Q(s,a). */
    status = epoch_end(run);
    value_tables_advance(&critic->tables, run);
    return status;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    double epochs = wanted_epochs(config), draws = epochs * mdp->pair_count;
    if (!config->critic_samples && config->stop.interactions)
        config->critic_samples = count_from((double)config->stop.interactions / draws);
    else if (!config->critic_samples && is_random(mdp))
        config->critic_samples =
            count_from(larger(FEWEST_CRITIC_SAMPLES, smaller(floor(MOST_INTERACTIONS / draws), CRITIC_SAMPLES)));
    else if (!config->critic_samples)
        config->critic_samples = 1;
    if (dynpg_steps_are_sampled(config) && !config->batch)
        config->batch =
            config->schedule.kind == DYNPG_AUTO || update_needs_batches(config) ? least_useful_batch(mdp) : 1;
    if (dynpg_steps_are_sampled(config) && !config->schedule.steps)
        config->schedule.steps = batches_per_epoch(config) * ascents_per_batch(config);
    return (DynpgStop){.epochs = (uint64_t)epochs};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    return epoch_cost(config, mdp, stretch, mdp->pair_count * (double)config->critic_samples);
}

const Method sampled_dynac_method = {
    .numerics = 1,
    .actor = &sampled_actor,
    .complete = complete,
    .cost = cost,
    .allocate = critic_allocate,
    .train = train,
    .draws_before_epochs = true,
};

const Method expected_dynac_method = {
    .numerics = 1,
    .actor = &exact_actor,
    .complete = complete,
    .cost = cost,
    .allocate = critic_allocate,
    .train = train,
    .draws_before_epochs = true,
};
