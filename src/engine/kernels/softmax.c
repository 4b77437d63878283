/* Softmaxes with their actions across the lanes. Many states go through each stage together, because one
 * state's operations all wait for each other. */
#include <string.h>

#include "engine/kernels/vector.h"

enum { PARTS = BLOCK / LANES, STATES_AT_ONCE = 32 };

INLINE bool exceeds(const Vector *changes, double limit)
{
    Mask beyond = {0};
    for (int part = 0; part < PARTS; part++)
        beyond |= ~(changes[part] * changes[part] <= limit * limit);
    return any(beyond);
}

/* In a row that the pull alone has moved, and only a little, a short series is exact to rounding. The choice is
 * made for the whole row, which is the same in every instruction set. */
INLINE void reweigh_row(double *theta, double *weight, double pull, bool is_credited, Vector *sums)
{
    Vector changes[PARTS];
    for (int part = 0; part < PARTS; part++)
        changes[part] = -pull * AT(weight[part * LANES]);
    int degree = is_credited ? 0 : !exceeds(changes, 0.0015) ? 4 : !exceeds(changes, 0.07) ? 8 : 0;
#pragma GCC unroll 4
    for (int part = 0; part < PARTS; part++) {
        Vector moved = AT(theta[part * LANES]) + changes[part], old = AT(weight[part * LANES]);
        Vector power = degree == 4   ? old * exp_series(changes[part], 4)
                       : degree == 8 ? old * exp_series(changes[part], 8)
                                     : exp_vector(moved);
        AT(theta[part * LANES]) = moved;
        AT(weight[part * LANES]) = power;
        sums[part] += power;
    }
}

/* Leaves each lane's total in prefix. */
INLINE void reweigh(const Softmaxes *all, uint32_t state, double pull)
{
    Vector sums[PARTS] = {{0}};
    uint32_t first = all->first_slot[state], rows = (all->first_slot[state + 1] - first) / BLOCK;
    double *theta = all->theta + first, *weight = all->weight + first;
    uint64_t credited = all->credited[state];
    if (rows == 1)
        reweigh_row(theta, weight, pull, true, sums);
    for (size_t row = 0; rows > 1 && row < rows; row++)
        reweigh_row(theta + row * BLOCK, weight + row * BLOCK, pull, credited >> row % 64 & 1, sums);
    for (int part = 0; part < PARTS; part++)
        AT(all->prefix[(size_t)state * BLOCK + (size_t)part * LANES]) = sums[part];
}

/* Returns whether the total is in range. */
INLINE bool accumulate(double *prefix)
{
    double total = prefix[0];
#pragma GCC unroll 8
    for (int lane = 1; lane < BLOCK; lane++)
        ((volatile double *)prefix)[lane] = total +=
            prefix[lane]; /* draws read them one by one, so no vector is built */
    return total >= SMALLEST_TOTAL && total <= LARGEST_TOTAL;
}

static bool restore_range(const Softmaxes *all, uint32_t state)
{
    uint32_t first = all->first_slot[state], slots = all->first_slot[state + 1] - first;
    if (!recentre(all->theta + first, slots, 1))
        return false;
    memset(all->weight + first, 0, slots * sizeof(double));
    all->credited[state] = ALL_ROWS;
    reweigh(all, state, 0);
    return accumulate(all->prefix + (size_t)state * BLOCK);
}

bool KERNEL(softmax)(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count)
{
    const Softmaxes all = *softmaxes;
    bool finite = true;
    for (uint32_t first = 0; first < count; first += STATES_AT_ONCE) {
        uint32_t end = count - first > STATES_AT_ONCE ? first + STATES_AT_ONCE : count;
        for (uint32_t i = first; i < end; i++) {
            double *pull = all.pull + states[i];
            *pull = *pull == 0 ? 0 : *pull / all.prefix[(size_t)states[i] * BLOCK + BLOCK - 1];
        }
        for (uint32_t i = first; i < end; i++)
            reweigh(&all, states[i], all.pull[states[i]]);
        for (uint32_t i = first; i < end; i++) {
            finite &= accumulate(all.prefix + (size_t)states[i] * BLOCK) || restore_range(softmaxes, states[i]);
            all.pull[states[i]] = 0;
            all.credited[states[i]] = 0;
        }
    }
    return finite;
}
