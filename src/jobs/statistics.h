/* Statistics of a sample. */
#ifndef JOBS_STATISTICS_H
#define JOBS_STATISTICS_H

#include <stddef.h>

enum { MEAN, MEDIAN, Q25, Q75, LEAST, MOST, STATISTICS };
extern const char *const statistic_names[STATISTICS];

/* Reorders the sample, which is not empty. Quantiles interpolate linearly, as NumPy's do. */
void statistics_of(double *sample, size_t count, double *statistics);

#endif
