/* The passes of a trust region's search on tabular bandits. */
#include "engine/kernels/bandit.h"

ALWAYS_INLINE Vector loss_of(Bandit bandit, int lane, uint32_t action)
{
    return soft_loss(bandit, AT(bandit.rows[action].loss[lane]), AT(bandit.rows[action].theta[lane]));
}

/* Without entropy, the best action's loss is 0. */
ALWAYS_INLINE Vector least_loss(Bandit bandit, int lane)
{
    Vector least = bandit.entropy > 0 ? loss_of(bandit, lane, 0) : (Vector){0};
    for (uint32_t a = 1; bandit.entropy > 0 && a < bandit.actions; a++) {
        Vector loss = loss_of(bandit, lane, a);
        least = choose((loss < least) & (AT(bandit.rows[a].theta[lane]) > -INFINITY), loss, least);
    }
    return least;
}

ALWAYS_INLINE Vector move_at(Bandit bandit, int lane, uint32_t action, Vector least, double size)
{
    Vector move = size * (least - loss_of(bandit, lane, action));
    return maximum(zero_unless(move < 0, move), (Vector){0} - LONGEST_FALL);
}

ALWAYS_INLINE Vector variance(Bandit bandit, int lane, double size)
{
    Vector inverse = 1 / AT(bandit.block->total[lane]), mean = {0}, squares = {0};
    for (uint32_t a = 0; a < bandit.actions; a++)
        mean += AT(bandit.rows[a].weight[lane]) * loss_of(bandit, lane, a);
    for (uint32_t a = 0; a < bandit.actions; a++) {
        Vector move = size * (mean * inverse - loss_of(bandit, lane, a));
        squares += AT(bandit.rows[a].weight[lane]) * (move * move);
    }
    return squares * inverse;
}

/* KL(π ‖ π_new) = log Σ π·exp(move) − Σ π·move */
ALWAYS_INLINE Vector divergence(Bandit bandit, int lane, double size)
{
    Vector least = least_loss(bandit, lane), moved = {0}, total = {0};
    for (uint32_t first = 0; first < bandit.actions; first += ABREAST) {
        Vector factor[ABREAST], weight[ABREAST];
        EACH (k, ABREAST) {
            bool exists = first + (uint32_t)k < bandit.actions;
            uint32_t action = exists ? first + (uint32_t)k : first;
            weight[k] = (double)exists * AT(bandit.rows[action].weight[lane]);
            moved += weight[k] * (factor[k] = move_at(bandit, lane, action, least, size));
        }
        exp_vectors(factor, ABREAST);
        EACH (k, ABREAST)
            total += weight[k] * factor[k];
    }
    Vector inverse = 1 / AT(bandit.block->total[lane]);
    return logarithm(total * inverse) - moved * inverse;
}

static bool move_block(Bandit bandit, double size)
{
    for (int lane = 0; lane < BLOCK; lane += LANES) {
        Vector least = least_loss(bandit, lane);
        for (uint32_t a = 0; a < bandit.actions; a++)
            AT(bandit.rows[a].theta[lane]) += move_at(bandit, lane, a, least, size);
        recompute(bandit, lane);
    }
    return keep_in_range(bandit);
}

double KERNEL(region)(const BanditSpan *span, RegionPass pass, double size, double entropy)
{
    _Alignas(Vector) double sums[BLOCK] = {0};
    for (uint32_t b = 0; b < span->count; b++) {
        Bandit bandit = bandit_at(span, b, entropy);
        if (pass == REGION_MOVE && !move_block(bandit, size))
            return NAN;
        for (int lane = 0; lane < BLOCK && pass != REGION_MOVE; lane += LANES)
            AT(sums[lane]) +=
                AT(bandit.block->rate[lane]) *
                (pass == REGION_CURVATURE ? variance(bandit, lane, size) : divergence(bandit, lane, size));
    }
    double sum = 0;
    for (int lane = 0; lane < BLOCK; lane++)
        sum += sums[lane];
    return sum;
}
