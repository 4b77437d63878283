/* The widest vector of the instruction set that this file is compiled for, and exp on it. */
#ifndef ENGINE_VECTOR_H
#define ENGINE_VECTOR_H

#include <math.h>

#include "engine/inline.h"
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

/* NOLINTBEGIN(bugprone-macro-parentheses): k is a name to declare */
#define EACH(k, count) \
    UNROLLED \
    for (int k = 0; k < (count); k++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef double Vector __attribute__((vector_size(LANES * sizeof(double))));
typedef int64_t Mask __attribute__((vector_size(sizeof(Vector))));
typedef uint64_t Bits __attribute__((vector_size(sizeof(Vector))));
typedef Vector __attribute__((may_alias)) StoredVector;

/* The vector that starts at an aligned double. */
#define AT(element) (*(StoredVector *)&(element))

/* Half a block, in any instruction set. */
typedef double Quad __attribute__((vector_size(HALF_BLOCK * sizeof(double))));
typedef int64_t QuadMask __attribute__((vector_size(sizeof(Quad))));
typedef Quad __attribute__((may_alias)) StoredQuad;
#define QUAD_AT(element) (*(StoredQuad *)&(element))

ALWAYS_INLINE bool any(Mask mask)
{
#if LANES == 8
    return _mm512_movepi64_mask((__m512i)mask) != 0;
#elif LANES == 4
    return _mm256_movemask_pd((__m256d)mask) != 0;
#else
    return (mask[0] | mask[1]) != 0;
#endif
}

/* Whether any lane does. */
ALWAYS_INLINE bool exceeds(Vector x, double limit)
{
#if LANES == 8
    return _mm512_cmp_pd_mask(x, _mm512_set1_pd(limit), _CMP_GT_OQ) != 0;
#else
    return any(x > limit);
#endif
}

ALWAYS_INLINE Vector zero_unless(Mask mask, Vector x) { return (Vector)((Mask)x & mask); }

ALWAYS_INLINE Vector choose(Mask mask, Vector yes, Vector no)
{
    return (Vector)(((Mask)yes & mask) | ((Mask)no & ~mask));
}

ALWAYS_INLINE Vector maximum(Vector a, Vector b)
{
#if LANES == 8
    return _mm512_max_pd(a, b);
#elif LANES == 4
    return _mm256_max_pd(a, b);
#else
    return (Vector){a[0] > b[0] ? a[0] : b[0], a[1] > b[1] ? a[1] : b[1]};
#endif
}

ALWAYS_INLINE Vector square_root(Vector x)
{
#if LANES == 8
    return _mm512_sqrt_pd(x);
#elif LANES == 4
    return _mm256_sqrt_pd(x);
#else
    return (Vector){sqrt(x[0]), sqrt(x[1])};
#endif
}

ALWAYS_INLINE Vector magnitude(Vector x) { return (Vector)((Mask)x & INT64_MAX); }

/* Of positive, normal numbers, to about 10⁻¹⁵: x = 2^e·m with m within a factor √2 of 1, and
 * log m = 2·artanh((m − 1)/(m + 1)). */
ALWAYS_INLINE Vector logarithm(Vector x)
{
    const uint64_t one = 0x3FF0000000000000, root_half = 0x3FE6A09E667F3BCD, two_to_52 = 0x4330000000000000;
    Bits biased = ((Bits)x + (one - root_half)) >> 52;
    Vector m = (Vector)((Bits)x - (biased << 52) + one), e = (Vector)(biased | two_to_52) - (0x1p52 + 1023);
    Vector s = (m - 1) / (m + 1), series = {0};
    EACH (k, 9)
        series = series * (s * s) + 2.0 / (17 - 2 * k);
    return e * M_LN2 + s * series;
}

/* Taylor's polynomial of exp, of an even degree up to 12, in place. Estrin's scheme shortens the chain. */
ALWAYS_INLINE void exp_series(Vector *x, int count, int degree)
{
    static const double inverse_factorial[] = {
        1,          1,           1.0 / 2,      1.0 / 6,       1.0 / 24,       1.0 / 120,      1.0 / 720,
        1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600};
    Vector power[ABREAST], terms[6][ABREAST];
    int pairs = degree / 2;
    EACH (k, count)
        power[k] = (terms[0][k] = x[k]) * x[k];
    EACH (i, pairs - 1)
        EACH (k, count)
            terms[i + 1][k] = x[k] * inverse_factorial[2 * i + 3] + inverse_factorial[2 * i + 2];
    EACH (k, count)
        terms[pairs - 1][k] += power[k] * inverse_factorial[degree];
    EACH (level, 3) {
        EACH (i, (pairs - 1 + (1 << level)) / (2 << level))
            EACH (k, count)
                terms[i << level << 1][k] += power[k] * terms[(2 * i + 1) << level][k];
        EACH (k, count)
            power[k] *= power[k];
    }
    EACH (k, count)
        x[k] = 1 + terms[0][k];
}

/* In place, within three units in the last place. A library call here would cost more than the rest of a step.
 * Below −650 it gives 0, which keeps products clear of subnormal numbers; above 650, NaN. */
ALWAYS_INLINE void exp_vectors(Vector *x, int count)
{
    const double log2_e = 0x1.71547652b82fep0, ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    const double rounder = 0x1.8p52 + 1023; /* adding it leaves a biased exponent in the low bits */
    Vector rounded[ABREAST], rest[ABREAST];
    EACH (k, count)
        rounded[k] = x[k] * log2_e + rounder;
    EACH (k, count)
        rest[k] = (x[k] - (rounded[k] - rounder) * ln2_high) - (rounded[k] - rounder) * ln2_low;
    exp_series(rest, count, 12);
    EACH (k, count)
        rest[k] *= (Vector)((Bits)rounded[k] << 52);
    EACH (k, count)
        x[k] = (Vector)(((Mask)rest[k] & ~(x[k] < -650)) | (x[k] > 650));
}

/* The buffer is a whole number of vectors. */
ALWAYS_INLINE void exponentiate(double *buffer, size_t count)
{
    Vector x[ABREAST];
    for (; count >= ABREAST * LANES; count -= ABREAST * LANES, buffer += ABREAST * LANES) {
        EACH (k, ABREAST)
            x[k] = AT(buffer[k * LANES]);
        exp_vectors(x, ABREAST);
        EACH (k, ABREAST)
            AT(buffer[k * LANES]) = x[k];
    }
    for (; count; count -= LANES, buffer += LANES) {
        x[0] = AT(*buffer);
        exp_vectors(x, 1);
        AT(*buffer) = x[0];
    }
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
