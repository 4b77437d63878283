/* Polyak's heavy ball: m ← β·m + g, and θ ← θ + η·m. */
#include "engine/updates/optimiser.h"

static Moments moments(const DynpgOptimizer *settings) { return (Moments){1, settings->beta}; }

/* A steady gradient adds up to 1/(1−β) times itself. */
static double step_for(const DynpgOptimizer *settings, double move, double gradient)
{
    return (1 - settings->beta) * move / gradient;
}

const OptimiserKind momentum_optimiser = {moments, .step_for = step_for};
