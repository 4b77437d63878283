/* The state of a single job in the scheduler: its progress, and how it ends. Once the job has been added to the
 * scheduler, callers hold the scheduler's lock. */
#ifndef SCHEDULER_LIVE_JOB_H
#define SCHEDULER_LIVE_JOB_H

#include "scheduler/queue.h"

/* A job that cannot run within these budgets starts out paused, with the reason as its error. */
Job *job_new(const QueueEntry *entry, const Budgets *budgets);
void job_free(void *argument);

/* The job takes the plan. */
void job_start(Job *job, Plan *plan);

/* Of a job that has started. Moves next_index past the runs that are stored. */
bool job_has_seeds_left(Job *job);

/* Of a job that has seeds left. Counts the next few as open, for one worker to train in step, and returns how many.
 */
unsigned job_take_seeds(Job *job, unsigned workers);

void job_note_failure(Job *job, const GError *error);

/* Pauses a job that has outgrown its forecast, and found no room. */
void job_note_lack(Job *job, Lack lack);

/* Whether it is complete or halted with no run left open; and the state in which it then leaves. */
bool job_is_done(const Job *job);
JobState job_last_state(const Job *job);

/* Frees the job's parked runs, and checkpoints each first until the deadline has passed. deadline points to a
 * double, so that this is a GFunc. */
void job_save_runs(void *argument, void *deadline);

enum { MOST_SENTENCE_BYTES = 400 };

typedef struct {
    bool is_running;
    uint64_t finished_seeds;
    double seeds_done;                     /* with the parts of those under way */
    double seconds_left;                   /* at the pace so far; NAN until there is one */
    char waiting_for[MOST_SENTENCE_BYTES]; /* empty if it waits for nothing */
} Progress;

/* A sentence that says what an open job waits for, or NULL. */
const char *job_waits_for(const Job *job);

Progress job_progress(const Job *job);

#endif
