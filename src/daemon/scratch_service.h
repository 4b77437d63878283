/* The daemon's store, scheduler and workers in a temporary folder, for one experiment. One thread may call. */
#ifndef DAEMON_SCRATCH_SERVICE_H
#define DAEMON_SCRATCH_SERVICE_H

#include "daemon/settings.h"
#include "scheduler/batch.h"

typedef struct {
    JobService job_service;
    char *folder;
    int64_t experiment;
    GArray *jobs; /* its ids, as int64_t */
} ScratchService;

/* From here on, an interrupt only cancels the jobs. Close it even if this fails. */
bool scratch_service_open(ScratchService *scratch, const Settings *settings, GError **error);
void scratch_service_close(ScratchService *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScratchService, scratch_service_close)

/* Runs the batch as an experiment, with progress bars, until all of its jobs have ended. */
bool scratch_service_run(ScratchService *scratch, Batch *batch, GError **error);

#endif
