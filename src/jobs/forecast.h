/* What a job will do and cost, before it is stored. */
#ifndef JOBS_FORECAST_H
#define JOBS_FORECAST_H

#include "jobs/spec.h"

typedef struct {
    double seconds;     /* of one core, for all runs; infinite if only convergence ends them */
    double run_bytes;   /* of memory, for each run that is open */
    double study_bytes; /* of memory, once, the MDP included */
    double disk_bytes;
    double points;
} Forecast;

Forecast forecast_of(const Spec *spec);

/* Refuses a job that could not end in a lifetime, or whose traces would be absurd. */
bool forecast_check(const Spec *spec, GError **error);

/* {epochs, step_sizes, steps, batches, total_steps, estimate}, with null for what is not known beforehand. */
json_t *forecast_document(const Spec *spec, unsigned workers);

#endif
