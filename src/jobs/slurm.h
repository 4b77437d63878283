/* Slurm's commands. Arrays are known by name, so there is no id that a crash could lose. One thread may call. */
#ifndef JOBS_SLURM_H
#define JOBS_SLURM_H

#include "support/child.h"

/* The operator's. Texts are NULL where they are not set. */
typedef struct {
    const char *folder, *partition, *account, *time, *memory, *options, *program;
    uint64_t cpus, tasks, jobs, attempts;
    double poll_seconds;
} SlurmSettings;

typedef struct Slurm Slurm;

/* Checks the settings, which it keeps, and that the commands are there. The flag interrupts any call. */
Slurm *slurm_open(const SlurmSettings *settings, const atomic_bool *is_stopping, GError **error);
void slurm_free(Slurm *slurm);

/* Submits these tasks, given as "0-3,7", of a script that runs in the folder. A task's messages go to INDEX.log. */
bool slurm_submit(const Slurm *slurm, const char *name, const char *indices, const char *folder,
                  const char *const *script_and_arguments, GError **error);

bool slurm_cancel(const Slurm *slurm, const char *name, GError **error);

typedef struct {
    const char *array;
    uint64_t index;       /* UINT64_MAX for tasks that ended together before they started */
    const char *ended_as; /* a constant such as "TIMEOUT"; NULL while it waits or runs */
} SlurmTask;

/* Visits all of this user's tasks that Slurm still remembers, oldest first; none if it fails. */
typedef void TaskVisitor(void *argument, const SlurmTask *task);
bool slurm_visit_tasks(const Slurm *slurm, TaskVisitor *visit, void *argument, GError **error);

#endif
