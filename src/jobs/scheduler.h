/* The jobs that have not ended, and which of them a worker serves next. Any thread may call. */
#ifndef JOBS_SCHEDULER_H
#define JOBS_SCHEDULER_H

#include "jobs/spec.h"

typedef struct Scheduler Scheduler;

/* Told, on any thread and with no lock held, that a job has changed its state. */
typedef struct {
    void (*changed)(void *context, int64_t job);
    void *context;
} Listener;

/* Starts the workers, and takes up the jobs that the store has as unfinished. */
Scheduler *scheduler_start(const Catalog *catalog, unsigned workers, Listener listener, GError **error);

/* Interrupts all work and queues a checkpoint of each run. Free it after the store is closed. */
void scheduler_stop(Scheduler *scheduler);
void scheduler_free(Scheduler *scheduler);

/* Stores and queues a job. Returns its id, or 0. */
int64_t scheduler_submit(Scheduler *scheduler, const Spec *spec, GError **error);

/* The job ends soon after. Nothing happens if it has ended. */
void scheduler_cancel(Scheduler *scheduler, int64_t id);

typedef struct {
    bool is_running;
    uint64_t finished_seeds;
    double seeds_done; /* with the parts of those under way */
} Progress;

/* False once the job's end is on disk. */
bool scheduler_progress(Scheduler *scheduler, int64_t id, Progress *progress);

/* For work outside jobs: idle workers help, and scheduler_stop interrupts it. */
DynpgHost scheduler_host(Scheduler *scheduler);

#endif
