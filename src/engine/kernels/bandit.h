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

ALWAYS_INLINE Bandit bandit_at(const BanditSpan *span, uint32_t block, double entropy)
{
    const uint32_t *first = span->first_row + block;
    return (Bandit){span->blocks + block, span->rows + first[0], first[1] - first[0], entropy};
}

#endif
