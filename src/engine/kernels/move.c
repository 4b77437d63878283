/* An optimiser's step on any vector of parameters. */
#include "engine/kernels/moments.h"

void KERNEL(move)(const Moments *moments, MoveSize size, double *gradient, double *parameters, size_t count)
{
    const Moments own = *moments;
    for (size_t i = 0; i < count; i += LANES)
        AT(gradient[i]) = move_of(own, size, i, AT(gradient[i]));
    for (size_t i = 0; i < count; i++) {
        parameters[i] += gradient[i];
        gradient[i] = 0;
    }
}
