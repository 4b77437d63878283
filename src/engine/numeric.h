/* Scalar functions whose bits are the same on every processor, which libm's are not. */
#ifndef ENGINE_NUMERIC_H
#define ENGINE_NUMERIC_H

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/inline.h"

#define UNIT_ROUNDOFF (DBL_EPSILON / 2)
/* Counts stay exact as float64, in traces and in JSON. */
#define LARGEST_COUNT (UINT64_C(1) << 53)

__attribute__((const)) double stable_exp(double x);
__attribute__((const)) double stable_log(double x);
__attribute__((const)) double stable_pow(double x, double y);

/* fmax and fmin are calls unless NaN may be ignored. */
static inline double larger(double a, double b) { return a > b ? a : b; }
static inline double smaller(double a, double b) { return a < b ? a : b; }
static inline uint64_t fewer(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* The least and the most of some numbers. */
typedef struct {
    double least, most;
} Extent;

static const Extent no_extent = {INFINITY, -INFINITY};

static inline void extent_join(Extent *all, Extent part)
{
    *all = (Extent){smaller(all->least, part.least), larger(all->most, part.most)};
}

static inline void extent_add(Extent *all, double x) { extent_join(all, (Extent){x, x}); }

/* Rounds up to a count from 1 to LARGEST_COUNT. */
static inline uint64_t count_from(double x)
{
    return x > 1 ? (uint64_t)ceil(smaller(x, (double)LARGEST_COUNT)) : 1;
}

static inline double max_norm(const double *x, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = larger(largest, fabs(x[i]));
    return largest;
}

/* Two doubles in a row, which every processor takes as one vector. */
typedef double Double2 __attribute__((vector_size(2 * sizeof(double))));
typedef Double2 __attribute__((may_alias, aligned(sizeof(double)))) StoredDouble2;
#define DOUBLE2_AT(element) (*(StoredDouble2 *)&(element))

/* Four running sums, for speed, in an order that never changes. */
static inline double dot(const double *x, const double *y, size_t count)
{
    Double2 low = {0}, high = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        low += DOUBLE2_AT(x[i]) * DOUBLE2_AT(y[i]);
        high += DOUBLE2_AT(x[i + 2]) * DOUBLE2_AT(y[i + 2]);
    }
    double first = low[0];
    for (; i < count; i++)
        first += x[i] * y[i];
    return (first + low[1]) + (high[0] + high[1]);
}

/* Σ weights[i]·x[indices[i]], likewise. */
ALWAYS_INLINE double sparse_dot(const double *weights, const uint32_t *indices, size_t count, const double *x)
{
    Double2 low = {0}, high = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        low += DOUBLE2_AT(weights[i]) * (Double2){x[indices[i]], x[indices[i + 1]]};
        high += DOUBLE2_AT(weights[i + 2]) * (Double2){x[indices[i + 2]], x[indices[i + 3]]};
    }
    if (count & 2)
        low += DOUBLE2_AT(weights[i]) * (Double2){x[indices[i]], x[indices[i + 1]]};
    low += high;
    return count & 1 ? low[0] + low[1] + weights[count - 1] * x[indices[count - 1]] : low[0] + low[1];
}

/* For a pass over many such rows. What it reads once should not push x out of the cache. */
ALWAYS_INLINE void fetch_ahead(const double *weights, const uint32_t *indices)
{
    __builtin_prefetch((const void *)((uintptr_t)weights + 2048), 0, 0);
    __builtin_prefetch((const void *)((uintptr_t)weights + 2112), 0, 0);
    __builtin_prefetch((const void *)((uintptr_t)indices + 2048), 0, 0);
}

static inline double mean_of(const double *x, size_t count)
{
    /* From the first, so that equal numbers are exactly their mean. */
    double sum = 0;
    for (size_t i = 1; i < count; i++)
        sum += x[i] - x[0];
    return x[0] + sum / (double)count;
}

static inline double variance_of(const double *x, size_t count)
{
    double mean = mean_of(x, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    return squares / (double)count;
}

/* −Σ p·log p */
static inline double entropy_of(const double *probabilities, size_t count)
{
    double entropy = 0;
    for (size_t i = 0; i < count; i++)
        entropy -= probabilities[i] > 0 ? probabilities[i] * stable_log(probabilities[i]) : 0;
    return entropy;
}

#endif
