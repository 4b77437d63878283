/* The natural gradient, which for a table is the advantage itself, and for a function its least-squares fit. */
#include "engine/policies/function_ascent.h"
#include "engine/policies/sampled_actor.h"
#include "engine/policies/table_ascent.h"
#include "engine/updates/step_size.h"

/* Of what a planned run knows about a state, with each batch. */
static const double forgetting = 0.05;

static void direction(DynpgRun *run, const Objective *objective, const double *policy, double *advantages)
{
    advantages_of(run->mdp, policy, objective->q, advantages);
}

/* θ(s,a) += η·G/π(a|s), whose expectation is η·Q(s,a). */
static void apply_draws(SampledSoftmax *sampled, const Draw *draws, size_t count)
{
    for (const Draw *draw = draws; draw < draws + count; draw++)
        sampled->softmaxes.theta[draw->slot] +=
            sampled->counters->rate * draw->term / sampled_softmax_probability(sampled, draw->state, draw->slot);
}

static void divide_by_policy(SampledSoftmax *sampled, uint32_t state)
{
    uint32_t first = sampled->softmaxes.first_slot[state];
    for (uint32_t slot = first; slot < first + sampled->mdp->action_count[state]; slot++)
        if (sampled->draws[slot] > 0)
            sampled->term[slot] /= sampled_softmax_probability(sampled, state, slot);
}

/* Returns hold −τ·log π, so a step beyond 1/τ would overshoot the soft optimum for ever. */
static double within_entropy(const DynpgConfig *config, double scale)
{
    return config->entropy > 0 ? smaller(scale, 1 / config->entropy) : scale;
}

static double clipped(double move) { return larger(-2, smaller(2, move)); }

/* The auto schedule's step without a plan: θ(s,a) += clip(c·(Ḡ_sa − Ḡ_s)/σ_s·√(n_s/|A_s|), ±2), where Ḡ is a mean
 * of returns, σ their standard deviation and n their count. This is c times the action's z-score, and so the same
 * at any scale of the rewards. */
static void weigh_evidence(SampledSoftmax *sampled, uint32_t state, double factor)
{
    const Returns *returns = sampled->returns + state;
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double mean = returns->sum / returns->count, variance = returns->squares / returns->count - mean * mean;
    /* So few returns give no reliable mean and variance, so the earlier steps' are included. */
    if (returns->count < 8) {
        Returns all = returns_merged(returns);
        mean = all.earlier_mean - returns->origin;
        variance = all.earlier_deviations / all.earlier_count;
    }
    double scale = variance > 0 ? factor * sqrt(returns->count / actions) / sqrt(variance) : 0;
    scale = within_entropy(sampled->config, scale);
    for (uint32_t slot = first; slot < first + actions; slot++)
        if (sampled->draws[slot] > 0)
            sampled->term[slot] = clipped(scale * (sampled->term[slot] / sampled->draws[slot] - mean));
}

/* The same in a planned run, whose draws are advantages. Within an episode, how often a state is met depends on its
 * returns, so dividing by a batch's own counts would bias its many small steps. They take n_s and σ_s from the
 * recent batches instead, and divide the plain gradient by π·n_s + damping, which is Fisher's information with some
 * damping. */
static void weigh_advantages(SampledSoftmax *sampled, uint32_t state, double factor, double batches)
{
    const double damping = 0.3;
    Returns *returns = sampled->returns + state;
    if (returns->count == 0) /* its draws came so late that their discounts are 0 */
        return;
    returns->earlier_count *= 1 - forgetting;
    returns->earlier_deviations *= 1 - forgetting;
    Returns all = returns_merged(returns);
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double count = all.earlier_count / batches,
           square = all.earlier_deviations / all.earlier_count + all.earlier_mean * all.earlier_mean;
    /* Where rewards are rare, a state's own spread is too small at first, and it would commit to a sure trifle. */
    square += 0.1 * sampled->counters->mean_square;
    double scale = within_entropy(sampled->config, square > 0 ? factor * sqrt(count / actions / square) : 0);
    for (uint32_t slot = first; slot < first + actions; slot++)
        sampled->term[slot] = clipped(scale * sampled->term[slot] /
                                      (sampled_softmax_probability(sampled, state, slot) * count + damping));
}

/* Of all the batch's advantages. */
static double mean_square(const SampledSoftmax *sampled)
{
    double squares = 0, count = 0;
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        const Returns *returns = sampled->returns + sampled->touched[i];
        squares += returns->squares + returns->origin * (2 * returns->sum + returns->origin * returns->count);
        count += returns->count;
    }
    return squares / count;
}

static bool step(DynpgRun *run)
{
    SampledSoftmax *sampled = &run->actor.sampled;
    if (run->config->schedule.kind != DYNPG_AUTO) {
        for (uint32_t i = 0; i < sampled->counters->touched_count; i++)
            divide_by_policy(sampled, sampled->touched[i]);
        sampled_actor_follow_terms(run, scheduled_step_size(run, 0), (double)run->at->draws);
        return false;
    }
    if (dynpg_generalises(run->config)) {
        /* A step of a set divergence, as the trust region's first try. */
        Ray ray = sampled_actor_gradient_ray(run);
        double size = ray.length > 0 ? smaller(sqrt(2 * sampled_kl(run) / ray_curvature(&ray)), LONGEST_FALL) : 0;
        sampled_actor_follow_ray(run, &ray, size, generalising_step_size(run));
        return false;
    }
    double move = sampled_auto_move(run);
    if (sampled->is_planned) {
        sampled_softmax_note_square(sampled, mean_square(sampled));
        sampled_softmax_terms_to_gradient(sampled, NULL, false);
    }
    double batches = (1 - stable_pow(1 - forgetting, (double)run->at->steps + 1)) / forgetting;
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++)
        if (sampled->is_planned)
            weigh_advantages(sampled, sampled->touched[i], move, batches);
        else
            weigh_evidence(sampled, sampled->touched[i], move);
    sampled_actor_follow_terms(run, optimiser_step_for(run->config, move, move), 1);
    return false;
}

const Update natural_update = {
    .on_table = &table_ascent,
    .on_function = &function_ascent,
    .direction = direction,
    .apply_draws = apply_draws,
    .step = step,
};
