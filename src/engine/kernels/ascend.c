/* Exact softmax gradient ascent on bandits, with states across the lanes. In terms of losses
 * ℓ = max Q − Q and the regret Σ π·ℓ, the advantage Q − Σ π·Q is regret − ℓ. An entropy bonus adds τ·θ to ℓ,
 * which is τ·log π but for a constant. */
#include "engine/kernels/vector.h"

enum { FULL_EXP = 0 };

typedef struct {
    BanditBlock *block;
    BanditRow *rows;
    uint32_t actions;
    double entropy;
} Bandit;

INLINE Vector soft_loss(Bandit bandit, Vector loss, Vector theta)
{
    return bandit.entropy > 0 ? loss + bandit.entropy * zero_unless(theta > -INFINITY, theta) : loss;
}

typedef struct {
    Vector scale, regret;
    bool natural;
    int degree;
} Step;

typedef struct {
    Vector total, lost;
} Sums;

INLINE void move_rows(Bandit bandit, BanditRow *rows, int count, int lane, Step step, Sums *sums)
{
    Vector change[ABREAST], theta[ABREAST], weight[ABREAST];
    EACH (k, count)
        change[k] = (step.natural ? step.scale : step.scale * AT(rows[k].weight[lane])) *
                    (step.regret - soft_loss(bandit, AT(rows[k].loss[lane]), AT(rows[k].theta[lane])));
    EACH (k, count)
        weight[k] = theta[k] = AT(rows[k].theta[lane]) += change[k];
    if (step.degree == FULL_EXP) {
        exp_vectors(weight, count);
    } else {
        exp_series(change, count, step.degree);
        EACH (k, count)
            weight[k] = AT(rows[k].weight[lane]) * change[k];
    }
    EACH (k, count) {
        sums->total += AT(rows[k].weight[lane]) = weight[k];
        sums->lost += weight[k] * soft_loss(bandit, AT(rows[k].loss[lane]), theta[k]);
    }
}

