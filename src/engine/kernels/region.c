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

ALWAYS_INLINE Vector regret_of(Bandit bandit, int lane)
{
    return AT(bandit.block->lost[lane]) / AT(bandit.block->total[lane]);
}

/* Also widens the largest square of an advantage. */
ALWAYS_INLINE Vector variance(Bandit bandit, int lane, double scale, Vector *largest)
{
    Vector regret = regret_of(bandit, lane), squares = {0};
    for (uint32_t a = 0; a < bandit.actions; a++) {
        Vector advantage = scale * (regret - loss_of(bandit, lane, a));
        squares += AT(bandit.rows[a].weight[lane]) * (advantage * advantage);
        *largest = maximum(*largest, advantage * advantage);
    }
    return squares / AT(bandit.block->total[lane]);
}

/* For moves within the long series' limit. They have the mean 0, so KL(π ‖ π_new) = log Σ π·exp(move). */
ALWAYS_INLINE Vector small_divergence(Bandit bandit, int lane, double size, int degree)
{
    Vector inverse = 1 / AT(bandit.block->total[lane]), regret = AT(bandit.block->lost[lane]) * inverse,
           total = {0};
    for (uint32_t a = 0; a < bandit.actions; a++) {
        Vector factor = size * (regret - loss_of(bandit, lane, a));
        exp_series(&factor, 1, degree);
        total += AT(bandit.rows[a].weight[lane]) * factor;
    }
    /* log(1 + x) by its series, for x below long_limit²/2. */
    Vector x = total * inverse - 1;
    return x * (1 - x * (1.0 / 2 - x * (1.0 / 3 - x * (1.0 / 4 - x * (1.0 / 5)))));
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

ALWAYS_INLINE bool move_block(Bandit bandit, double size, Way way)
{
    for (int lane = 0; lane < BLOCK; lane += LANES) {
        Step step = {(Vector){0} + size, regret_of(bandit, lane), true};
        if (way == SHORT_SERIES) {
            move(bandit, lane, (Step){step.scale, step.regret, true, SHORT_SERIES});
        } else if (way == LONG_SERIES) {
            move(bandit, lane, (Step){step.scale, step.regret, true, LONG_SERIES});
        } else {
            Vector least = least_loss(bandit, lane);
            for (uint32_t a = 0; a < bandit.actions; a++)
                AT(bandit.rows[a].theta[lane]) += move_at(bandit, lane, a, least, size);
            recompute(bandit, lane);
        }
    }
    return keep_in_range(bandit);
}

ALWAYS_INLINE void add_divergences(Bandit bandit, double size, Way way, double *sums)
{
    for (int lane = 0; lane < BLOCK; lane += LANES)
        AT(sums[lane]) +=
            AT(bandit.block->rate[lane]) * (way == SHORT_SERIES  ? small_divergence(bandit, lane, size, 6)
                                            : way == LONG_SERIES ? small_divergence(bandit, lane, size, 8)
                                                                 : divergence(bandit, lane, size));
}

ALWAYS_INLINE void add_variances(Bandit bandit, double scale, double *sums, double *reaches)
{
    for (int lane = 0; lane < BLOCK; lane += LANES) {
        Vector largest = {0};
        AT(sums[lane]) += AT(bandit.block->rate[lane]) * variance(bandit, lane, scale, &largest);
        AT(reaches[lane]) = largest;
    }
}

/* It is chosen for the whole block, which is the same in every instruction set. */
ALWAYS_INLINE Way way_for(const double *reaches, double size)
{
    Vector square = {0};
    for (int lane = 0; lane < BLOCK; lane += LANES)
        square = maximum(square, size * size * AT(reaches[lane]));
    return !exceeds(square, short_limit * short_limit) ? SHORT_SERIES
           : !exceeds(square, long_limit * long_limit) ? LONG_SERIES
                                                       : FULL_EXP;
}

ALWAYS_INLINE double pass_over(const BanditSpan *span, RegionStep step)
{
    _Alignas(Vector) double sums[BLOCK] = {0};
    double size = step.size / step.unit, scale = 1 / step.unit;
    for (uint32_t block = 0; block < span->count;) {
        Bandit tile[TILE];
        uint32_t first = block,
                 count = take_tile(span, &block, step.pass == REGION_CURVATURE ? step.entropy : 0, tile);
        for (uint32_t i = 0; i < count && step.pass != REGION_CURVATURE; i++) {
            Bandit bandit = bandit_at(span, first + i, step.entropy);
            Way way = way_for(step.reaches[span->first_row[first + i]], step.size);
            if (step.pass == REGION_DIVERGENCE)
                add_divergences(bandit, size, way, sums);
            /* With entropy the weights are recomputed at each call, so no series may change their last bits. */
            else if (!move_block(bandit, size, step.entropy > 0 ? FULL_EXP : way))
                return NAN;
        }
        for (uint32_t i = 0; i < count && step.pass != REGION_DIVERGENCE; i++)
            add_variances(bandit_at(span, first + i, step.entropy), scale, sums,
                          step.reaches[span->first_row[first + i]]);
    }
    double sum = 0;
    for (int lane = 0; lane < BLOCK; lane++)
        sum += sums[lane];
    return sum;
}

double KERNEL(region)(const BanditSpan *span, const RegionStep *step)
{
    /* Passing a constant makes the compiler specialise the loops for no entropy. */
    return step->entropy > 0 ? pass_over(span, *step)
                             : pass_over(span, (RegionStep){step->pass, step->size, step->unit, 0, step->reaches});
}
