/* Runs the seeds of one job in slices, and sends their points, checkpoints and results to the store. */
#ifndef EXECUTORS_RUNNER_H
#define EXECUTORS_RUNNER_H

#include "scheduler/plan.h"

/* A run in memory. One thread at a time may use it. */
typedef struct Runner Runner;

/* The job's index-th run, from its checkpoint if it has one that this version can restore. */
Runner *runner_open(const Plan *plan, uint64_t index, GError **error);
void runner_free(Runner *runner);

typedef enum { RUNNER_GOES_ON, RUNNER_FINISHED, RUNNER_CANCELLED, RUNNER_FAILED } RunnerOutcome;

/* A few milliseconds of training, or less if the host interrupts, for up to DYNPG_MOST_RUNS_IN_STEP runs of one
 * job. The error is that of the first to fail. */
void runners_slice(Runner *const *runners, size_t count, const DynpgHost *host, RunnerOutcome *outcomes,
                   GError **error);

/* The next slice ends the run. */
void runner_cancel(Runner *runner);

/* Stores what a restart needs to go on from here. */
void runner_checkpoint(Runner *runner, const DynpgHost *host);

double runner_progress(const Runner *runner);

size_t runner_state_size(const Runner *runner);

/* By how much it has made the database grow since the last call. */
double runner_take_written_bytes(Runner *runner);

#endif
