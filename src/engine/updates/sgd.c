/* θ ← θ + η·g */
#include "engine/updates/optimiser.h"

static Moments moments(const DynpgOptimizer *settings)
{
    (void)settings;
    return (Moments){0};
}

static double step_for(const DynpgOptimizer *settings, double move, double gradient)
{
    (void)settings;
    return move / gradient;
}

const OptimiserKind sgd_optimiser = {moments, .step_for = step_for};
