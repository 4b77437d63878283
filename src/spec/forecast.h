/* What a job will do and cost, before it is stored. */
#ifndef SPEC_FORECAST_H
#define SPEC_FORECAST_H

#include "spec/spec.h"

JobCost forecast_cost(const Spec *spec);

/* {epochs, step_sizes, steps, batches, total_steps, estimate}, with null for what is not known beforehand, and for
 * lists that would be too long in an answer with so many plans. */
json_t *forecast_document(const Spec *spec, const Budgets *budgets, size_t plans);

#endif
