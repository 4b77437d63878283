/* Softmaxes with their actions across the lanes. Many states go through each stage together, because one
 * state's operations all wait for each other. */
#include <string.h>

#include "engine/kernels/vector.h"

enum { PARTS = BLOCK / LANES, STATES_AT_ONCE = 64, ROWS_AT_ONCE = 64, FEWEST_ROWS_FOR_SERIES = 4 };

typedef double Quad __attribute__((vector_size(HALF_BLOCK * sizeof(double))));
typedef Quad __attribute__((may_alias)) StoredQuad;

/* From the lanes' totals. Returns whether their sum is in range. */
INLINE bool build_ladder(double *ladder, const double *lanes, int width)
{
    const Quad zero = {0};
    Quad sums[BLOCK / HALF_BLOCK], total = zero;
    int quads = width / HALF_BLOCK;
    UNROLLED
    for (int i = 0; i < quads; i++) {
        Quad x = ((const StoredQuad *)lanes)[i];
        x += __builtin_shufflevector(x, zero, 4, 0, 6, 2);
        x += __builtin_shufflevector(x, zero, 4, 5, 1, 1);
        sums[i] = i ? x + total : x;
        total = __builtin_shufflevector(sums[i], zero, 3, 3, 3, 3);
    }
    Quad inverse = 1 / total;
    UNROLLED
    for (int i = 0; i < quads; i++) {
        Quad rungs = 1 + sums[i] * inverse;
        ((StoredQuad *)ladder)[i] = i + 1 < quads ? rungs : __builtin_shufflevector(rungs, inverse, 0, 1, 2, 7);
    }
    return total[0] >= SMALLEST_TOTAL && total[0] <= LARGEST_TOTAL;
}

/* θ changes by this times the weight. */
INLINE double take_pull(const Softmaxes *all, uint32_t state, int width)
{
    double pull = all->pull[state];
    all->pull[state] = 0;
    return -pull * all->ladder[((size_t)state + 1) * (size_t)width - 1];
}

INLINE void reweigh_single_row(const Softmaxes *all, uint32_t state, int width)
{
    double pull = take_pull(all, state, width);
    double *theta = all->theta + all->first_slot[state], *weight = all->weight + all->first_slot[state];
    UNROLLED
    for (int lane = 0; lane < width; lane += LANES)
        AT(weight[lane]) = exp_vector(AT(theta[lane]) += pull * AT(weight[lane]));
}

/* Two states, which may be the same, share a vector. */
INLINE void reweigh_half_rows(const Softmaxes *all, uint32_t low, uint32_t high)
{
#if LANES > 4
    StoredQuad *theta[2], *weight[2];
    Quad moved[2];
    UNROLLED
    for (int i = 0; i < 2; i++) {
        theta[i] = (StoredQuad *)(all->theta + all->first_slot[i ? high : low]);
        weight[i] = (StoredQuad *)(all->weight + all->first_slot[i ? high : low]);
        moved[i] = *theta[i] += take_pull(all, i ? high : low, HALF_BLOCK) * *weight[i];
    }
    Vector powers = exp_vector(__builtin_shufflevector(moved[0], moved[1], 0, 1, 2, 3, 4, 5, 6, 7));
    *weight[0] = __builtin_shufflevector(powers, powers, 0, 1, 2, 3);
    *weight[1] = __builtin_shufflevector(powers, powers, 4, 5, 6, 7);
#else
    reweigh_single_row(all, low, HALF_BLOCK);
    reweigh_single_row(all, high, HALF_BLOCK);
#endif
}

/* Up to ROWS_AT_ONCE rows of one state. */
typedef struct {
    double *theta, *weight;
    size_t count;
    double pull;
} Rows;

/* Where the pull alone has moved a logit, and by no more than the limit, a short series is exact to rounding.
 * Elsewhere this leaves the weight 0, and returns the rows where it has. */
INLINE uint64_t follow_by_series(Rows rows, int degree, double limit, Vector *sums)
{
    uint64_t unfinished = 0;
    for (size_t row = 0; row < rows.count; row++) {
        Mask beyond = {0};
        UNROLLED
        for (size_t part = 0, slot = row * BLOCK; part < PARTS; part++, slot += LANES) {
            Vector weight = AT(rows.weight[slot]), change = rows.pull * weight;
            Mask is_beyond = change * change > limit * limit;
            AT(rows.theta[slot]) += change;
            sums[part] += AT(rows.weight[slot]) = zero_unless(~is_beyond, weight * exp_series(change, degree));
            beyond |= is_beyond;
        }
        unfinished |= (uint64_t)any(beyond) << row;
    }
    return unfinished;
}

