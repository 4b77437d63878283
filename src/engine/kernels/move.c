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

void KERNEL(move)(const Moments *moments, MoveSize size, double factor, double *gradient, double *parameters,
                  size_t count)
{
    const Moments own = *moments;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        AT(parameters[i]) += move_of(own, size, i, factor * AT(gradient[i]));
        AT(gradient[i]) = (Vector){0};
    }
    if (i < count) {
        AT(gradient[i]) = move_of(own, size, i, factor * AT(gradient[i]));
        KERNEL(drain)(1, gradient + i, parameters + i, count - i);
    }
}
