/* A network's activations and their derivatives. */
#include "engine/kernels/floats.h"

/* x·P(x²)/Q(x²), a minimax fit on [−8, 8] whose relative error is 1.6·10⁻⁷ before rounding. */
ALWAYS_INLINE Floats hyperbolic_tangent(Floats x)
{
    static const float p[] = {1.147514981e-05F, 2.955811068e-03F, 1.293035790e-01F, 1};
    static const float q[] = {2.473244141e-07F, 2.393154007e-04F, 2.383579916e-02F, 4.626361210e-01F, 1};
    x = at_most(8, at_least(-8, x));
    Floats square = x * x, above = every(p[0]), below = every(q[0]);
    EACH (i, 3)
        above = fused(above, square, every(p[i + 1]));
    EACH (i, 4)
        below = fused(below, square, every(q[i + 1]));
    return x * above / below;
}

void KERNEL(activate)(bool is_relu, float *numbers, size_t count)
{
    for (size_t i = 0; is_relu && i < count; i += FLOAT_LANES)
        FLOATS_AT(numbers[i]) = at_least(0, FLOATS_AT(numbers[i]));
    for (size_t i = 0; !is_relu && i < count; i += FLOAT_LANES)
        FLOATS_AT(numbers[i]) = hyperbolic_tangent(FLOATS_AT(numbers[i]));
}

void KERNEL(differentiate)(bool is_relu, const float *outputs, float *slopes, size_t count)
{
    for (size_t i = 0; is_relu && i < count; i += FLOAT_LANES)
        FLOATS_AT(slopes[i]) = (Floats)((FloatMask)FLOATS_AT(slopes[i]) & (FLOATS_AT(outputs[i]) > 0));
    for (size_t i = 0; !is_relu && i < count; i += FLOAT_LANES)
        FLOATS_AT(slopes[i]) *= fused(-FLOATS_AT(outputs[i]), FLOATS_AT(outputs[i]), every(1));
}