INLINE void reweigh_rows(Rows rows, uint64_t credited, Vector *sums)
{
    /* Most weights are alike, and the smaller of two is unlikely to be one of the few large ones. */
    double usual_change = 3 * fabs(rows.pull) * (rows.weight[0] < rows.weight[1] ? rows.weight[0] : rows.weight[1]);
    uint64_t every = ALL_ROWS >> (ROWS_AT_ONCE - rows.count);
    uint64_t afresh = rows.count < FEWEST_ROWS_FOR_SERIES || !(usual_change <= 0.14) ? every : credited & every;
    for (uint64_t left = afresh; left; left &= left - 1)
        UNROLLED
    for (int part = 0, slot = __builtin_ctzll(left) * BLOCK; part < PARTS; part++, slot += LANES) {
        AT(rows.theta[slot]) += rows.pull * AT(rows.weight[slot]);
        AT(rows.weight[slot]) = (Vector){0};
    }
    if (afresh != every)
        afresh |= usual_change <= 0.0015 ? follow_by_series(rows, 4, 0.0015, sums)
                                         : follow_by_series(rows, 8, 0.07, sums);
    for (; afresh; afresh &= afresh - 1)
        UNROLLED
    for (int part = 0, slot = __builtin_ctzll(afresh) * BLOCK; part < PARTS; part++, slot += LANES) {
        Vector missing = zero_unless(AT(rows.weight[slot]) == 0, exp_vector(AT(rows.theta[slot])));
        AT(rows.weight[slot]) += missing;
        sums[part] += missing;
    }
}

/* A state of several rows, with its ladder. Returns whether the total is in range. */
static bool reweigh_wide(const Softmaxes *all, uint32_t state)
{
    Vector sums[PARTS] = {{0}};
    double pull = take_pull(all, state, BLOCK);
    for (size_t slot = all->first_slot[state], end = all->first_slot[state + 1]; slot < end;
         slot += (size_t)ROWS_AT_ONCE * BLOCK) {
        size_t left = (end - slot) / BLOCK;
        reweigh_rows((Rows){all->theta + slot, all->weight + slot, left < ROWS_AT_ONCE ? left : ROWS_AT_ONCE, pull},
                     all->credited[state], sums);
    }
    _Alignas(Vector) _Alignas(Quad) double lanes[BLOCK];
    UNROLLED
    for (int part = 0; part < PARTS; part++)
        AT(lanes[part * LANES]) = sums[part];
    return build_ladder(all->ladder + (size_t)state * BLOCK, lanes, BLOCK);
}

static bool restore_range(const Softmaxes *all, uint32_t state)
{
    uint32_t first = all->first_slot[state], slots = all->first_slot[state + 1] - first;
    if (!recentre(all->theta + first, slots, 1))
        return false;
    /* The largest weight is now 1, so the total is in range. */
    memset(all->weight + first, 0, slots * sizeof(double));
    memset(all->ladder + (size_t)state * all->width, 0, all->width * sizeof(double));
    all->credited[state] = ALL_ROWS;
    return KERNEL(softmax)(all, &state, 1);
}

INLINE bool reweigh_states(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count, int width)
{
    const Softmaxes all = *softmaxes;
    uint32_t singles[STATES_AT_ONCE], single_count = 0;
    bool finite = true;
    for (uint32_t i = 0; width == HALF_BLOCK && i < count; i += 2)
        reweigh_half_rows(&all, states[i], states[i + (i + 1 < count)]);
    for (uint32_t i = 0; width == BLOCK && i < count; i++) {
        if (all.first_slot[states[i] + 1] - all.first_slot[states[i]] == BLOCK) {
            reweigh_single_row(&all, singles[single_count++] = states[i], BLOCK);
        } else {
            finite &= reweigh_wide(softmaxes, states[i]) || restore_range(softmaxes, states[i]);
            all.credited[states[i]] = 0;
        }
    }
    for (uint32_t i = 0; i < (width == BLOCK ? single_count : count); i++) {
        uint32_t state = width == BLOCK ? singles[i] : states[i];
        finite &=
            build_ladder(all.ladder + (size_t)state * (size_t)width, all.weight + all.first_slot[state], width) ||
            restore_range(softmaxes, state);
        all.credited[state] = 0;
    }
    return finite;
}

bool KERNEL(softmax)(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count)
{
    bool finite = true;
    for (uint32_t first = 0; first < count; first += STATES_AT_ONCE) {
        uint32_t part = count - first < STATES_AT_ONCE ? count - first : STATES_AT_ONCE;
        finite &= softmaxes->width == BLOCK ? reweigh_states(softmaxes, states + first, part, BLOCK)
                                            : reweigh_states(softmaxes, states + first, part, HALF_BLOCK);
    }
    return finite;
}
