/* A turn is one thread's unit of work on one job: making its plan, training some runs for a time slice, or closing
 * them. The scheduler's lock is not held meanwhile. */
#ifndef SCHEDULER_TURN_H
#define SCHEDULER_TURN_H

#include "scheduler/queue.h"
#include "scheduler/workers.h"

typedef struct {
    const Catalog *catalog;
    const Budgets *budgets;
    Workers *workers;
    atomic_bool is_stopping;
} WorkerContext;

struct Turn {
    const WorkerContext *context;
    Job *job; /* only its id, executor and halt may be read */
    Plan *plan;
    /* Runs that train in step. NULL to open opened_runs of them from index on; afterwards, NULL if all are closed.
     */
    void *cohort;
    uint64_t index;
    unsigned opened_runs;
    Halt closing; /* the job's halt when the turn began */

    uint64_t finished_runs;
    unsigned closed_runs;
    double progress, seconds;
    double written_bytes, run_bytes; /* the latter of one run, with room for a checkpoint */
    GError *error;
};

void turn_take(Turn *turn);

/* Whether the server is stopping, or the job has been halted since the turn began. */
bool turn_is_interrupted(const Turn *turn);

#endif
