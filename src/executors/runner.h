/* Runs the seeds of one job in slices, and sends their points, checkpoints and results to the store. */
#ifndef EXECUTORS_RUNNER_H
#define EXECUTORS_RUNNER_H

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

/* A run in memory. One thread at a time may use it. */
typedef struct Runner Runner;

/* The job's index-th run, from its checkpoint if it has one that this version can restore. */
Runner *runner_open(const Plan *plan, uint64_t index, GError **error);
void runner_free(Runner *runner);

typedef enum { RUNNER_GOES_ON, RUNNER_FINISHED, RUNNER_CANCELLED, RUNNER_FAILED } RunnerOutcome;

/* A few milliseconds of training, or less if the host interrupts. */
RunnerOutcome runner_slice(Runner *runner, const DynpgHost *host, GError **error);

/* The next slice ends the run. */
void runner_cancel(Runner *runner);

/* Stores what a restart needs to go on from here. */
void runner_checkpoint(Runner *runner, const DynpgHost *host);

double runner_progress(const Runner *runner);

size_t runner_state_size(const Runner *runner);

/* By how much it has made the database grow since the last call. */
double runner_take_written_bytes(Runner *runner);

#endif
