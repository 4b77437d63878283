/* Upper bounds on a run's steps, interactions and epochs, for checking results that were computed elsewhere. */
#ifndef SPEC_RUN_LIMITS_H
#define SPEC_RUN_LIMITS_H

#include "spec/spec.h"

/* The columns before it are the counts. */
enum { COUNT_COLUMNS = DYNPG_SECONDS };

typedef struct {
    double most[COUNT_COLUMNS];
    bool steps_interact; /* each takes an interaction or more */
} RunLimits;

RunLimits run_limits_of(const Spec *spec);

/* Checks a run's result, or a point of its trace. */
bool run_limits_check(const RunLimits *limits, const double point[DYNPG_COLUMNS], GError **error);

static inline bool is_count(double x, double least, double most)
{
    return x >= least && x <= most && x == floor(x);
}

#endif
