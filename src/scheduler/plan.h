/* A job, loaded and ready to run. */
#ifndef SCHEDULER_PLAN_H
#define SCHEDULER_PLAN_H

#include "dynpg/run.h"
#include "spec/spec.h"

/* What the runs of a job share. Read-only once made. */
typedef struct {
    Store *store;
    int64_t job;
    Spec *spec;
    Lease *solution;
    DynpgStudy *study;
    uint8_t *stored; /* a StoredRun by index, as of when this was made; NULL if there were none */
    uint64_t final_count;
    double seeds_done; /* the final runs, and the parts of the others that their checkpoints hold */
} Plan;

typedef enum { RUN_ABSENT, RUN_CHECKPOINTED, RUN_FINAL } StoredRun;

/* Loads the job and notes that it has started. That is enough for one whose runs are computed elsewhere. */
Plan *plan_load(const Catalog *catalog, int64_t job, GError **error);

/* The same, and solves its MDP. */
Plan *plan_make(const Catalog *catalog, int64_t job, const DynpgHost *host, GError **error);
void plan_free(Plan *plan);

#endif
