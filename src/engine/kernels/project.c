/* Projected mirror ascent on tabular bandits. */
#include "engine/kernels/bandit.h"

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

ALWAYS_INLINE void sum_weights(Bandit bandit, int lane)
{
    Sums sums = {0};
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++) {
        sums.total += AT(row->weight[lane]);
        sums.lost += AT(row->weight[lane]) * AT(row->loss[lane]);
    }
    AT(bandit.block->total[lane]) = sums.total;
    AT(bandit.block->lost[lane]) = sums.lost;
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
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++)
        AT(row->weight[lane]) = maximum(AT(row->weight[lane]) - shift, (Vector){0});
    sum_weights(bandit, lane);
}

/* On the line, each action in use moves by its state's mean loss less its own. Returns how far that can go. */
ALWAYS_INLINE Vector begin_line(Bandit bandit, int lane, PathRow *path)
{
    Vector sum = {0}, count = {0}, fastest = {0};
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++) {
        sum += zero_unless(AT(row->weight[lane]) > 0, AT(row->loss[lane]));
        count += zero_unless(AT(row->weight[lane]) > 0, (Vector){0} + 1);
    }
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++, path++) {
        Vector probability = AT(path->start[lane]) = AT(row->weight[lane]),
               slope = sum / count - AT(row->loss[lane]);
        Mask enters = (slope > 0) & (AT(row->theta[lane]) > -INFINITY);
        AT(path->slope[lane]) = zero_unless(probability > 0, slope);
        fastest = maximum(
            fastest, choose(probability > 0, -slope / probability, zero_unless(enters, (Vector){0} + INFINITY)));
    }
    return 1 / magnitude(fastest);
}

/* Brings the weights to where the line has led. */
static void arrive(Bandit bandit, const PathRow *path)
{
    for (int lane = 0; lane < BLOCK && path->travelled > 0; lane += LANES) {
        for (uint32_t a = 0; a < bandit.actions; a++)
            AT(bandit.rows[a].weight[lane]) =
                maximum(AT(path[a].start[lane]) + path->travelled * AT(path[a].slope[lane]), (Vector){0});
        sum_weights(bandit, lane);
    }
}

static void turn(Bandit bandit, PathRow *path, const Stepwise *how, uint64_t step)
{
    arrive(bandit, path);
    path->travelled = 0;
    path->room = how->rule.adaptive ? 0 : INFINITY;
    for (int lane = 0; lane < BLOCK; lane += LANES) {
        project(bandit, lane, how, step);
        Vector room = how->rule.adaptive ? (Vector){0} : begin_line(bandit, lane, path);
        for (int i = 0; i < LANES; i++)
            path->room = room[i] < path->room ? room[i] : path->room;
    }
}

BanditOutcome KERNEL(project)(const BanditSpan *span, const Stepwise *how, uint64_t steps)
{
    BanditOutcome all = {.settled = true};
    for (uint32_t block = 0; block < span->count; block++) {
        Bandit bandit = bandit_at(span, block, 0);
        PathRow *path = how->paths + span->first_row[block];
        BanditOutcome outcome = {0};
        for (;; outcome.steps++) {
            double travelled = path->travelled;
            for (; outcome.steps < steps && travelled + how->sizes[outcome.steps].size < path->room;
                 outcome.steps++)
                travelled += how->sizes[outcome.steps].size;
            path->travelled = travelled;
            outcome.settled = how->rule.adaptive && has_settled(bandit.block, how->rule.tolerance);
            if (outcome.settled || outcome.steps == steps)
                break;
            turn(bandit, path, how, outcome.steps);
        }
        arrive(bandit, path);
        merge_outcomes(&all, outcome);
    }
    return all;
}
