/* By conjugate gradients, with the diagonal of Σ w·π·∇logit·∇logitᵀ as the preconditioner. That makes the result
 * independent of the features' scales, and takes few rounds where they are an aggregation. */
#include "engine/policies/fisher.h"

#include <string.h>

void function_tangent(const Function *function, const WeightedStates *where, const double *change, double *moves)
{
    for (uint32_t i = 0; i < where->count; i++) {
        PairRange pairs = pairs_of(where->mdp, weighted_state(where, i));
        function->kind->tangent(function, pairs, change, moves + pairs.first);
    }
}

/* sum ← Σ_s w(s)·Σ_a π·(number − its mean under π)·∇logit. It overwrites the numbers. */
static void pull_back(const Function *function, const WeightedStates *where, double *numbers, double *sum,
                      size_t count)
{
    memset(sum, 0, count * sizeof *sum);
    for (uint32_t i = 0; i < where->count; i++) {
        uint32_t state = weighted_state(where, i);
        PairRange pairs = pairs_of(where->mdp, state);
        double *row = numbers + pairs.first, mean = dot(where->policy + pairs.first, row, pairs.count);
        for (uint32_t a = 0; a < pairs.count; a++)
            row[a] = where->policy[pairs.first + a] * (row[a] - mean);
        function->kind->backward(function, pairs, row, (Accumulator){sum, where->weights[state]});
    }
}

uint64_t fisher_fit(const Function *function, const WeightedStates *where, const RayRoom *room, bool are_estimates)
{
    /* F is singular wherever a change leaves the policy as it is, so a share of the diagonal is added. */
    const double damping = are_estimates ? 1e-3 : 1e-10, accuracy = are_estimates ? 1e-6 : 1e-20;
    const unsigned most_rounds = are_estimates ? 10 : 200;
    size_t count = function->kind->parameter_count(function);
    double *x = memset(room->parameter_moves, 0, count * sizeof *x), *residual = room->workspace;
    double *diagonal = residual + count, *direction = diagonal + count, *image = direction + count;
    memset(diagonal, 0, 2 * count * sizeof *diagonal);
    for (uint32_t i = 0; i < where->count; i++) {
        uint32_t state = weighted_state(where, i);
        PairRange pairs = pairs_of(where->mdp, state);
        function->kind->add_squares(function, pairs, where->policy + pairs.first,
                                    (Accumulator){diagonal, where->weights[state]});
    }
    pull_back(function, where, room->moves, residual, count);
    /* In units of the largest entry, so that no square underflows. */
    double unit = max_norm(residual, count), first_size = 0, before = INFINITY;
    for (size_t j = 0; j < count && unit > 0; j++)
        residual[j] /= unit;
    unsigned round = 0;
    for (; round < most_rounds; round++) {
        double size = 0;
        for (size_t j = 0; j < count; j++)
            size += residual[j] * (image[j] = diagonal[j] > DBL_MIN ? residual[j] / diagonal[j] : 0);
        first_size = round ? first_size : size;
        if (!(size > accuracy * first_size))
            break;
        for (size_t j = 0; j < count; j++)
            direction[j] = image[j] + size / before * direction[j];
        function_tangent(function, where, direction, room->moves);
        pull_back(function, where, room->moves, image, count);
        for (size_t j = 0; j < count; j++)
            image[j] += damping * diagonal[j] * direction[j];
        double step = size / dot(direction, image, count);
        if (!(step > 0 && isfinite(step)))
            break;
        for (size_t j = 0; j < count; j++) {
            x[j] += unit * step * direction[j];
            residual[j] -= step * image[j];
        }
        before = size;
    }
    function_tangent(function, where, x, room->moves);
    return (round + 2) * (4 * count + 2 * function->kind->work(function) * where->count / where->mdp->state_count);
}
