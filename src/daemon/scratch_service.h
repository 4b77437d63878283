/* The daemon's store, scheduler and workers in a temporary folder, for one experiment. One thread may call. */
#ifndef DAEMON_SCRATCH_SERVICE_H
#define DAEMON_SCRATCH_SERVICE_H

#include "daemon/settings.h"
#include "scheduler/batch.h"

typedef struct {
    Lab lab;
    char *folder;
    int64_t experiment;
    GArray *jobs; /* its ids, as int64_t */
} ScratchLab;

/* From here on, an interrupt only cancels the jobs. Close it even if this fails. */
bool scratch_lab_open(ScratchLab *scratch, const Settings *settings, GError **error);
void scratch_lab_close(ScratchLab *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScratchLab, scratch_lab_close)

/* Runs the batch as an experiment, with progress bars, until all of its jobs have ended. */
bool scratch_lab_run(ScratchLab *scratch, Batch *batch, GError **error);

#endif
