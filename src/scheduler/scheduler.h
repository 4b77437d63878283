/* The jobs that are queued or running, and the threads that serve them. Any thread may call. */
#ifndef SCHEDULER_SCHEDULER_H
#define SCHEDULER_SCHEDULER_H

#include "scheduler/door.h"
#include "scheduler/live_job.h"
#include "scheduler/turn.h"

typedef struct Scheduler Scheduler;

/* Called when a job has changed its state, on any thread and with no lock held. */
typedef struct {
    void (*changed)(void *context, int64_t job);
    void *context;
} Listener;

/* Starts the workers, and takes up the jobs that the store has as unfinished. It keeps both pointers. */
Scheduler *scheduler_start(const Catalog *catalog, const Budgets *budgets, Listener listener, GError **error);

/* Interrupts all work and queues a checkpoint of each run. Free it after the store is closed. */
void scheduler_stop(Scheduler *scheduler);
void scheduler_free(Scheduler *scheduler);

/* Takes up a job that is stored as queued. A QueueEntryVisitor, whose argument is the scheduler. */
void scheduler_add(void *argument, const QueueEntry *entry);

/* Training stops within milliseconds. Saving where it got to can take longer. */
void scheduler_halt(Scheduler *scheduler, int64_t id, Halt halt);

bool scheduler_is_cancelling(Scheduler *scheduler, int64_t id);

/* Undoes HALT_REQUEUE. False if the job has left already. */
bool scheduler_recall(Scheduler *scheduler, int64_t id);

/* Whether the job has left the scheduler by this time, with its state on disk. */
bool scheduler_await(Scheduler *scheduler, int64_t id, double deadline);

void scheduler_set_priority(Scheduler *scheduler, int64_t id, int priority);

/* Tells the listener of a change that did not go through the scheduler. */
void scheduler_announce(Scheduler *scheduler, int64_t id);

/* Whether the job is queued or running, and nobody has halted it. */
bool scheduler_is_live(Scheduler *scheduler, int64_t id);

/* For an executor that does not use the workers: the ids, as int64_t, of its jobs that may run now. */
GArray *scheduler_jobs_of(Scheduler *scheduler, const Executor *executor);

/* Calls take with a turn at such a job, with its plan loaded, unless the job is halted or the disk fails. Only one
 * thread may call. */
void scheduler_lend(Scheduler *scheduler, int64_t id, void (*take)(Turn *turn, void *argument), void *argument);

/* What an open job waits for elsewhere: a sentence, which is copied; or NULL while it is being computed. A job
 * that waits shows as queued. */
void scheduler_note_waiting(Scheduler *scheduler, int64_t id, const char *sentence);

/* False once the job has left. */
bool scheduler_progress(Scheduler *scheduler, int64_t id, Progress *progress);

typedef struct {
    uint64_t queued, running, ended[JOB_STATES];
    double used_memory, busy_seconds;
} Load;

Load scheduler_load(Scheduler *scheduler);

/* How many of the jobs that are queued or running are this user's. */
uint64_t scheduler_count_of(Scheduler *scheduler, const char *owner);

/* Both live as long as the scheduler, and scheduler_stop closes the door. */
Door *scheduler_door(Scheduler *scheduler);
Ledger *scheduler_ledger(Scheduler *scheduler);

/* A host for computing outside jobs: idle workers help with its parallel loops, and its polls call cost_go_on. */
DynpgHost scheduler_host(Scheduler *scheduler);

#endif
