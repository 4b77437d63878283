/* A softmax policy that is trained from draws. A step is some calls of learner_credit, then one of learner_step;
 * until then, draws follow the policy as it was. */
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
} LearnerCounters;

typedef struct {
    const DynpgMdp *mdp;
    const DynpgConfig *config;

    bool is_plain; /* no option applies */
    LearnerCounters *counters;
    Softmaxes softmaxes;
    uint32_t *touched;      /* the states with credits in this step */
    Returns *returns;       /* [states], for a baseline and for auto */
    double *credit, *draws; /* [slots], where θ cannot take a credit at once */
    /* With features a step changes every state, so each is brought up to date when it is next needed. */
    double *feature_weights;
    uint64_t *version; /* [states] */
} Learner;

/* Check arena->failed after each. */
uint32_t *learner_lay_out(const DynpgMdp *mdp, Arena *arena);
void learner_allocate(Learner *learner, const DynpgMdp *mdp, const DynpgConfig *config, const uint32_t *first_slot,
                      double *feature_weights, Arena *arena);

/* Between steps. By pair; NULL for 0, or for what the features' weights give. False if they are not finite. */
bool learner_set_logits(Learner *learner, const double *logits);

/* Sets the step size over the batch, and forgets all returns. */
void learner_begin(Learner *learner, double rate);

void learner_update_state(const Learner *learner, uint32_t state);
uint32_t learner_draw_in_lane(const Learner *learner, uint32_t state, uint32_t lane, double position);

/* Numbers from 1 to 2 are in the order of their bits, and integers compare sooner. */
typedef uint64_t __attribute__((may_alias)) Rung;

static inline uint32_t rungs_below(const Rung *ladder, int width, uint64_t position)
{
    uint32_t count = 0;
#pragma GCC unroll 7
    for (int i = 0; i < width - 1; i++)
        count += position >= ladder[i];
    return count;
}

/* An action of the state, counted within it. */
static inline uint32_t learner_draw(const Learner *learner, uint32_t state, uint64_t word)
{
    if (learner->version)
        learner_update_state(learner, state);
    union {
        uint64_t bits;
        double number;
    } position = {word >> 12 | UINT64_C(0x3FF) << 52};
    const Rung *ladders = (const Rung *)learner->softmaxes.ladder;
    if (learner->softmaxes.width == HALF_BLOCK)
        return rungs_below(ladders + (size_t)state * HALF_BLOCK, HALF_BLOCK, position.bits);
    uint32_t lane = rungs_below(ladders + (size_t)state * BLOCK, BLOCK, position.bits);
    return learner->mdp->action_count[state] <= BLOCK ? lane
                                                      : learner_draw_in_lane(learner, state, lane, position.number);
}

double learner_surprise(const Learner *learner, uint32_t state, uint32_t action);

/* The entropy's reward for an action that was just drawn: −τ·log π(action|state). */
static inline double learner_bonus(const Learner *learner, uint32_t state, uint32_t action)
{
    return learner->config->entropy > 0 ? learner->config->entropy * learner_surprise(learner, state, action) : 0;
}

void learner_credit_with_options(Learner *learner, uint32_t state, uint32_t action, double gain, double discount);

/* Adds discount·gain·∇log π(action|state) to the step's gradient. */
static inline void learner_credit(Learner *learner, uint32_t state, uint32_t action, double gain, double discount)
{
    learner->touched[learner->counters->touched_count] = state;
    learner->counters->touched_count += !learner->softmaxes.credited[state];
    learner->softmaxes.credited[state] |= learner->is_plain ? UINT64_C(1) << action / BLOCK % 64 : ALL_ROWS;
    if (!learner->is_plain) {
        learner_credit_with_options(learner, state, action, gain, discount);
        return;
    }
    double credit = learner->counters->rate * discount * gain;
    learner->softmaxes.theta[learner->softmaxes.first_slot[state] + action] += credit;
    learner->softmaxes.pull[state] += credit;
}

/* False if the policy diverged. Adds what it cost to *work. */
bool learner_step(Learner *learner, uint64_t *work);

/* Probabilities by pair. */
void learner_policy(const Learner *learner, double *policy);

/* Turns the state's weights into probabilities. */
static inline double learner_scale(const Learner *learner, uint32_t state)
{
    return learner->softmaxes.ladder[((size_t)state + 1) * learner->softmaxes.width - 1];
}

/* learner_options.c: moves θ or the features' weights by the credits that were held back. */
void learner_apply_options(Learner *learner);

#endif
