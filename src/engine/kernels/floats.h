/* The widest vector of float32 in the instruction set that this file is compiled for. Multiply-adds are fused in
 * every set, so all round alike. */
#ifndef ENGINE_KERNELS_FLOATS_H
#define ENGINE_KERNELS_FLOATS_H

#include "engine/kernels/vector.h"

enum { FLOAT_LANES = 2 * LANES };

typedef float Floats __attribute__((vector_size(sizeof(Vector))));
typedef int32_t FloatMask __attribute__((vector_size(sizeof(Vector))));
typedef Floats __attribute__((may_alias, aligned(sizeof(float)))) StoredFloats;
#define FLOATS_AT(element) (*(StoredFloats *)&(element))

/* Subtracting 0 changes no number, not even −0. */
ALWAYS_INLINE Floats every(float x) { return x - (Floats){0}; }

/* a·b + c */
ALWAYS_INLINE Floats fused(Floats a, Floats b, Floats c)
{
#if LANES == 8
    return _mm512_fmadd_ps(a, b, c);
#elif LANES == 4
    return _mm256_fmadd_ps(a, b, c);
#else
    return (Floats){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]), fmaf(a[3], b[3], c[3])};
#endif
}

/* BLOCK numbers, whatever the set. */
typedef float FloatBlock __attribute__((vector_size(BLOCK * sizeof(float))));
typedef FloatBlock __attribute__((may_alias, aligned(sizeof(float)))) StoredFloatBlock;
#define FLOAT_BLOCK_AT(element) (*(StoredFloatBlock *)&(element))

/* NaN stays NaN in both. */
ALWAYS_INLINE Floats at_least(float limit, Floats x)
{
#if LANES == 8
    return _mm512_max_ps(every(limit), x);
#elif LANES == 4
    return _mm256_max_ps(every(limit), x);
#else
    return (Floats)(((FloatMask)every(limit) & (limit > x)) | ((FloatMask)x & ~(limit > x)));
#endif
}

ALWAYS_INLINE Floats at_most(float limit, Floats x)
{
#if LANES == 8
    return _mm512_min_ps(every(limit), x);
#elif LANES == 4
    return _mm256_min_ps(every(limit), x);
#else
    return -at_least(-limit, -x);
#endif
}

#endif
