/* By conjugate gradients, with the function's own diagonal as the preconditioner. */
#include "engine/policies/fisher.h"

#include <string.h>

#include "engine/parallel.h"

/* sum ← Σ_s w(s)·Σ_a π·(number − its mean under π)·∇logit. It overwrites the numbers. */
static void pull_back(const Function *function, const WeightedStates *where, double *numbers, double *sum,
                      size_t count)
{
    for (size_t i = 0; i < where->states.count; i++) {
        uint32_t state = state_at(where->states, i);
        PairRange pairs = pairs_of(where->mdp, state);
        double *row = numbers + pairs.first, mean = dot(where->policy + pairs.first, row, pairs.count);
        for (uint32_t a = 0; a < pairs.count; a++)
            row[a] = where->weights[state] * (where->policy[pairs.first + a] * (row[a] - mean));
    }
    function->kind->backward(function, rows_by_pair(where->mdp, where->states), numbers,
                             (Accumulator){memset(sum, 0, count * sizeof *sum), 1});
}

/* F is singular wherever a change leaves the policy as it is, so a share of the diagonal is added. */
typedef struct {
    double damping, accuracy;
    unsigned most_rounds;
} Care;

/* A curved function's fit holds only near by, and float32 has few digits. */
static Care care_for(const Function *function, bool are_estimates)
{
    if (function->kind->is_curved)
        return (Care){1e-2, 1e-6, 10};
    return are_estimates ? (Care){1e-3, 1e-6, 10} : (Care){1e-10, 1e-20, 200};
}

bool fisher_fit(const Function *function, const WeightedStates *where, const RayRoom *room, bool are_estimates,
                const DynpgHost *host)
{
    const Care care = care_for(function, are_estimates);
    const Rows rows = rows_by_pair(where->mdp, where->states);
    size_t count = parameter_count(function);
    double *x = memset(room->parameter_moves, 0, count * sizeof *x), *residual = room->workspace;
    double *diagonal = residual + count, *direction = diagonal + count, *image = direction + count;
    function->kind->add_diagonal(function, where, memset(diagonal, 0, 2 * count * sizeof *diagonal));
    pull_back(function, where, room->moves, residual, count);
    /* In units of the largest entry, so that no square underflows. */
    double unit = max_norm(residual, count), first_size = 0, before = INFINITY;
    for (size_t j = 0; j < count && unit > 0; j++)
        residual[j] /= unit;
    unsigned round = 0;
    for (; round < care.most_rounds; round++) {
        if (host_interrupted(host))
            return false;
        double size = 0;
        for (size_t j = 0; j < count; j++)
            size += residual[j] * (image[j] = diagonal[j] > DBL_MIN ? residual[j] / diagonal[j] : 0);
        first_size = round ? first_size : size;
        if (!(size > care.accuracy * first_size))
            break;
        for (size_t j = 0; j < count; j++)
            direction[j] = image[j] + size / before * direction[j];
        function->kind->tangent(function, rows, direction, room->moves);
        pull_back(function, where, room->moves, image, count);
        for (size_t j = 0; j < count; j++)
            image[j] += care.damping * diagonal[j] * direction[j];
        double step = size / dot(direction, image, count);
        if (!(step > 0 && isfinite(step)))
            break;
        for (size_t j = 0; j < count; j++) {
            x[j] += unit * step * direction[j];
            residual[j] -= step * image[j];
        }
        before = size;
    }
    function->kind->tangent(function, rows, x, room->moves);
    *function->work += 4 * count * (round + 2);
    return true;
}
