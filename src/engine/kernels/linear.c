/* The exact gradient of a log-linear policy on dense features. */
#include "engine/kernels/bandit.h"

/* θ = Φw, shifted so that the largest is 0. False if it is not finite. */
ALWAYS_INLINE bool set_linear_logits(Bandit bandit, int lane, const double *matrix, const LinearPolicy *policy)
{
    Vector top = (Vector){0} - INFINITY, check = {0};
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions;
         row++, matrix += (size_t)policy->count * BLOCK) {
        Vector sums[ABREAST] = {{0}};
        for (size_t f = 0; f < policy->count; f += ABREAST)
            EACH (k, ABREAST)
                sums[k] += policy->weights[f + (size_t)k] * AT(matrix[(f + (size_t)k) * BLOCK]);
        Vector logit = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        check += 0 * logit;
        top = maximum(top,
                      AT(row->theta[lane]) = choose(AT(row->theta[lane]) > -INFINITY, logit, AT(row->theta[lane])));
    }
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++)
        AT(row->theta[lane]) -= top;
    return !any(check != 0);
}

ALWAYS_INLINE void add_linear_slopes(Bandit bandit, int lane, const double *matrix, uint32_t count, double *slopes)
{
    Vector inverse = 1 / AT(bandit.block->total[lane]), regret = AT(bandit.block->lost[lane]) * inverse;
    Vector scale = AT(bandit.block->rate[lane]) * inverse;
    for (BanditRow *row = bandit.rows; row < bandit.rows + bandit.actions; row++, matrix += (size_t)count * BLOCK) {
        Vector change =
            scale * AT(row->weight[lane]) * (regret - soft_loss(bandit, AT(row->loss[lane]), AT(row->theta[lane])));
        for (size_t f = 0; f < count; f += ABREAST)
            EACH (k, ABREAST)
                AT(slopes[(f + (size_t)k) * BLOCK]) += change * AT(matrix[(f + (size_t)k) * BLOCK]);
    }
}

bool KERNEL(linear)(const BanditSpan *span, const LinearPolicy *policy, double *slopes)
{
    bool finite = true;
    for (uint32_t b = 0; b < span->count; b++)
        for (int lane = 0; lane < BLOCK; lane += LANES) {
            Bandit bandit = bandit_at(span, b, policy->entropy);
            const double *matrix = policy->matrix + (size_t)span->first_row[b] * policy->count * BLOCK + lane;
            finite &= set_linear_logits(bandit, lane, matrix, policy);
            recompute(bandit, lane);
            add_linear_slopes(bandit, lane, matrix, policy->count, slopes + lane);
        }
    return finite;
}
