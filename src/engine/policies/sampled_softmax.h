/* A softmax policy that is trained from draws. A step is some calls of sampled_softmax_add_gradient, then one of
 * sampled_softmax_step; until then, draws follow the policy as it was. */
#ifndef ENGINE_POLICIES_SAMPLED_SOFTMAX_H
#define ENGINE_POLICIES_SAMPLED_SOFTMAX_H

#include "engine/policies/function.h"
#include "engine/updates/update.h"

/* The returns from one state: in this step, and before it. */
typedef struct {
    double count, origin, sum, squares; /* the sums are taken from the origin, the step's first return */
    double earlier_count, earlier_mean, earlier_deviations;
} Returns;

/* A copy in which the earlier returns include this step's. */
static inline Returns returns_merged(const Returns *returns)
{
    Returns all = *returns;
    double mean = returns->sum / returns->count, shift = returns->origin + mean - returns->earlier_mean;
    all.earlier_count += returns->count;
    all.earlier_mean += shift * returns->count / all.earlier_count;
    all.earlier_deviations += returns->squares - mean * returns->sum +
                              shift * shift * returns->count * returns->earlier_count / all.earlier_count;
    return all;
}

typedef struct {
    double rate;                      /* the step size divided by the batch size */
    double mean_square, squares_seen; /* of recent steps, by which auto divides */
    uint64_t version;                 /* of the function's parameters */
    uint32_t touched_count;
    bool has_diverged;
} SampledCounters;

struct SampledSoftmax {
    const DynpgMdp *mdp;
    const DynpgConfig *config;

    bool is_plain; /* the plain update on its own table, without a baseline: the case that is inline */
    SampledCounters *counters;
    Softmaxes softmaxes;
    uint32_t *touched; /* the states that were drawn in this step */
    Returns *returns;  /* [states], unless it is plain */
    /* [slots]: the sums of terms and the counts of draws, if they are held back until the step; else NULL. */
    double *term, *draws;
    /* [states], if the logits come from a function. A step then changes every state, so each is brought up to date
     * when it is next needed. */
    uint64_t *version;
    uint32_t *stale; /* workspace */

    const Update *update;
    const Function *function;
    void *update_state;
    const uint32_t *acting; /* the states that have actions */
    size_t slot_count;
    double entropy_bonus; /* that a step adds to its gradient */
    double *barrier;      /* likewise, for the batch under way; or NULL */
    bool is_planned, keeps_returns, subtracts_mean, has_late_baseline;
};

/* Check arena->failed after each. The caller sets mdp, config, update and function before allocating;
 * function is NULL if the softmax holds the logits itself. */
uint32_t *sampled_softmax_lay_out(const DynpgMdp *mdp, Arena *arena);
void sampled_softmax_allocate(SampledSoftmax *sampled, const uint32_t *first_slot, Arena *arena);

/* Call it between steps. The logits are by pair; with NULL they are 0, or the function's outputs if there is one.
 * Returns false if they are not finite. */
bool sampled_softmax_set_logits(SampledSoftmax *sampled, const double *logits);

/* Sets the rate, which is the step size divided by the batch size, and forgets all returns. */
void sampled_softmax_begin(SampledSoftmax *sampled, double rate);

/* With a function: brings these states up to date, which costs less together. Each must have actions. */
void sampled_softmax_update(const SampledSoftmax *sampled, const uint32_t *states, size_t count);

uint32_t sampled_softmax_draw_in_lane(const SampledSoftmax *sampled, uint32_t state, uint32_t lane,
                                      double position);

/* The CDF is stored plus 1. Doubles in [1, 2) are ordered as their bits are, and integers compare faster. */
typedef uint64_t __attribute__((may_alias)) CdfBits;

static inline uint64_t cdf_position(uint64_t word) { return word >> 12 | UINT64_C(0x3FF) << 52; }

static inline uint32_t cdf_entries_below(const CdfBits *cdf, int width, uint64_t position)
{
    uint32_t count = 0;
#pragma GCC unroll 7
    for (int i = 0; i < width - 1; i++)
        count += position >= cdf[i];
    return count;
}

static inline uint32_t narrow_draw(const double *cdfs, uint32_t state, uint64_t word)
{
    return cdf_entries_below((const CdfBits *)cdfs + (size_t)state * HALF_BLOCK, HALF_BLOCK, cdf_position(word));
}

