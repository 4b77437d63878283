/* Softmaxes with their actions across the lanes. Many states go through each stage together, because one
 * state's operations all wait for each other. */
#include <string.h>

#include "engine/kernels/vector.h"

enum { PARTS = BLOCK / LANES, STATES_AT_ONCE = 48, ROWS_AT_ONCE = 64, MOST_SMALL_SLOTS = 4 * BLOCK };

/* Builds a state's CDF from the total weight in each lane. Returns whether their sum is in range. */
ALWAYS_INLINE bool build_cdf(double *cdf, const double *lanes, int width)
{
    const Quad zero = {0};
    Quad sums[BLOCK / HALF_BLOCK], total = zero;
    int quads = width / HALF_BLOCK;
    UNROLLED
    for (int i = 0; i < quads; i++) {
        Quad x = QUAD_AT(lanes[i * HALF_BLOCK]);
        x += __builtin_shufflevector(x, zero, 4, 0, 6, 2);
        x += __builtin_shufflevector(x, zero, 4, 5, 1, 1);
        sums[i] = i ? x + total : x;
        total = __builtin_shufflevector(sums[i], zero, 3, 3, 3, 3);
    }
    Quad inverse = 1 / total;
    UNROLLED
    for (int i = 0; i < quads; i++) {
        Quad partial_sums = 1 + sums[i] * inverse;
        QUAD_AT(cdf[i * HALF_BLOCK]) =
            i + 1 < quads ? partial_sums : __builtin_shufflevector(partial_sums, inverse, 0, 1, 2, 7);
    }
    return total[0] >= SMALLEST_TOTAL && total[0] <= LARGEST_TOTAL;
}

/* Clears the state's pending sum and returns −pending_sum/Σ weight. Each logit changes by this times its weight. */
ALWAYS_INLINE double take_pending_sum(const Softmaxes *all, uint32_t state, int width)
{
    double pending_sum = all->pending_sum[state];
    all->pending_sum[state] = 0;
    return -pending_sum * all->cdf[((size_t)state + 1) * (size_t)width - 1];
}

/* Up to ROWS_AT_ONCE rows of one state. */
typedef struct {
    double *theta, *weight;
    size_t count;
    double pending_sum;
} Rows;

/* Where a logit moves by no more than the limit, a short series is exact to rounding. */
ALWAYS_INLINE void follow_abreast(Rows rows, size_t row, int count, int degree, double limit, Vector *sums)
{
    double *theta = rows.theta + row * BLOCK, *weight = rows.weight + row * BLOCK;
    Vector power[ABREAST], largest = AT(*weight);
    EACH (k, count)
        AT(theta[k * LANES]) += power[k] = rows.pending_sum * AT(weight[k * LANES]);
    EACH (k, count - 1)
        largest = maximum(largest, AT(weight[(k + 1) * LANES]));
    exp_series(power, count, degree);
    EACH (k, count)
        power[k] *= AT(weight[k * LANES]);
    double heaviest = limit / fabs(rows.pending_sum);
    if (__builtin_expect(exceeds(largest, heaviest), false)) {
        Vector exact[ABREAST];
        EACH (k, count)
            exact[k] = AT(theta[k * LANES]);
        exp_vectors(exact, count);
        EACH (k, count)
            power[k] = choose(AT(weight[k * LANES]) > heaviest, exact[k], power[k]);
    }
    EACH (k, count)
        sums[k % PARTS] += AT(weight[k * LANES]) = power[k];
}

ALWAYS_INLINE void follow_by_series(Rows rows, int degree, double limit, Vector *sums)
{
    size_t row = 0;
    for (; row + ABREAST / PARTS <= rows.count; row += ABREAST / PARTS)
        follow_abreast(rows, row, ABREAST, degree, limit, sums);
    for (; row < rows.count; row++)
        follow_abreast(rows, row, PARTS, degree, limit, sums);
}

/* Rows in which an action was drawn need the full exp. Their weights are set to 0 meanwhile, so that the series
 * which updates the other rows leaves them unchanged. */
ALWAYS_INLINE void reweigh_rows(Rows rows, uint64_t changed_rows, Vector *sums)
{
    /* Most weights are alike, and the smaller of two is unlikely to be one of the few large ones. */
    double usual_change =
        3 * fabs(rows.pending_sum) * (rows.weight[0] < rows.weight[1] ? rows.weight[0] : rows.weight[1]);
    uint64_t every = ALL_ROWS >> (ROWS_AT_ONCE - rows.count);
    uint64_t afresh = usual_change <= 0.14 ? changed_rows & every : every;
    _Alignas(Vector) double buffer[ROWS_AT_ONCE * BLOCK];
    size_t filled = 0;
    for (uint64_t left = afresh; left; left &= left - 1)
        EACH (part, PARTS) {
            int slot = __builtin_ctzll(left) * BLOCK + part * LANES;
            AT(buffer[filled]) = AT(rows.theta[slot]) += rows.pending_sum * AT(rows.weight[slot]);
            AT(rows.weight[slot]) = (Vector){0};
            filled += LANES;
        }
    exponentiate(buffer, filled);
    if (afresh != every && usual_change <= 0.0015)
        follow_by_series(rows, 4, 0.0015, sums);
    else if (afresh != every)
        follow_by_series(rows, 8, 0.07, sums);
    for (const double *power = buffer; afresh; afresh &= afresh - 1, power += BLOCK)
        EACH (part, PARTS)
            sums[part] += AT(rows.weight[__builtin_ctzll(afresh) * BLOCK + part * LANES]) = AT(power[part * LANES]);
}

