/* Exact gradient ascent on tabular softmax bandits, many steps on a few blocks at a time. */
#include "engine/kernels/bandit.h"

typedef struct {
    Vector scale[BLOCK / LANES], regret[BLOCK / LANES];
    Way way;
} FixedStep;

/* No logit moves further than rate·regret, and among many actions most move far less. The way is chosen for the
 * whole block, which is the same in every instruction set. */
ALWAYS_INLINE void plan_fixed_step(Bandit bandit, bool natural, double size, FixedStep *step)
{
    Vector reach = {0};
    EACH (part, BLOCK / LANES) {
        Vector rate = size * AT(bandit.block->rate[part * LANES]),
               inverse = 1 / AT(bandit.block->total[part * LANES]);
        step->regret[part] = AT(bandit.block->lost[part * LANES]) * inverse;
        step->scale[part] = natural ? rate : rate * inverse;
        reach = part ? maximum(reach, rate * step->regret[part]) : rate * step->regret[part];
    }
    step->way = natural || bandit.entropy > 0           ? FULL_EXP
                : !exceeds(reach, short_limit)          ? SHORT_SERIES
                : !exceeds(reach, long_limit)           ? LONG_SERIES
                : !exceeds(reach, 0.1 * bandit.actions) ? GUARDED_SERIES
                                                        : FULL_EXP;
}

ALWAYS_INLINE bool take_fixed_step(Bandit bandit, bool natural, const FixedStep *step)
{
    for (int part = 0, lane = 0; lane < BLOCK; part++, lane += LANES) {
        Vector scale = step->scale[part], regret = step->regret[part];
        if (step->way == SHORT_SERIES)
            move(bandit, lane, (Step){scale, regret, false, SHORT_SERIES});
        else if (step->way == LONG_SERIES)
            move(bandit, lane, (Step){scale, regret, false, LONG_SERIES});
        else if (step->way == GUARDED_SERIES)
            move(bandit, lane, (Step){scale, regret, false, GUARDED_SERIES});
        else
            move(bandit, lane, (Step){scale, regret, natural, FULL_EXP});
    }
    return step->way <= LONG_SERIES || keep_in_range(bandit);
}

/* A plain step has length 1. A natural step has size 1/regret, which lowers each logit by its loss in
 * units of the error that is left. */
ALWAYS_INLINE bool step_adaptively(Bandit bandit, double tolerance, bool natural)
{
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
        move(bandit, lane, (Step){zero_unless(moving, scale), regret, natural, FULL_EXP});
    }
    return keep_in_range(bandit);
}

ALWAYS_INLINE BanditOutcome ascend_tile(const Bandit *tile, uint32_t count, BanditRule rule, uint64_t steps)
{
    BanditOutcome outcome = {0};
    for (; !outcome.diverged; outcome.steps++) {
        outcome.settled = rule.adaptive;
        for (uint32_t i = 0; i < count && outcome.settled; i++)
            outcome.settled = has_settled(tile[i].block, rule.tolerance);
        if (outcome.settled || outcome.steps == steps)
            break;
        FixedStep planned[TILE];
        for (uint32_t i = 0; i < count && !rule.adaptive; i++)
            plan_fixed_step((Bandit){tile[i].block, NULL, tile[i].actions, rule.entropy}, rule.natural,
                            rule.sizes ? rule.sizes[outcome.steps] : 1, planned + i);
        for (uint32_t i = 0; i < count; i++) {
            Bandit bandit = {tile[i].block, tile[i].rows, tile[i].actions, rule.entropy};
            outcome.diverged |= rule.adaptive ? !step_adaptively(bandit, rule.tolerance, rule.natural)
                                              : !take_fixed_step(bandit, rule.natural, planned + i);
        }
    }
    return outcome;
}

BanditOutcome KERNEL(ascend)(const BanditSpan *span, const BanditRule *rule, uint64_t steps)
{
    BanditOutcome all = {.settled = true};
    for (uint32_t b = 0; b < span->count;) {
        Bandit tile[TILE];
        uint32_t count = take_tile(span, &b, rule->entropy, tile);
        /* Passing a constant rule makes the compiler specialise the loops for the plain algorithm. */
        BanditOutcome outcome = rule->natural || rule->adaptive || rule->entropy > 0
                                    ? ascend_tile(tile, count, *rule, steps)
                                : rule->sizes ? ascend_tile(tile, count, (BanditRule){.sizes = rule->sizes}, steps)
                                              : ascend_tile(tile, count, (BanditRule){0}, steps);
        merge_outcomes(&all, outcome);
    }
    return all;
}