/* As sampled_softmax_draw, from the state's policy as it was last computed. */
static inline uint32_t sampled_softmax_draw_as_cached(const SampledSoftmax *sampled, uint32_t state, uint64_t word)
{
    union {
        uint64_t bits;
        double number;
    } position = {cdf_position(word)};
    if (sampled->softmaxes.width == HALF_BLOCK)
        return narrow_draw(sampled->softmaxes.cdf, state, word);
    const CdfBits *cdfs = (const CdfBits *)sampled->softmaxes.cdf;
    uint32_t lane = cdf_entries_below(cdfs + (size_t)state * BLOCK, BLOCK, position.bits);
    return sampled->mdp->action_count[state] <= BLOCK
               ? lane
               : sampled_softmax_draw_in_lane(sampled, state, lane, position.number);
}

/* Draws an action from π_θ(·|state) with a random word, and returns its index within the state. */
static inline uint32_t sampled_softmax_draw(const SampledSoftmax *sampled, uint32_t state, uint64_t word)
{
    if (sampled->version && sampled->version[state] != sampled->counters->version)
        sampled_softmax_update(sampled, &(uint32_t){state}, 1);
    return sampled_softmax_draw_as_cached(sampled, state, word);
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

/* Counts the states of these draws as drawn in this step; or all states, where that is less work. */
void sampled_softmax_touch(SampledSoftmax *sampled, const Draw *draws, size_t count);

/* As sampled_softmax_add_gradient, for draws without a discount whose terms are their returns, once their states
 * are touched. It may change them. */
void sampled_softmax_add_draws(SampledSoftmax *sampled, Draw *draws, size_t count);

static inline void sum_draw(double *terms, double *discounts, Draw draw, double discount)
{
    terms[draw.slot] += draw.term;
    discounts[draw.slot] += discount;
}

/* A copy of what a step's draws need, which a loop keeps in registers. Between opening and closing it, the softmax
 * may only be drawn from. */
typedef struct {
    SampledSoftmax *sampled;
    Softmaxes softmaxes;
    uint32_t *touched;
    size_t touched_count;
    double rate;
    double *terms, *discounts; /* NULL unless a draw is only summed there */
} GradientSum;

/* For a loop that is compiled for each case. */
typedef enum { SUM_WITH_OPTIONS, SUM_PLAIN, SUM_PLAIN_AND_NARROW } SumCase;

static inline SumCase sum_case_of(const SampledSoftmax *sampled)
{
    return !sampled->is_plain                  ? SUM_WITH_OPTIONS
           : sampled->softmaxes.width == BLOCK ? SUM_PLAIN
                                               : SUM_PLAIN_AND_NARROW;
}

/* Calls such a loop, whose last argument is the case. */
#define BY_SUM_CASE(sampled, loop, ...) \
    (sum_case_of(sampled) == SUM_PLAIN_AND_NARROW ? loop(__VA_ARGS__, SUM_PLAIN_AND_NARROW) \
     : sum_case_of(sampled) == SUM_PLAIN          ? loop(__VA_ARGS__, SUM_PLAIN) \
                                                  : loop(__VA_ARGS__, SUM_WITH_OPTIONS))

ALWAYS_INLINE GradientSum gradient_sum_open(SampledSoftmax *sampled)
{
    bool only_sums = sampled->term && !sampled->keeps_returns && !sampled->update->keep_draws;
    return (GradientSum){sampled,
                         sampled->softmaxes,
                         sampled->touched,
                         sampled->counters->touched_count,
                         sampled->counters->rate,
                         only_sums ? sampled->term : NULL,
                         sampled->draws};
}

ALWAYS_INLINE uint32_t gradient_sum_draw(const GradientSum *sum, uint32_t state, uint64_t word, SumCase known)
{
    return known == SUM_PLAIN_AND_NARROW ? narrow_draw(sum->softmaxes.cdf, state, word)
                                         : sampled_softmax_draw(sum->sampled, state, word);
}

/* Adds discount·return·∇log π(action|state) to the step's gradient. */
ALWAYS_INLINE void gradient_sum_add(GradientSum *sum, uint32_t state, uint32_t action, double episode_return,
                                    double discount, SumCase known)
{
    uint64_t *changed_rows = sum->softmaxes.changed_rows + state;
    sum->touched[sum->touched_count] = state;
    sum->touched_count += !*changed_rows;
    *changed_rows = known == SUM_PLAIN ? *changed_rows | UINT64_C(1) << action / BLOCK % 64 : ALL_ROWS;
    if (known == SUM_WITH_OPTIONS) {
        if (sum->terms)
            sum_draw(sum->terms, sum->discounts,
                     (Draw){state, sum->softmaxes.first_slot[state] + action, episode_return * discount}, discount);
        else
            sampled_softmax_add_with_options(sum->sampled, state, action, episode_return, discount);
        return;
    }
    double term = sum->rate * discount * episode_return;
    sum->softmaxes.theta[sum->softmaxes.first_slot[state] + action] += term;
    sum->softmaxes.pending_sum[state] += term;
}

ALWAYS_INLINE void gradient_sum_close(const GradientSum *sum)
{
    sum->sampled->counters->touched_count = (uint32_t)sum->touched_count;
}

/* The same for a single draw. */
static inline void sampled_softmax_add_gradient(SampledSoftmax *sampled, uint32_t state, uint32_t action,
                                                double episode_return, double discount)
{
    GradientSum sum = gradient_sum_open(sampled);
    gradient_sum_add(&sum, state, action, episode_return, discount,
                     sampled->is_plain ? SUM_PLAIN : SUM_WITH_OPTIONS);
    gradient_sum_close(&sum);
}

/* What is still to be subtracted from a state's returns. An epoch's first batch has no baseline yet, and an
 * optimiser's moments or a clip would long remember its noise, so for them it takes its own mean. */
double sampled_softmax_late_baseline(const SampledSoftmax *sampled, uint32_t state);

/* Turns the terms, or else the sums, into the plain gradient. Returns its squared length if that is wanted. */
double sampled_softmax_terms_to_gradient(const SampledSoftmax *sampled, const ClippedSums *sums, bool measures);

/* Ends a step, once the update has moved θ. False if the policy diverged. Adds what it cost to *work. */
bool sampled_softmax_step(SampledSoftmax *sampled, uint64_t *work);

static inline void sampled_softmax_note_square(SampledSoftmax *sampled, double square)
{
    enum { REMEMBERED_STEPS = 20 };
    SampledCounters *counters = sampled->counters;
    counters->mean_square += (square - counters->mean_square) / smaller(++counters->squares_seen, REMEMBERED_STEPS);
}

static inline bool sampled_softmax_are_all(const SampledSoftmax *sampled, uint32_t count)
{
    return count == sampled->mdp->state_count - sampled->mdp->terminal_count;
}

/* Counts every state as drawn, after a step that has changed them all. */
void sampled_softmax_touch_all(SampledSoftmax *sampled);

/* With a function: counts no state as drawn. */
void sampled_softmax_untouch(SampledSoftmax *sampled);

/* Probabilities by pair. */
void sampled_softmax_policy(const SampledSoftmax *sampled, double *policy);

/* A state's slots, with their padding. In a loop that is compiled for narrow rows, their count is a constant. */
ALWAYS_INLINE PairRange slots_of(const uint32_t *first_slot, uint32_t state, bool is_narrow)
{
    return (PairRange){first_slot[state], is_narrow ? HALF_BLOCK : first_slot[state + 1] - first_slot[state]};
}

/* Calls such a loop, whose last argument says whether the rows are narrow. */
#define BY_WIDTH(sampled, loop, ...) \
    ((sampled)->softmaxes.width == HALF_BLOCK ? loop(__VA_ARGS__, true) : loop(__VA_ARGS__, false))

/* Turns the state's weights into probabilities. */
static inline double sampled_softmax_scale(const SampledSoftmax *sampled, uint32_t state)
{
    return sampled->softmaxes.cdf[((size_t)state + 1) * sampled->softmaxes.width - 1];
}

static inline double sampled_softmax_probability(const SampledSoftmax *sampled, uint32_t state, uint32_t slot)
{
    return sampled_softmax_scale(sampled, state) * sampled->softmaxes.weight[slot];
}

#endif
