/* Slurm's commands. Arrays are known by name, so there is no id that a crash could lose. One thread may call. */
#ifndef EXECUTORS_SLURM_COMMANDS_H
#define EXECUTORS_SLURM_COMMANDS_H

#include "executors/slurm/codes.h"
#include "support/child.h"

/* The operator's settings. Texts are NULL where they are not set. */
typedef struct {
    const char *folder, *partition, *account, *time, *memory, *options, *program;
    uint64_t cpus, tasks, jobs, attempts;
    double poll_seconds;
} SlurmSettings;

typedef struct Slurm Slurm;

/* Checks the settings, which it keeps, and that the commands are there. The flag interrupts any call. */
Slurm *slurm_open(const SlurmSettings *settings, const atomic_bool *is_stopping, GError **error);
void slurm_free(Slurm *slurm);

/* Submits these tasks, given as "0-3,7", of a script that runs in the folder. A task's messages go to INDEX.log. A
 * transient refusal is PROBLEM_BUSY; the tasks may then have been submitted all the same. */
bool slurm_submit(const Slurm *slurm, const char *name, const char *indices, const char *folder,
                  const char *const *script_and_arguments, GError **error);

bool slurm_cancel(const Slurm *slurm, const char *name, GError **error);

typedef struct {
    const char *array, *state, *reason;
    uint64_t index; /* UINT64_MAX for tasks that ended together before they started */
    int64_t submitted;
    const SlurmEnd *end; /* NULL while it waits or runs */
} SlurmTask;

/* One call of squeue, for all of this user's tasks that Slurm still remembers. The caller frees the listing. */
char *slurm_list_tasks(const Slurm *slurm, GError **error);

/* Cuts the next task out of a listing, and moves *rest past it. */
bool slurm_next_task(char **rest, SlurmTask *task);

#endif
