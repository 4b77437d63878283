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

/* The logits of all small states are exponentiated as one array. */
static bool reweigh_states(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count)
{
    const Softmaxes all = *softmaxes;
    _Alignas(Vector) _Alignas(Quad) double buffer[STATES_AT_ONCE * MOST_SMALL_SLOTS];
    uint32_t small[STATES_AT_ONCE], small_count = 0;
    size_t filled = 0;
    bool finite = true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t state = states[i];
        size_t slot = all.first_slot[state], end = all.first_slot[state + 1];
        if (end - slot > MOST_SMALL_SLOTS) {
            finite &= reweigh_wide(softmaxes, state) || restore_range(softmaxes, state);
            all.changed_rows[state] = 0;
            continue;
        }
        double pending_sum = take_pending_sum(&all, state, BLOCK);
        do
            EACH (part, PARTS) {
                AT(buffer[filled]) = AT(all.theta[slot]) += pending_sum * AT(all.weight[slot]);
                filled += LANES, slot += LANES;
            }
        while (slot < end);
        small[small_count++] = state;
    }
    exponentiate(buffer, filled);
    for (size_t i = 0, used = 0; i < small_count; i++) {
        uint32_t state = small[i], slots = all.first_slot[state + 1] - all.first_slot[state];
        double *powers = buffer + used, *weight = all.weight + all.first_slot[state];
        EACH (part, PARTS)
            AT(weight[part * LANES]) = AT(powers[part * LANES]);
        for (size_t slot = BLOCK; slot < slots; slot += BLOCK)
            EACH (part, PARTS)
                AT(powers[part * LANES]) += AT(weight[slot + (size_t)part * LANES]) =
                    AT(powers[slot + (size_t)part * LANES]);
        finite &= build_cdf(all.cdf + (size_t)state * BLOCK, powers, BLOCK) || restore_range(softmaxes, state);
        all.changed_rows[state] = 0;
        used += slots;
    }
    return finite;
}

ALWAYS_INLINE void transpose_quads(Quad *x)
{
    Quad even_low = __builtin_shufflevector(x[0], x[1], 0, 4, 2, 6),
         odd_low = __builtin_shufflevector(x[0], x[1], 1, 5, 3, 7),
         even_high = __builtin_shufflevector(x[2], x[3], 0, 4, 2, 6),
         odd_high = __builtin_shufflevector(x[2], x[3], 1, 5, 3, 7);
    x[0] = __builtin_shufflevector(even_low, even_high, 0, 1, 4, 5);
    x[1] = __builtin_shufflevector(odd_low, odd_high, 0, 1, 4, 5);
    x[2] = __builtin_shufflevector(even_low, even_high, 2, 3, 6, 7);
    x[3] = __builtin_shufflevector(odd_low, odd_high, 2, 3, 6, 7);
}

/* build_cdf for narrow states, whose weights follow each other. Four at a time share each sum and one division. */
ALWAYS_INLINE bool build_narrow_cdfs(const Softmaxes *softmaxes, const uint32_t *states, size_t count,
                                     const double *weights)
{
    double *cdfs = softmaxes->cdf;
    size_t i = 0;
    QuadMask in_range = ~(QuadMask){0};
    for (; i + 4 <= count; i += 4) {
        Quad x[4];
        EACH (k, 4)
            x[k] = QUAD_AT(weights[(i + (size_t)k) * HALF_BLOCK]);
        transpose_quads(x);
        Quad two = x[0] + x[1], total = two + (x[2] + x[3]), inverse = 1 / total;
        in_range &= (total >= SMALLEST_TOTAL) & (total <= LARGEST_TOTAL);
        Quad cdf[] = {1 + x[0] * inverse, 1 + two * inverse, 1 + (two + x[2]) * inverse, inverse};
        transpose_quads(cdf);
        EACH (k, 4)
            QUAD_AT(cdfs[(size_t)states[i + (size_t)k] * HALF_BLOCK]) = cdf[k];
    }
    /* The last few go one by one, and so do all if a total is out of range. */
    bool finite = true;
    for (i = in_range[0] & in_range[1] & in_range[2] & in_range[3] ? i : 0; i < count; i++)
        finite &= build_cdf(cdfs + (size_t)states[i] * HALF_BLOCK, weights + i * HALF_BLOCK, HALF_BLOCK) ||
                  restore_range(softmaxes, states[i]);
    return finite;
}

static bool reweigh_narrow_states(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count)
{
    const Softmaxes all = *softmaxes;
    _Alignas(Vector) _Alignas(Quad) double buffer[(STATES_AT_ONCE + 1) * HALF_BLOCK];
    size_t slots[STATES_AT_ONCE], filled = (size_t)count * HALF_BLOCK;
    for (size_t i = 0; i < count; i++) {
        size_t slot = slots[i] = all.first_slot[states[i]];
        double pending_sum = take_pending_sum(&all, states[i], HALF_BLOCK);
        QUAD_AT(buffer[i * HALF_BLOCK]) = QUAD_AT(all.theta[slot]) += pending_sum * QUAD_AT(all.weight[slot]);
        all.changed_rows[states[i]] = 0;
    }
    QUAD_AT(buffer[filled]) = (Quad){0};
    exponentiate(buffer, filled + filled % LANES);
    for (size_t i = 0; i < count; i++)
        QUAD_AT(all.weight[slots[i]]) = QUAD_AT(buffer[i * HALF_BLOCK]);
    return build_narrow_cdfs(softmaxes, states, count, buffer);
}

bool KERNEL(softmax)(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count)
{
    bool finite = true;
    for (uint32_t first = 0; first < count; first += STATES_AT_ONCE) {
        uint32_t part = count - first < STATES_AT_ONCE ? count - first : STATES_AT_ONCE;
        finite &= softmaxes->width == BLOCK ? reweigh_states(softmaxes, states + first, part)
                                            : reweigh_narrow_states(softmaxes, states + first, part);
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
    for (size_t i = 0; i < together; i++)
        all.changed_rows[states[i]] = 0;
    bool finite = build_narrow_cdfs(softmaxes, states, together, all.weight);
    return KERNEL(softmax)(softmaxes, states + together, count - together) && finite;
}