/* θ += scale·weight·advantage, or if natural without the weight. With a degree, weights follow by that series. */
INLINE void move(Bandit bandit, int lane, Vector scale, Vector regret, bool natural, int degree)
{
    Step step = {scale, regret, natural, degree};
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

static void recompute(Bandit bandit, int lane) { move(bandit, lane, (Vector){0}, (Vector){0}, true, FULL_EXP); }

INLINE Mask out_of_range(Vector total) { return ~((total >= SMALLEST_TOTAL) & (total <= LARGEST_TOTAL)); }

static bool restore_range(Bandit bandit, int lane)
{
    Mask wrong = out_of_range(AT(bandit.block->total[lane]));
    for (int i = 0; i < LANES; i++)
        if (wrong[i] &&
            !recentre(&bandit.rows->theta[lane + i], bandit.actions, sizeof(BanditRow) / sizeof(double)))
            return false;
    recompute(bandit, lane);
    return true;
}

INLINE bool keep_in_range(Bandit bandit, int lane)
{
    return !any(out_of_range(AT(bandit.block->total[lane]))) || restore_range(bandit, lane);
}

/* No logit moves further than rate·regret, so that bound tells which series is exact to rounding. The
 * choice is made for the whole block, which is the same in every instruction set. */
INLINE bool step_at_fixed_rate(Bandit bandit, bool natural)
{
    Vector scale[BLOCK / LANES], regret[BLOCK / LANES];
    Mask beyond_degree_6 = {0}, beyond_degree_8 = {0};
    for (int part = 0, lane = 0; lane < BLOCK; part++, lane += LANES) {
        Vector total = AT(bandit.block->total[lane]), rate = AT(bandit.block->rate[lane]), inverse = 1 / total;
        regret[part] = AT(bandit.block->lost[lane]) * inverse;
        scale[part] = natural ? rate : rate * inverse;
        Vector reach = rate * regret[part];
        beyond_degree_6 |= reach > 0.018;
        beyond_degree_8 |= ~(reach <= 0.07) | out_of_range(total);
    }
    bool finite = true, full = natural || bandit.entropy > 0 || any(beyond_degree_8), longer = any(beyond_degree_6);
    for (int part = 0, lane = 0; lane < BLOCK; part++, lane += LANES) {
        if (full) {
            move(bandit, lane, scale[part], regret[part], natural, FULL_EXP);
            finite &= keep_in_range(bandit, lane);
        } else if (longer) {
            move(bandit, lane, scale[part], regret[part], false, 8);
        } else {
            move(bandit, lane, scale[part], regret[part], false, 6);
        }
    }
    return finite;
}

INLINE Mask is_moving(const BanditBlock *block, int lane, double tolerance)
{
    return (AT(block->lost[lane]) > tolerance * AT(block->total[lane])) & (AT(block->rate[lane]) > 0);
}

INLINE bool has_settled(const BanditBlock *block, double tolerance)
{
    Mask moving = {0};
    for (int lane = 0; lane < BLOCK; lane += LANES)
        moving |= is_moving(block, lane, tolerance);
    return !any(moving);
}

/* A plain step has length 1. A natural step has size 1/regret, which lowers each logit by its loss in
 * units of the error that is left. */
INLINE bool step_adaptively(Bandit bandit, double tolerance, bool natural)
{
    bool finite = true;
    for (int lane = 0; lane < BLOCK; lane += LANES) {
        Mask moving = is_moving(bandit.block, lane, tolerance);
        if (!any(moving))
            continue;
        Vector lost = AT(bandit.block->lost[lane]), regret = lost / AT(bandit.block->total[lane]);
        /* Dividing by the error first keeps the squares near 1 at any scale of the rewards. */
        Vector scale = 1 / (natural ? regret : lost), squares = {0};
        for (BanditRow *row = bandit.rows; !natural && row < bandit.rows + bandit.actions; row++) {
            Vector slope = scale * AT(row->weight[lane]) * (regret - AT(row->loss[lane]));
            squares += slope * slope;
        }
        scale = natural ? scale : scale / square_root(squares);
        move(bandit, lane, zero_unless(moving, scale), regret, natural, FULL_EXP);
        finite &= keep_in_range(bandit, lane);
    }
    return finite;
}

INLINE BanditOutcome ascend_tile(const Bandit *tile, uint32_t count, BanditRule rule, uint64_t steps)
{
    BanditOutcome outcome = {0};
    for (; !outcome.diverged; outcome.steps++) {
        outcome.settled = rule.adaptive;
        for (uint32_t i = 0; i < count && outcome.settled; i++)
            outcome.settled = has_settled(tile[i].block, rule.tolerance);
        if (outcome.settled || outcome.steps == steps)
            break;
        for (uint32_t i = 0; i < count; i++) {
            Bandit bandit = {tile[i].block, tile[i].rows, tile[i].actions, rule.entropy};
            outcome.diverged |= rule.adaptive ? !step_adaptively(bandit, rule.tolerance, rule.natural)
                                              : !step_at_fixed_rate(bandit, rule.natural);
        }
    }
    return outcome;
}

BanditOutcome KERNEL(ascend)(const BanditSpan *span, const BanditRule *rule, uint64_t steps)
{
    BanditOutcome all = {.settled = true};
    for (uint32_t first = 0; first < span->count; first += TILE) {
        Bandit tile[TILE];
        uint32_t count = 0;
        for (uint32_t b = first; count < TILE && b < span->count; b++)
            tile[count++] = (Bandit){span->blocks + b, span->rows + span->first_row[b],
                                     span->first_row[b + 1] - span->first_row[b], rule->entropy};
        /* The block's sums were posed without the bonus. */
        for (uint32_t i = 0; rule->entropy > 0 && i < count; i++)
            for (int lane = 0; lane < BLOCK; lane += LANES)
                recompute(tile[i], lane);
        /* The constant rule gives the plain algorithm a copy of the loops without tests of options. */
        BanditOutcome outcome = rule->natural || rule->adaptive || rule->entropy > 0
                                    ? ascend_tile(tile, count, *rule, steps)
                                    : ascend_tile(tile, count, (BanditRule){0}, steps);
        merge_outcomes(&all, outcome);
    }
    return all;
}
