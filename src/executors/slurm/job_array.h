/* One job's shards on Slurm. Its tasks and its folder have one name, which says all that the shards depend on, so a
 * restarted daemon finds both again. Only the cluster's thread may call. */
#ifndef EXECUTORS_SLURM_JOB_ARRAY_H
#define EXECUTORS_SLURM_JOB_ARRAY_H

#include "executors/slurm/backoff.h"
#include "executors/slurm/commands.h"
#include "scheduler/turn.h"

/* What all arrays of a server share. */
typedef struct {
    const SlurmSettings *settings;
    Slurm *slurm;
    char *folder, *program; /* absolute */
    char *prefix;           /* of their names; no other server has it */
    Backoff backoff;
} Site;

typedef struct Task Task;

/* An array's tasks that had not ended at the last poll, and those submitted since. */
typedef struct {
    uint64_t running, waiting;
    uint64_t stuck;       /* those of the waiting that can never start */
    char *state, *reason; /* of one that waits; NULL until squeue has shown it */
} LiveTasks;

typedef struct {
    Site *site;
    char *name, *folder;
    int64_t job;
    bool is_withdrawn; /* it only waits for its tasks to end */
    bool is_cancelled; /* scancel has been called */
    char *announced;   /* what its job was last said to wait for */
    LiveTasks live;

    Task *tasks; /* by shard; NULL until its job has had a turn */
    uint64_t task_count;
    Digest model;
    unsigned refusals;    /* by sbatch, in a row, that do not pass by themselves */
    char *refusal;        /* the last of them, until the next poll */
    unsigned stuck_polls; /* in a row, at which none of its tasks could ever start */
    GError *failure;      /* for the job's next turn */
} JobArray;

/* The caller frees it. */
char *job_array_name(const Site *site, const Plan *plan);

/* NULL if the name is not one of this site's. */
JobArray *job_array_new(Site *site, const char *name);
void job_array_free(JobArray *array);

/* Lays out the folder the first time, and takes in the shards that have arrived. */
void job_array_collect(JobArray *array, Turn *turn);

/* Call these in order after squeue: the first forgets its last answer, the second notes each listed task, and the
 * third finds the tasks that are due for submission because they are new or lost. */
void job_array_begin_poll(JobArray *array);
void job_array_note(JobArray *array, const SlurmTask *listed);
void job_array_review(JobArray *array);

/* Submits as many of the due tasks as Slurm accepts. */
void job_array_submit_due(JobArray *array);

static inline bool job_array_is_busy(const JobArray *array) { return array->live.running || array->live.waiting; }

/* Whether its job has had a turn, and every shard is stored. */
bool job_array_is_complete(const JobArray *array);

/* Why none of its tasks runs: a sentence that the caller frees, or NULL if they do not wait. */
char *job_array_waiting_for(const JobArray *array);

#endif
