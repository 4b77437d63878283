/* What Slurm's states, reasons and messages mean for a job. Any thread may call. */
#ifndef EXECUTORS_SLURM_CODES_H
#define EXECUTORS_SLURM_CODES_H

#include <stdbool.h>

/* A way in which a task ends. */
typedef struct {
    const char *state;
    const char *advice;       /* NULL if no setting helps */
    const char *log_words[2]; /* with which the node notes it in the task's log */
} SlurmEnd;

/* Each is NULL if it finds none. The log still tells once squeue has forgotten the task. */
const SlurmEnd *slurm_end_of_state(const char *state);
const SlurmEnd *slurm_end_of_log(const char *words);

/* For a state that is not final: whether the task is waiting rather than running. */
bool slurm_state_is_waiting(const char *state);

/* Whether a task that is pending for this reason asks for what it will never be given. */
bool slurm_reason_is_lasting(const char *reason);

/* Whether the same call of sbatch may succeed later, with nothing changed. */
bool slurm_refusal_is_passing(const char *message);

#endif
