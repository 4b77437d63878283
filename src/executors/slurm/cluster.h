/* The thread that keeps Slurm in step with the scheduler: a job that may run gets an array, and an array whose job
 * has ended, changed or gone is cancelled and its folder removed. Nothing else waits for Slurm. */
#ifndef EXECUTORS_SLURM_CLUSTER_H
#define EXECUTORS_SLURM_CLUSTER_H

#include "executors/slurm/commands.h"
#include "scheduler/control.h"

typedef struct Cluster Cluster;

/* Keeps both pointers. */
Cluster *cluster_start(const JobService *service, const SlurmSettings *settings, GError **error);

/* After scheduler_stop. The tasks go on, for the next daemon to find. */
void cluster_stop(Cluster *cluster);

#endif
