#include "engine/algorithms/bandit_batch.h"

#include "engine/policies/sampled_actor.h"
#include "engine/updates/schedule.h"
#include "engine/updates/step_size.h"

BanditBatch bandit_batch_allocate(DynpgRun *run)
{
    size_t count = run->config->batch;
    BanditBatch batch = {draws_per_start(run->config, run->mdp), arena_state(&run->arena, count, sizeof(uint32_t))};
    if (!dynpg_values_all_actions(run->config))
        batch.actions = arena_state(&run->arena, count, sizeof(uint32_t));
    batch.values = arena_state(&run->arena, count, batch.width * sizeof(double));
    return batch;
}

void bandit_batch_draw(const BanditBatch *batch, DynpgRun *run)
{
    size_t count = run->config->batch;
    for (size_t i = 0; i < count; i++)
        batch->states[i] = simulator_start(&run->study->simulator, random_word(run->random));
    if (batch->actions)
        sampled_softmax_update(&run->actor.sampled, batch->states, count);
    for (size_t i = 0; batch->actions && i < count; i++)
        batch->actions[i] = sampled_softmax_draw(&run->actor.sampled, batch->states[i], random_word(run->random));
    run->work += 10 * count;
}

/* −log π(a|s) less its mean under π, from the logits, which stay finite where π is 0. */
static void add_surprises(const SampledSoftmax *sampled, uint32_t state, PairRange pairs, double weight,
                          double *values)
{
    uint32_t first = sampled->softmaxes.first_slot[state];
    const double *theta = sampled->softmaxes.theta + first;
    double mean = 0;
    for (uint32_t a = 0; a < sampled->mdp->action_count[state]; a++)
        mean += sampled_softmax_probability(sampled, state, first + a) * theta[a];
    for (uint32_t k = 0, a = pairs.first - sampled->mdp->first_pair[state]; k < pairs.count; k++, a++)
        values[k] += weight * (mean - theta[a]);
}

/* Each action counts as much as π_θ would draw it. */
static void add_expected_draws(SampledSoftmax *sampled, uint32_t state, const double *values)
{
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double mean = 0;
    for (uint32_t a = 0; a < actions; a++)
        mean += sampled_softmax_probability(sampled, state, first + a) * (values[a] - values[0]);
    for (uint32_t a = 0; a < actions; a++)
        sampled_softmax_add_gradient(sampled, state, a, values[a] - values[0] - mean,
                                     sampled_softmax_probability(sampled, state, first + a));
}

/* The root mean square of the differences from which the step learns. */
static double spread_of(const BanditBatch *batch, const DynpgRun *run)
{
    size_t count = run->config->batch;
    if (batch->actions)
        return sqrt(variance_of(batch->values, count));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += variance_of(batch->values + i * batch->width, run->mdp->action_count[batch->states[i]]);
    return sqrt(sum / (double)count);
}

bool bandit_batch_step(const BanditBatch *batch, DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    SampledSoftmax *sampled = &run->actor.sampled;
    size_t count = config->batch;
    sampled_softmax_update(sampled, batch->states, count);
    if (sampled->barrier)
        *sampled->barrier = barrier_beside(run, spread_of(batch, run));
    /* A state is seldom drawn twice, so the baseline is the batch's. */
    double baseline = batch->actions && config->baseline && count > 1 ? mean_of(batch->values, count) : 0;
    for (size_t i = 0; i < count; i++) {
        double *values = batch->values + i * batch->width;
        if (config->entropy > 0)
            add_surprises(sampled, batch->states[i], bandit_batch_pairs(batch, run->mdp, i), config->entropy,
                          values);
        if (batch->actions)
            sampled_softmax_add_gradient(sampled, batch->states[i], batch->actions[i], *values - baseline, 1);
        else
            add_expected_draws(sampled, batch->states[i], values);
    }
    run->work += 20 * count * batch->width;
    run->at->draws = count;
    return sampled_actor_step(run);
}
