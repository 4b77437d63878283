/* θ ← θ + ℓ·g/√(mean ‖g‖²), with the mean over the recent steps. The auto schedule uses it for sampled gradients: a
 * step has the length ℓ on average, at any scale of the rewards. */
#include "engine/numeric.h"
#include "engine/updates/optimiser.h"

enum { MEAN_SQUARE, STEPS, SCALARS };
enum { REMEMBERED_STEPS = 20 };
static const double step_length = 0.15;

static Accumulator begin(Optimiser *optimiser, double step_size, double square)
{
    (void)step_size;
    double *state = optimiser->state;
    state[MEAN_SQUARE] += (square - state[MEAN_SQUARE]) / smaller(++state[STEPS], REMEMBERED_STEPS);
    return (Accumulator){optimiser->parameters,
                         state[MEAN_SQUARE] > 0 ? step_length / sqrt(state[MEAN_SQUARE]) : 0};
}

const OptimiserKind normalised_optimiser = {.scalars = SCALARS, .begin = begin};
