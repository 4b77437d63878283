/* Remembers, across restarts, which job a thread was working on when it crashed the daemon. A signal from outside
 * blames nobody. */
#ifndef SCHEDULER_BLAME_H
#define SCHEDULER_BLAME_H

#include "support/problem.h"

/* The job that this thread works on, or 0. */
extern _Thread_local int64_t blamed_job;

/* Starts watching, and returns the earlier crashes as counts by job id, both as GSIZE_TO_POINTER. */
GHashTable *blame_start(const char *folder);

/* Clears the record, once none of the jobs in it can run again. */
void blame_clear(void);

#endif