/* Recomputes the weights and the CDF of a state with many rows. Returns whether the total is in range. */
static bool reweigh_wide(const Softmaxes *all, uint32_t state)
{
    Vector sums[PARTS] = {{0}};
    double pending_sum = take_pending_sum(all, state, BLOCK);
    for (size_t slot = all->first_slot[state], end = all->first_slot[state + 1]; slot < end;
         slot += (size_t)ROWS_AT_ONCE * BLOCK) {
        size_t left = (end - slot) / BLOCK;
        reweigh_rows(
            (Rows){all->theta + slot, all->weight + slot, left < ROWS_AT_ONCE ? left : ROWS_AT_ONCE, pending_sum},
            all->changed_rows[state], sums);
    }
    _Alignas(Vector) _Alignas(Quad) double lanes[BLOCK];
    UNROLLED
    for (int part = 0; part < PARTS; part++)
        AT(lanes[part * LANES]) = sums[part];
    return build_cdf(all->cdf + (size_t)state * BLOCK, lanes, BLOCK);
}

static bool restore_range(const Softmaxes *all, uint32_t state)
{
    uint32_t first = all->first_slot[state], slots = all->first_slot[state + 1] - first;
    if (!recentre(all->theta + first, slots, 1))
        return false;
    /* The largest weight is now 1, so the total is in range. */
    memset(all->weight + first, 0, slots * sizeof(double));
    memset(all->cdf + (size_t)state * all->width, 0, all->width * sizeof(double));
    all->changed_rows[state] = ALL_ROWS;
    return KERNEL(softmax)(all, &state, 1);
}

/* Applies the pending sum to one row of a small state, and copies the new logits to the buffer. */
ALWAYS_INLINE void move_row(const Softmaxes *all, size_t slot, double pending_sum, int width, double *buffer)
{
    if (width < LANES)
        QUAD_AT(*buffer) = QUAD_AT(all->theta[slot]) += pending_sum * QUAD_AT(all->weight[slot]);
    EACH (k, width / LANES)
        AT(buffer[k * LANES]) = AT(all->theta[slot + (size_t)k * LANES]) +=
            pending_sum * AT(all->weight[slot + (size_t)k * LANES]);
}

ALWAYS_INLINE uint32_t slot_count(const Softmaxes *all, uint32_t state, int width)
{
    return width == BLOCK ? all->first_slot[state + 1] - all->first_slot[state] : HALF_BLOCK;
}

/* The logits of all small states are exponentiated as one array. */
ALWAYS_INLINE bool reweigh_states(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count, int width)
{
    const Softmaxes all = *softmaxes;
    _Alignas(Vector) _Alignas(Quad) double buffer[STATES_AT_ONCE * MOST_SMALL_SLOTS + HALF_BLOCK];
    uint32_t small[STATES_AT_ONCE], small_count = 0;
    size_t filled = 0;
    bool finite = true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t state = states[i], slots = slot_count(&all, state, width), slot = 0;
        if (slots > MOST_SMALL_SLOTS) {
            finite &= reweigh_wide(softmaxes, state) || restore_range(softmaxes, state);
            all.changed_rows[state] = 0;
            continue;
        }
        double pending_sum = take_pending_sum(&all, state, width);
        do
            move_row(&all, all.first_slot[state] + slot, pending_sum, width, buffer + filled + slot);
        while ((slot += (uint32_t)width) < slots);
        filled += slots;
        small[small_count++] = state;
    }
    QUAD_AT(buffer[filled]) = (Quad){0};
    exponentiate(buffer, filled + filled % LANES);
    for (size_t i = 0, used = 0; i < small_count; i++) {
        uint32_t state = small[i], slots = slot_count(&all, state, width);
        double *powers = buffer + used, *weight = all.weight + all.first_slot[state];
        memcpy(weight, powers, (size_t)width * sizeof(double));
        for (size_t slot = BLOCK; slot < slots; slot += LANES)
            AT(powers[slot % BLOCK]) += AT(weight[slot]) = AT(powers[slot]);
        finite &=
            build_cdf(all.cdf + (size_t)state * (size_t)width, powers, width) || restore_range(softmaxes, state);
        all.changed_rows[state] = 0;
        used += slots;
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

bool KERNEL(softmax_all)(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count)
{
    const Softmaxes all = *softmaxes;
    /* Narrow rows are one array, of which the states that fill whole blocks are taken together. */
    uint32_t together = all.width == HALF_BLOCK ? count / 2 * 2 : 0;
    size_t slots = (size_t)together * HALF_BLOCK;
    exponentiate(memcpy(all.weight, all.theta, slots * sizeof(double)), slots);
    bool finite = true;
    for (size_t i = 0; i < together; i++) {
        finite &= build_cdf(all.cdf + (size_t)states[i] * HALF_BLOCK, all.weight + i * HALF_BLOCK, HALF_BLOCK) ||
                  restore_range(softmaxes, states[i]);
        all.changed_rows[states[i]] = 0;
    }
    return KERNEL(softmax)(softmaxes, states + together, count - together) && finite;
}
