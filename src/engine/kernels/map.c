/* exp and log of many numbers. */
#include "engine/kernels/vector.h"

void KERNEL(exp)(double *numbers, size_t count) { exponentiate(numbers, (count + BLOCK - 1) / BLOCK * BLOCK); }

void KERNEL(log)(double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        AT(numbers[i]) = logarithm(AT(numbers[i]));
}
