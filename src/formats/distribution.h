/* Numbers by state, as users give them. */
#ifndef FORMATS_DISTRIBUTION_H
#define FORMATS_DISTRIBUTION_H

#include "formats/labels.h"

/* How far from 1 probabilities may sum. */
#define SUM_TOLERANCE 1e-3

/* From an object by label, whose missing states get the fallback, or an array by position. No number is
 * negative. The caller frees the result. */
double *weights_read(const json_t *value, const Labels *states, double fallback, GError **error);

typedef enum { SUM_IS_ONE, SUM_RESCALED, SUM_IS_WRONG } SumCheck;

/* Rescales weights whose sum is near 1. A sum that is 1 up to rounding stays, so that doing it twice changes
 * nothing. */
SumCheck weights_normalise(double *weights, size_t count, double *sum);

/* weights_normalise, with an error for a wrong sum. */
bool distribution_check(double *weights, size_t count, GError **error);

#endif
