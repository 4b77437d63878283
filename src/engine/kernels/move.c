/* An optimiser's step on any vector of parameters. */
#include "engine/kernels/moments.h"

void KERNEL(drain)(double scale, double *from, double *to, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        AT(to[i]) += scale * AT(from[i]);
        AT(from[i]) = (Vector){0};
    }
    for (; i < count; i++) {
        to[i] += scale * from[i];
        from[i] = 0;
    }
}

void KERNEL(move)(const Moments *moments, MoveSize size, double *gradient, double *parameters, size_t count)
{
    const Moments own = *moments;
    for (size_t i = 0; i < count; i += LANES)
        AT(gradient[i]) = move_of(own, size, i, AT(gradient[i]));
    KERNEL(drain)(1, gradient, parameters, count);
}
