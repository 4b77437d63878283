/* The widest vector of the instruction set that this file is compiled for, and exp on it. */
#ifndef ENGINE_VECTOR_H
#define ENGINE_VECTOR_H

#include <math.h>

#include "engine/kernels/kernels.h"

#if defined(KERNELS_AVX512)
#include <immintrin.h>
#define KERNEL(name) name##_avx512
#define LANES 8
#elif defined(KERNELS_AVX2)
#include <immintrin.h>
#define KERNEL(name) name##_avx2
#define LANES 4
#else
#define KERNEL(name) name##_portable
#define LANES 2
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef double Vector __attribute__((vector_size(LANES * sizeof(double))));
typedef int64_t Mask __attribute__((vector_size(sizeof(Vector))));
typedef uint64_t Bits __attribute__((vector_size(sizeof(Vector))));
typedef Vector __attribute__((may_alias)) StoredVector;

/* The vector that starts at an aligned double. */
#define AT(element) (*(StoredVector *)&(element))

INLINE bool any(Mask mask)
{
#if LANES == 8
    return _mm512_movepi64_mask((__m512i)mask) != 0;
#elif LANES == 4
    return _mm256_movemask_pd((__m256d)mask) != 0;
#else
    return (mask[0] | mask[1]) != 0;
#endif
}

INLINE Vector zero_unless(Mask mask, Vector x) { return (Vector)((Mask)x & mask); }

INLINE Vector square_root(Vector x)
{
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = sqrt(x[lane]);
    return x;
}

/* Taylor's polynomial of exp, of an even degree up to 12. Estrin's scheme shortens the chain of operations. */
INLINE Vector exp_series(Vector x, int degree)
{
    static const double inverse_factorial[] = {
        1,          1,           1.0 / 2,      1.0 / 6,       1.0 / 24,       1.0 / 120,      1.0 / 720,
        1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600};
    Vector square = x * x, power = square, terms[6] = {x};
    int count = degree / 2;
    UNROLLED
    for (int i = 1; i < count; i++)
        terms[i] = x * inverse_factorial[2 * i + 1] + inverse_factorial[2 * i];
    terms[count - 1] += square * inverse_factorial[degree];
    UNROLLED
    for (int stride = 1; stride < count; stride *= 2, power *= power)
        UNROLLED
    for (int i = 0; i + stride < count; i += 2 * stride)
        terms[i] += power * terms[i + stride];
    return 1 + terms[0];
}

/* Within three units in the last place. A library call here would cost more than the rest of a step.
 * Below −650 it gives 0, which keeps products clear of subnormal numbers; above 650, NaN. */
INLINE Vector exp_vector(Vector x)
{
    const double log2_e = 0x1.71547652b82fep0, ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    const double rounder = 0x1.8p52 + 1023; /* adding it leaves a biased exponent in the low bits */
    Vector rounded = x * log2_e + rounder, k = rounded - rounder;
    Vector result = exp_series((x - k * ln2_high) - k * ln2_low, 12) * (Vector)((Bits)rounded << 52);
    return (Vector)(((Mask)result & ~(x < -650)) | (x > 650));
}

/* Weights are not normalised. While their total stays in this range, no pass for the largest logit is needed. */
#define SMALLEST_TOTAL 1e-20
#define LARGEST_TOTAL 1e20

/* Shifts one state's logits so that the largest is 0. False if that one is not finite, or any is NaN. */
static inline bool recentre(double *theta, size_t actions, size_t stride)
{
    double top = -INFINITY;
    for (size_t a = 0; a < actions; a++) {
        if (isnan(theta[a * stride]))
            return false;
        top = theta[a * stride] > top ? theta[a * stride] : top;
    }
    for (size_t a = 0; a < actions; a++)
        theta[a * stride] -= top;
    return isfinite(top);
}

#endif
