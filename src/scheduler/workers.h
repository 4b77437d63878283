/* The threads that compute. They take turns at whatever work there is, and while idle they help with the
 * parallel loops of others. */
#ifndef SCHEDULER_WORKERS_H
#define SCHEDULER_WORKERS_H

#include "dynpg/host.h"

typedef struct Workers Workers;

/* Does a few milliseconds of work, or returns false if there is none. All workers call it. */
typedef bool WorkFunction(void *context);

Workers *workers_new(unsigned count, WorkFunction *work, void *context);
void workers_start(Workers *workers);

/* There may be new work. */
void workers_wake(Workers *workers);

/* As DynpgHost describes it. Any thread may call, also after workers_stop. */
void workers_parallel_for(Workers *workers, size_t count, DynpgTask *task, void *argument);

/* Waits for the turns under way. */
void workers_stop(Workers *workers);
void workers_free(Workers *workers);

/* Lowers the calling thread's priority to that of a worker, permanently, so that quick requests and the database's
 * writer go first. */
void workers_yield_to_requests(void);

#endif
