/* The arithmetic of the optimisers; see Moments. */
#ifndef ENGINE_KERNELS_MOMENTS_H
#define ENGINE_KERNELS_MOMENTS_H

#include "engine/kernels/vector.h"

/* A moment that only decays would end among the subnormal numbers, which are slow. */
ALWAYS_INLINE Vector flushed(Vector x) { return zero_unless(~(magnitude(x) < 1e-300), x); }

/* Takes in the gradient of the parameters from this index on, and returns their move. */
ALWAYS_INLINE Vector move_of(Moments moments, MoveSize size, size_t index, Vector gradient)
{
    if (moments.count == 0)
        return size.size * gradient;
    Vector decayed = moments.first_decay * AT(moments.first[index]);
    if (moments.count == 1)
        return size.size * (AT(moments.first[index]) = flushed(decayed + gradient));
    Vector mean = AT(moments.first[index]) = flushed(decayed + (1 - moments.first_decay) * gradient);
    Vector square = AT(moments.second[index]) = flushed(moments.second_decay * AT(moments.second[index]) +
                                                        (1 - moments.second_decay) * (gradient * gradient));
    return size.size * mean / (square_root(square) + size.eps);
}

#endif
