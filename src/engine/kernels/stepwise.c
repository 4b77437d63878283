/* Exact steps on tabular bandits with an optimiser's moments, PPO's clip, or a projection. */
#include "engine/kernels/bandit.h"
#include "engine/kernels/moments.h"

/* What the actions of some states share in a step. */
typedef struct {
    Bandit bandit;
    int lane;
    Vector inverse, regret, share;
    const FrozenRow *frozen;
    double clip;
    Vector unclipped_mean;
} States;

ALWAYS_INLINE Vector probability_of(const States *states, uint32_t action)
{
    return AT(states->bandit.rows[action].weight[states->lane]) * states->inverse;
}

ALWAYS_INLINE Vector weighted_advantage(const States *states, uint32_t action)
{
    const BanditRow *row = states->bandit.rows + action;
    return states->share *
           (states->regret - soft_loss(states->bandit, AT(row->loss[states->lane]), AT(row->theta[states->lane])));
}

/* The frozen advantage, or 0 where the ratio has moved beyond its limit in the advantage's direction. */
ALWAYS_INLINE Vector unclipped(const States *states, uint32_t action)
{
    Vector now = probability_of(states, action), old = AT(states->frozen[action].probability[states->lane]);
    Vector advantage = AT(states->frozen[action].advantage[states->lane]);
    return zero_unless((advantage > 0) & (now < (1 + states->clip) * old), advantage) +
           zero_unless((advantage < 0) & (now > (1 - states->clip) * old), advantage);
}

typedef enum { PLAIN, NATURAL, CLIPPED } Direction;

ALWAYS_INLINE Vector gradient_of(const States *states, uint32_t action, Direction direction)
{
    if (direction == CLIPPED)
        return probability_of(states, action) * (unclipped(states, action) - states->unclipped_mean);
    Vector advantage = weighted_advantage(states, action);
    return direction == NATURAL ? advantage : probability_of(states, action) * advantage;
}

/* The factor that gives a plain gradient the length 1, and a natural one the unit of the error that is left. */
ALWAYS_INLINE Vector normaliser(const States *states, Direction direction)
{
    Vector unit = 1 / (states->share * states->regret), squares = {0};
    if (direction == NATURAL)
        return unit;
    for (uint32_t a = 0; a < states->bandit.actions; a++) {
        Vector slope = unit * gradient_of(states, a, direction);
        squares += slope * slope;
    }
    return zero_unless(squares > 0, unit / square_root(squares));
}

ALWAYS_INLINE void follow_gradient(Bandit bandit, int lane, size_t first_row, const Stepwise *how, uint64_t step,
                                   Direction direction)
{
    Vector inverse = 1 / AT(bandit.block->total[lane]);
    States states = {bandit, lane, inverse, AT(bandit.block->lost[lane]) * inverse, AT(bandit.block->rate[lane])};
    if (direction == CLIPPED) {
        FrozenRow *frozen = how->frozen + first_row;
        states.frozen = frozen;
        states.clip = how->clip;
        for (uint32_t a = 0, count = (how->first_step + step) % how->passes ? 0 : bandit.actions; a < count; a++) {
            AT(frozen[a].probability[lane]) = probability_of(&states, a);
            AT(frozen[a].advantage[lane]) = weighted_advantage(&states, a);
        }
        for (uint32_t a = 0; a < bandit.actions; a++)
            states.unclipped_mean += probability_of(&states, a) * unclipped(&states, a);
    }
    const Moments moments = how->moments;
    const MoveSize size = how->sizes[step];
    size_t index = first_row * BLOCK + (size_t)lane;
    if (how->rule.adaptive) {
        Mask moving = is_moving(bandit.block, lane, how->rule.tolerance);
        Vector factor = zero_unless(moving, normaliser(&states, direction));
        for (uint32_t a = 0; a < bandit.actions; a++, index += BLOCK)
            AT(bandit.rows[a].theta[lane]) +=
                zero_unless(moving, move_of(moments, size, index, factor * gradient_of(&states, a, direction)));
    } else {
        for (uint32_t a = 0; a < bandit.actions; a++, index += BLOCK)
            AT(bandit.rows[a].theta[lane]) += move_of(moments, size, index, gradient_of(&states, a, direction));
    }
}

