/* Kingma and Ba's Adam, ascending: θ ← θ + η·m̂/(√v̂ + eps), where m̂ = m/(1 − β₁ᵗ) and v̂ = v/(1 − β₂ᵗ). */
#include <math.h>

#include "engine/updates/optimiser.h"

static Moments moments(const DynpgOptimizer *settings) { return (Moments){2, settings->beta1, settings->beta2}; }

/* The corrections are 1 − β₁ᵗ and 1 − β₂ᵗ. They go into η and eps, which saves two divisions for each parameter. */
static MoveSize next(const DynpgOptimizer *settings, double *corrections, double step_size)
{
    corrections[0] += (1 - settings->beta1) * (1 - corrections[0]);
    corrections[1] += (1 - settings->beta2) * (1 - corrections[1]);
    double root = sqrt(corrections[1]);
    return (MoveSize){step_size * root / corrections[0], settings->eps * root};
}

static double step_for(const DynpgOptimizer *settings, double move, double gradient)
{
    (void)settings, (void)gradient;
    return move;
}

const OptimiserKind adam_optimiser = {moments, next, step_for};
