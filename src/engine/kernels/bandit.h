/* One softmax gradient step on a block of bandits, with states across the lanes. In terms of losses
 * ℓ = max Q − Q and the regret Σ π·ℓ, the advantage Q − Σ π·Q is regret − ℓ. An entropy bonus adds τ·θ to ℓ,
 * which is τ·log π but for a constant. */
#ifndef ENGINE_BANDIT_H
#define ENGINE_BANDIT_H

#include "engine/kernels/vector.h"

/* How a weight exp(θ) is updated: times a Taylor series of exp(Δθ), or by the full exp. A series is exact to
 * rounding while |Δθ| is within its limit; a guarded one falls back to the full exp in lanes beyond it. */
typedef enum { SHORT_SERIES, LONG_SERIES, GUARDED_SERIES, FULL_EXP } Way;
static const double short_limit = 0.018, long_limit = 0.07;

typedef struct {
    BanditBlock *block;
    BanditRow *rows;
    uint32_t actions;
    double entropy;
} Bandit;

ALWAYS_INLINE Vector soft_loss(Bandit bandit, Vector loss, Vector theta)
{
    return bandit.entropy > 0 ? loss + bandit.entropy * zero_unless(theta > -INFINITY, theta) : loss;
}

typedef struct {
    Vector scale, regret;
    bool natural;
    Way way;
} Step;

typedef struct {
    Vector total, lost;
} Sums;

ALWAYS_INLINE void move_rows(Bandit bandit, BanditRow *rows, int count, int lane, Step step, Sums *sums)
{
    Vector change[ABREAST], theta[ABREAST], weight[ABREAST];
    EACH (k, count)
        change[k] = (step.natural ? step.scale : step.scale * AT(rows[k].weight[lane])) *
                    (step.regret - soft_loss(bandit, AT(rows[k].loss[lane]), AT(rows[k].theta[lane])));
    EACH (k, count)
        weight[k] = theta[k] = AT(rows[k].theta[lane]) += change[k];
    if (step.way == FULL_EXP) {
        exp_vectors(weight, count);
    } else {
        Vector factor[ABREAST], largest = {0};
        EACH (k, count)
            factor[k] = change[k];
        EACH (k, count)
            largest = maximum(change[k] * change[k], largest);
        exp_series(factor, count, step.way == SHORT_SERIES ? 6 : 8);
        EACH (k, count)
            factor[k] *= AT(rows[k].weight[lane]);
        if (step.way == GUARDED_SERIES && exceeds(largest, long_limit * long_limit)) {
            exp_vectors(weight, count);
            EACH (k, count)
                factor[k] = choose(change[k] * change[k] > long_limit * long_limit, weight[k], factor[k]);
        }
        EACH (k, count)
            weight[k] = factor[k];
    }
    EACH (k, count) {
        sums->total += AT(rows[k].weight[lane]) = weight[k];
        sums->lost += weight[k] * soft_loss(bandit, AT(rows[k].loss[lane]), theta[k]);
    }
}

/* θ += scale·weight·advantage, or if natural without the weight. */
ALWAYS_INLINE void move(Bandit bandit, int lane, Step step)
{
    Sums sums = {0};
    BanditRow *rows = bandit.rows;
    for (uint32_t left = bandit.actions; left >= ABREAST; left -= ABREAST, rows += ABREAST)
        move_rows(bandit, rows, ABREAST, lane, step, &sums);
    if (bandit.actions & 2)
        move_rows(bandit, rows, 2, lane, step, &sums);
    if (bandit.actions & 1)
        move_rows(bandit, bandit.rows + bandit.actions - 1, 1, lane, step, &sums);
    AT(bandit.block->total[lane]) = sums.total;
    AT(bandit.block->lost[lane]) = sums.lost;
}

static inline void recompute(Bandit bandit, int lane) { move(bandit, lane, (Step){.natural = true, FULL_EXP}); }

ALWAYS_INLINE Mask out_of_range(Vector total) { return ~((total >= SMALLEST_TOTAL) & (total <= LARGEST_TOTAL)); }

/* Recentres the logits of the states whose total is out of range. Recomputing changes the last bits of a weight
 * that came from a series, so it covers the whole block, to give the same bits at any vector width. */
static __attribute__((noinline, unused)) bool restore_range(Bandit bandit)
{
    for (int lane = 0; lane < BLOCK; lane += LANES) {
        Mask wrong = out_of_range(AT(bandit.block->total[lane]));
        for (int i = 0; i < LANES; i++)
            if (wrong[i] &&
                !recentre(&bandit.rows->theta[lane + i], bandit.actions, sizeof(BanditRow) / sizeof(double)))
                return false;
        recompute(bandit, lane);
    }
    return true;
}

ALWAYS_INLINE bool keep_in_range(Bandit bandit)
{
    Mask wrong = {0};
    EACH (part, BLOCK / LANES)
        wrong |= out_of_range(AT(bandit.block->total[part * LANES]));
    return !any(wrong) || restore_range(bandit);
}

ALWAYS_INLINE Mask is_moving(const BanditBlock *block, int lane, double tolerance)
{
    return (AT(block->lost[lane]) > tolerance * AT(block->total[lane])) & (AT(block->rate[lane]) > 0);
}

ALWAYS_INLINE bool has_settled(const BanditBlock *block, double tolerance)
{
    Mask moving = {0};
    for (int lane = 0; lane < BLOCK; lane += LANES)
        moving |= is_moving(block, lane, tolerance);
    return !any(moving);
}

ALWAYS_INLINE Bandit bandit_at(const BanditSpan *span, uint32_t block, double entropy)
{
    const uint32_t *first = span->first_row + block;
    return (Bandit){span->blocks + block, span->rows + first[0], first[1] - first[0], entropy};
}

/* Fills in the next blocks that step in turn, from *block on, and returns their number. */
ALWAYS_INLINE uint32_t take_tile(const BanditSpan *span, uint32_t *block, double entropy, Bandit *tile)
{
    uint32_t count = 0;
    for (uint32_t first_row = span->first_row[*block];
         count < TILE && *block < span->count && span->first_row[*block] - first_row < TILE_ROWS; ++*block)
        tile[count++] = bandit_at(span, *block, entropy);
    /* The block's sums were computed without the entropy bonus. */
    for (uint32_t i = 0; entropy > 0 && i < count; i++)
        for (int lane = 0; lane < BLOCK; lane += LANES)
            recompute(tile[i], lane);
    return count;
}

#endif
