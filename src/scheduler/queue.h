/* Fair queueing of jobs. Time is shared equally between users, and by priority between a user's open jobs. A job is
 * opened, which lets it run, once its memory and disk fit. Small jobs and Slurm jobs wait in separate queues,
 * called lanes. The caller holds the scheduler's lock. */
#ifndef SCHEDULER_QUEUE_H
#define SCHEDULER_QUEUE_H

#include <stdatomic.h>

#include "scheduler/ledger.h"
#include "scheduler/plan.h"

/* Why a job is to stop. Each value overrides those before it. HALT_REQUEUE saves the runs as a pause does, but the
 * job is stored as queued. */
typedef enum { HALT_NONE, HALT_REQUEUE, HALT_PAUSE, HALT_CANCEL, HALT_DROP } Halt;

typedef enum { PHASE_WAITING, PHASE_OPEN, PHASE_CLOSED } Phase;
typedef struct User User;

typedef struct {
    int64_t id;
    int priority;
    uint64_t seeds;
    JobCost cost;
    double stored_bytes; /* when it entered the queue */
    uint64_t finished_seeds;
    const Executor *executor;

    /* Maintained by queue.c. */
    User *user;
    Phase phase;
    GList link;
    double service; /* virtual time: seconds of work divided by 2^priority */
    double seconds; /* of work since it was opened */
    unsigned open_runs;
    bool has_overtaken; /* it was opened ahead of a job that waited for memory */
    double held_memory, written_bytes;

    /* Maintained by the scheduler. */
    void *scheduler;
    _Atomic Halt halt;
    char *error;       /* with HALT_CANCEL, it has failed */
    char *waiting_for; /* while it is open, and yet not being computed */
    double solving_since;
    Plan *plan;
    uint64_t next_index;
    bool comes_back; /* it is queued again once it has left for HALT_REQUEUE */
    double seeds_under_way;
    double paced_since, paced_from; /* a time, and the seeds done then */
    GQueue parked;                  /* the cohorts of its open runs that no thread is working on */
    unsigned turns;                 /* under way */
} Job;

typedef struct {
    const Budgets *budgets;
    Ledger *ledger;
    GQueue users;
    double clock; /* the service of the user who went last */
    uint64_t waiting_count, open_count;
} Queue;

void queue_add(Queue *queue, Job *job, const char *owner);
void queue_remove(Queue *queue, Job *job);
const char *job_owner(const Job *job);
Account *job_account(const Job *job);

/* How many of its jobs are this user's. */
uint64_t queue_count_of(const Queue *queue, const char *owner);

void queue_set_priority(Job *job, int priority);

/* Opens the waiting jobs that may start. */
void queue_admit(Queue *queue);

/* Why a job has not been opened: a sentence, never to be freed. */
const char *queue_waits_for(const Queue *queue, const Job *job);

/* Among the open jobs that is_wanted accepts: one that is halted, or else the one with the least service of the
 * user with the least service. NULL if there is none. */
Job *queue_next(Queue *queue, bool (*is_wanted)(Job *job));

void queue_charge(Job *job, double seconds);

/* Whether it was expected to be quick, and has been so far. */
bool job_is_small(const Job *job);

/* The first says whether there is memory for one more run of the job. The second changes its count of open runs,
 * and with it the memory that it holds. */
bool job_has_room_for_run(const Job *job);
void queue_count_runs(Job *job, int change);

/* Notes what a turn has written, and how much memory its run now takes. If the job has outgrown its forecast and
 * there is no room for that, says what it lacks. */
Lack queue_note_growth(const Queue *queue, Job *job, double written_bytes, double run_bytes);

/* What the open jobs are still to write. */
double queue_promised_disk(const Queue *queue);

void queue_visit_open(const Queue *queue, GFunc visit, void *argument);
void queue_clear(Queue *queue);

#endif
