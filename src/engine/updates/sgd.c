/* θ ← θ + η·g */
#include "engine/updates/optimiser.h"

static Accumulator begin(Optimiser *optimiser, double step_size, double square)
{
    (void)square;
    return (Accumulator){optimiser->parameters, step_size};
}

const OptimiserKind sgd_optimiser = {.begin = begin};
