/* Exact steps on tabular bandits with an optimiser's moments, or PPO's clip. */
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
        /* As the error vanishes, a natural step would grow without bound, and no action could come back. */
        Vector factor = zero_unless(moving, normaliser(&states, direction));
        for (uint32_t a = 0; a < bandit.actions; a++, index += BLOCK)
            AT(bandit.rows[a].theta[lane]) += zero_unless(
                moving, move_of(moments, size, index,
                                maximum(factor * gradient_of(&states, a, direction), (Vector){0} - LONGEST_FALL)));
    } else {
        for (uint32_t a = 0; a < bandit.actions; a++, index += BLOCK)
            AT(bandit.rows[a].theta[lane]) += move_of(moments, size, index, gradient_of(&states, a, direction));
    }
}

ALWAYS_INLINE void step_block(Bandit bandit, size_t first_row, const Stepwise *how, uint64_t step)
{
    for (int lane = 0; lane < BLOCK; lane += LANES)
        if (how->frozen)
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
        for (uint32_t i = 0; i < moving_count; i++) {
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
