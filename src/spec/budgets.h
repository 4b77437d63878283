/* What the server may use. */
#ifndef SPEC_BUDGETS_H
#define SPEC_BUDGETS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    unsigned workers;
    double memory_bytes, disk_bytes;
    uint64_t most_jobs;   /* that are queued or running */
    uint64_t slurm_jobs;  /* of one user at once; 0 without Slurm */
    uint64_t slurm_cores; /* for one job */
    /* One user's shares. With a disk share of 0, it is nine tenths of what the database has and may still take. */
    uint64_t user_jobs;
    double user_memory_bytes, user_disk_bytes;
    bool has_clients; /* who could post an external job's points */
} Budgets;

#endif