/* The shift τ for which Σ max(y − τ, 0) = 1, by Michelot's iteration from a lower bound. */
ALWAYS_INLINE Vector simplex_shift(Bandit bandit, int lane, Vector shift)
{
    for (;;) {
        Vector sum = {0}, count = {0};
        for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++) {
            Mask is_kept = AT(row->weight[lane]) > shift;
            sum += zero_unless(is_kept, AT(row->weight[lane]));
            count += zero_unless(is_kept, (Vector){0} + 1);
        }
        Vector better = (sum - 1) / count;
        if (!any(better > shift))
            return shift;
        shift = maximum(better, shift);
    }
}

/* π ← the projection of y = π + η·Q onto the simplex. A constant in Q does not matter, so −loss stands for it. */
ALWAYS_INLINE void project(Bandit bandit, int lane, const Stepwise *how, uint64_t step)
{
    Vector inverse = 1 / AT(bandit.block->total[lane]), size = (Vector){0} + how->sizes[step].size;
    if (how->rule.adaptive)
        size = zero_unless(is_moving(bandit.block, lane, how->rule.tolerance),
                           size / (AT(bandit.block->lost[lane]) * inverse));
    /* Any set of actions gives a lower bound of the shift, and those that are in use mostly give the shift itself.
     */
    Vector sum = {0}, count = {0};
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++) {
        Mask is_used = AT(row->weight[lane]) > 0;
        Vector y = AT(row->weight[lane]) * inverse - size * AT(row->loss[lane]);
        AT(row->weight[lane]) = choose(AT(row->theta[lane]) > -INFINITY, y, AT(row->theta[lane]));
        sum += zero_unless(is_used, y);
        count += zero_unless(is_used, (Vector){0} + 1);
    }
    /* The best action has y ≥ 0, so −1 is a lower bound too. */
    Vector shift = simplex_shift(bandit, lane, maximum((sum - 1) / count, (Vector){0} - 1));
    Sums sums = {0};
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++) {
        Vector probability = AT(row->weight[lane]) = maximum(AT(row->weight[lane]) - shift, (Vector){0});
        sums.total += probability;
        sums.lost += probability * AT(row->loss[lane]);
    }
    AT(bandit.block->total[lane]) = sums.total;
    AT(bandit.block->lost[lane]) = sums.lost;
}

ALWAYS_INLINE void step_block(Bandit bandit, size_t first_row, const Stepwise *how, uint64_t step)
{
    for (int lane = 0; lane < BLOCK; lane += LANES)
        if (how->projects)
            project(bandit, lane, how, step);
        else if (how->frozen)
            follow_gradient(bandit, lane, first_row, how, step, CLIPPED);
        else if (how->rule.natural)
            follow_gradient(bandit, lane, first_row, how, step, NATURAL);
        else
            follow_gradient(bandit, lane, first_row, how, step, PLAIN);
}

static BanditOutcome step_tile(const Bandit *tile, uint32_t count, const BanditRow *all_rows, const Stepwise *how,
                               uint64_t steps)
{
    BanditOutcome outcome = {0};
    for (; !outcome.diverged; outcome.steps++) {
        const Bandit *moving[TILE];
        uint32_t moving_count = 0;
        for (uint32_t i = 0; i < count; i++)
            if (!how->rule.adaptive || !has_settled(tile[i].block, how->rule.tolerance))
                moving[moving_count++] = tile + i;
        outcome.settled = !moving_count;
        if (outcome.settled || outcome.steps == steps)
            break;
        for (uint32_t i = 0; i < moving_count; i++)
            step_block(*moving[i], (size_t)(moving[i]->rows - all_rows), how, outcome.steps);
        for (uint32_t i = 0; i < moving_count && !how->projects; i++) {
            for (int lane = 0; lane < BLOCK; lane += LANES)
                recompute(*moving[i], lane);
            outcome.diverged |= !keep_in_range(*moving[i]);
        }
    }
    return outcome;
}

BanditOutcome KERNEL(stepwise)(const BanditSpan *span, const Stepwise *how, uint64_t steps)
{
    BanditOutcome all = {.settled = true};
    for (uint32_t block = 0; block < span->count;) {
        Bandit tile[TILE];
        uint32_t count = take_tile(span, &block, how->rule.entropy, tile);
        merge_outcomes(&all, step_tile(tile, count, span->rows, how, steps));
    }
    return all;
}
