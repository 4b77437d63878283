/* One method's scores on several models, aggregated as by Agarwal et al., "Deep reinforcement learning at the edge
 * of the statistical precipice" (2021), and their library rliable. */
#ifndef RESULTS_AGGREGATE_H
#define RESULTS_AGGREGATE_H

#include "results/statistics.h"
#include "support/problem.h"

enum { PROFILE_LEVELS = 101 };

static inline double profile_level(size_t index) { return (double)index / (PROFILE_LEVELS - 1); }

typedef struct {
    double iqm;                     /* of all runs */
    double mean, median;            /* of the models' means */
    double profile[PROFILE_LEVELS]; /* the share of all runs that score above each level */
    /* By a percentile bootstrap that redraws each model's runs among themselves; NAN if no model has two. */
    Interval iqm_interval;
    double profile_low[PROFILE_LEVELS], profile_high[PROFILE_LEVELS];
} Aggregate;

/* Each model has a GArray of at least one score. A run without a value scores −∞, and a statistic that depends on
 * one is not finite. The same scores always give the same result. */
bool aggregate_scores(const GPtrArray *models, Aggregate *aggregate, GError **error);

#endif
