/* One job's shards on Slurm. Its tasks and its folder have one name, which says all that the shards depend on, so a
 * restarted daemon finds both again. Only the cluster's thread may call. */
#ifndef JOBS_JOB_ARRAY_H
#define JOBS_JOB_ARRAY_H

#include "jobs/slurm.h"
#include "jobs/turn.h"

/* What all arrays of a server share. */
typedef struct {
    const SlurmSettings *settings;
    Slurm *slurm;
    char *folder, *program; /* absolute */
    char *prefix;           /* of their names; no other server has it */
} Site;

typedef struct Task Task;

typedef struct {
    const Site *site;
    char *name, *folder;
    int64_t job;
    bool is_withdrawn; /* it only waits for its tasks to end */
    bool is_busy;      /* Slurm's last answer had a task that waits or runs */

    Task *tasks; /* by shard; NULL until its job has had a turn */
    uint64_t task_count;
    Digest model;
    unsigned refusals; /* by sbatch, in a row */
    GError *failure;   /* for the job's next turn */
} JobArray;

/* The caller frees it. */
char *job_array_name(const Site *site, const Plan *plan);

/* NULL if the name is not one of this site's. */
JobArray *job_array_new(const Site *site, const char *name);
void job_array_free(JobArray *array);

/* Lays out the folder the first time, and takes in the shards that have arrived. */
void job_array_collect(JobArray *array, Turn *turn);

/* After a call of squeue: what it said of a task, and then submitting those that are new or lost. */
void job_array_note(JobArray *array, const SlurmTask *listed);
void job_array_submit_missing(JobArray *array);

#endif
