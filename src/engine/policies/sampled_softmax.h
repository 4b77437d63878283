/* A softmax policy that is trained from draws. A step is some calls of sampled_softmax_add_gradient, then one of
 * sampled_softmax_step; until then, draws follow the policy as it was. */
#ifndef ENGINE_POLICIES_SAMPLED_SOFTMAX_H
#define ENGINE_POLICIES_SAMPLED_SOFTMAX_H

#include "dynpg/config.h"
#include "engine/arena.h"
#include "engine/sampling/random.h"

/* The returns from one state: in this step, and before it. */
typedef struct {
    double count, origin, sum, squares; /* the sums are taken from the origin, the step's first return */
    double earlier_count, earlier_mean, earlier_deviations;
} Returns;

typedef struct {
    double rate;               /* the step size over the batch */
    double mean_square, steps; /* auto: of the gradients so far */
    uint64_t version;          /* of the features' weights */
    uint32_t touched_count;
    bool has_diverged;
} SampledCounters;

typedef struct {
    const DynpgMdp *mdp;
    const DynpgConfig *config;

    bool is_plain; /* no option applies */
    SampledCounters *counters;
    Softmaxes softmaxes;
    uint32_t *touched;    /* the states with credits in this step */
    Returns *returns;     /* [states], for a baseline and for auto */
    double *term, *draws; /* [slots], where θ cannot take a credit at once */
    /* With features a step changes every state, so each is brought up to date when it is next needed. */
    double *feature_weights;
    uint64_t *version; /* [states] */
} SampledSoftmax;

/* Check arena->failed after each. */
uint32_t *sampled_softmax_lay_out(const DynpgMdp *mdp, Arena *arena);
void sampled_softmax_allocate(SampledSoftmax *sampled, const DynpgMdp *mdp, const DynpgConfig *config,
                              const uint32_t *first_slot, double *feature_weights, Arena *arena);

/* Between steps. By pair; NULL for 0, or for what the features' weights give. False if they are not finite. */
bool sampled_softmax_set_logits(SampledSoftmax *sampled, const double *logits);

/* Sets the step size over the batch, and forgets all returns. */
void sampled_softmax_begin(SampledSoftmax *sampled, double rate);

void sampled_softmax_update_state(const SampledSoftmax *sampled, uint32_t state);
uint32_t sampled_softmax_draw_in_lane(const SampledSoftmax *sampled, uint32_t state, uint32_t lane,
                                      double position);

/* Numbers from 1 to 2 are in the order of their bits, and integers compare sooner. */
typedef uint64_t __attribute__((may_alias)) CdfBits;

static inline uint32_t cdf_entries_below(const CdfBits *cdf, int width, uint64_t position)
{
    uint32_t count = 0;
#pragma GCC unroll 7
    for (int i = 0; i < width - 1; i++)
        count += position >= cdf[i];
    return count;
}

/* An action of the state, counted within it. */
static inline uint32_t sampled_softmax_draw(const SampledSoftmax *sampled, uint32_t state, uint64_t word)
{
    if (sampled->version)
        sampled_softmax_update_state(sampled, state);
    union {
        uint64_t bits;
        double number;
    } position = {word >> 12 | UINT64_C(0x3FF) << 52};
    const CdfBits *cdfs = (const CdfBits *)sampled->softmaxes.cdf;
    if (sampled->softmaxes.width == HALF_BLOCK)
        return cdf_entries_below(cdfs + (size_t)state * HALF_BLOCK, HALF_BLOCK, position.bits);
    uint32_t lane = cdf_entries_below(cdfs + (size_t)state * BLOCK, BLOCK, position.bits);
    return sampled->mdp->action_count[state] <= BLOCK
               ? lane
               : sampled_softmax_draw_in_lane(sampled, state, lane, position.number);
}

double sampled_softmax_surprise(const SampledSoftmax *sampled, uint32_t state, uint32_t action);

/* The entropy's reward for an action that was just drawn: −τ·log π(action|state). */
static inline double sampled_softmax_bonus(const SampledSoftmax *sampled, uint32_t state, uint32_t action)
{
    return sampled->config->entropy > 0
               ? sampled->config->entropy * sampled_softmax_surprise(sampled, state, action)
               : 0;
}

void sampled_softmax_add_with_options(SampledSoftmax *sampled, uint32_t state, uint32_t action,
                                      double episode_return, double discount);

/* Adds discount·gain·∇log π(action|state) to the step's gradient. */
static inline void sampled_softmax_add_gradient(SampledSoftmax *sampled, uint32_t state, uint32_t action,
                                                double episode_return, double discount)
{
    sampled->touched[sampled->counters->touched_count] = state;
    sampled->counters->touched_count += !sampled->softmaxes.changed_rows[state];
    sampled->softmaxes.changed_rows[state] |= sampled->is_plain ? UINT64_C(1) << action / BLOCK % 64 : ALL_ROWS;
    if (!sampled->is_plain) {
        sampled_softmax_add_with_options(sampled, state, action, episode_return, discount);
        return;
    }
    double term = sampled->counters->rate * discount * episode_return;
    sampled->softmaxes.theta[sampled->softmaxes.first_slot[state] + action] += term;
    sampled->softmaxes.pending_sum[state] += term;
}

/* False if the policy diverged. Adds what it cost to *work. */
bool sampled_softmax_step(SampledSoftmax *sampled, uint64_t *work);

/* Probabilities by pair. */
void sampled_softmax_policy(const SampledSoftmax *sampled, double *policy);

/* Turns the state's weights into probabilities. */
static inline double sampled_softmax_scale(const SampledSoftmax *sampled, uint32_t state)
{
    return sampled->softmaxes.cdf[((size_t)state + 1) * sampled->softmaxes.width - 1];
}

/* sampled_softmax_options.c: moves θ or the features' weights by the credits that were held back. */
void sampled_softmax_apply_options(SampledSoftmax *sampled);

#endif
