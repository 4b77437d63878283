/* What a job will do and cost, before it is stored. */
#ifndef SPEC_FORECAST_H
#define SPEC_FORECAST_H

#include "spec/spec.h"

/* What the server may use. */
typedef struct {
    unsigned workers;
    double memory_bytes, disk_bytes;
    uint64_t most_jobs;   /* that are queued or running */
    uint64_t slurm_jobs;  /* of one user at once; 0 without Slurm */
    uint64_t slurm_cores; /* for one job */
    /* One user's shares. With a disk share of 0, it is nine tenths of what the database has and may still take. */
    uint64_t user_jobs;
    double user_memory_bytes, user_disk_bytes;
} Budgets;

JobCost forecast_cost(const Spec *spec);

/* Refuses a job that could never fit the budgets, or end in a lifetime. */
bool forecast_check(const Spec *spec, const Budgets *budgets, GError **error);

/* {epochs, step_sizes, steps, batches, total_steps, estimate}, with null for what is not known beforehand, and for
 * lists that would be too long in an answer with so many plans. */
json_t *forecast_document(const Spec *spec, const Budgets *budgets, size_t plans);

#endif
