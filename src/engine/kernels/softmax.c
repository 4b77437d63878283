#include <string.h>

#include "engine/kernels/vector.h"

/* Returns the total weight. */
INLINE double reweigh(double *theta, double *weight, double *prefix, uint32_t actions, double pull)
{
    Vector sums[BLOCK / LANES] = {{0}};
    for (uint32_t row = 0; row < actions; row += BLOCK)
#pragma GCC unroll 4
        for (uint32_t part = 0; part < BLOCK / LANES; part++) {
            uint32_t a = row + part * LANES;
            if (a >= actions)
                break;
            Vector moved = AT(theta[a]) - pull * AT(weight[a]), power = exp_vector(moved);
            AT(theta[a]) = moved;
            AT(weight[a]) = power;
            sums[part] += power;
        }
    double total = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < BLOCK; lane++)
        prefix[lane] = total += sums[lane / LANES][lane % LANES];
    return total;
}

bool KERNEL(softmax)(double *theta, double *weight, double *prefix, uint32_t actions, double pull)
{
    if (!isfinite(pull))
        return false;
    double total = reweigh(theta, weight, prefix, actions, pull);
    if (total >= SMALLEST_TOTAL && total <= LARGEST_TOTAL)
        return true;
    if (!recentre(theta, actions, 1))
        return false;
    memset(weight, 0, actions * sizeof *weight);
    reweigh(theta, weight, prefix, actions, 0);
    return true;
}
