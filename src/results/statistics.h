/* Statistics of a sample. Intervals are at 95%. */
#ifndef RESULTS_STATISTICS_H
#define RESULTS_STATISTICS_H

#include <math.h>

#include "dynpg/run.h"

/* CI_LOW and CI_HIGH are Student's interval for the mean, and STD has n − 1 degrees of freedom. These three are NAN
 * for a single value. */
enum { MEAN, MEDIAN, Q25, Q75, Q05, Q95, LEAST, MOST, IQM, CI_LOW, CI_HIGH, STD, STATISTICS };
extern const char *const statistic_names[STATISTICS];

/* Reorders the sample. Quantiles interpolate linearly, as NumPy's do. All are NAN for an empty one. Infinite
 * entries keep their ranks, and a statistic that depends on one is not finite. */
void statistics_of(double *sample, size_t count, double *statistics);

/* A measure of a trace's column. A policy without a value is worse than any that has one. */
static inline double missing_as_worst(size_t column, double measure)
{
    if (!isnan(measure))
        return measure;
    return column == DYNPG_VALUE ? -INFINITY : INFINITY;
}

typedef struct {
    double low, high;
} Interval;

Interval wilson_interval(double successes, double count);

enum { RESAMPLES = 2000 };

/* The middle 95% of a statistic's resampled values. Reorders them. */
Interval percentile_interval(double *values, size_t count);

/* The percentile bootstrap of the mean, always from the same seed. It suits gaps, which are skewed. The sample
 * must be finite. */
Interval bootstrap_interval(const double *sample, size_t count);

/* P(a < b) + ½·P(a = b) for a draw from each: the Mann-Whitney statistic over the number of pairs. Sorts both. */
double chance_of_less(double *a, size_t a_count, double *b, size_t b_count);

#endif
