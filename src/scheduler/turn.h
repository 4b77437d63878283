/* One thread's go at one job: making its plan, a slice of one of its runs, or closing a run. It takes no lock. */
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

typedef struct {
    const WorkerContext *context;
    Job *job; /* only its id and halt may be read */
    Plan *plan;
    Runner *runner; /* NULL to open the run at index; afterwards, NULL if the run is closed */
    uint64_t index;
    Halt closing; /* the job's halt when the turn began */

    uint64_t finished_runs;
    double progress, seconds;
    double written_bytes, run_bytes; /* the latter with room for a checkpoint */
    GError *error;
} Turn;

void turn_take(Turn *turn);

/* Whether the server is stopping, or the job has been halted since the turn began. */
bool turn_is_interrupted(const Turn *turn);

#endif
