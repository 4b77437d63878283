/* Who computes a job's runs. An executor is one file in executors/, and one line of the table in executors.c. */
#ifndef SPEC_EXECUTOR_H
#define SPEC_EXECUTOR_H

#include "dynpg/host.h"
#include "spec/budgets.h"

typedef struct Turn Turn;

typedef struct {
    uint64_t jobs;  /* of one user at once; 0 if this server does not have the executor */
    uint64_t cores; /* for one job */
} Capacity;

typedef struct {
    Capacity (*capacity)(const Budgets *budgets);
    /* On a server without it: why a job is refused, and why one that was stored before is paused. */
    const char *refusal, *pause_reason;

    /* For an executor that computes on the server's workers. take_turn trains a cohort of runs for one time slice,
     * and leaves it in turn->cohort until all are closed. close_cohort stores and frees it when the server stops;
     * with a NULL host it only frees it. Both are NULL for an executor that has a thread of its own, and gets its
     * turns from scheduler_lend. */
    void (*take_turn)(Turn *turn, const DynpgHost *host);
    void (*close_cohort)(void *cohort, const DynpgHost *host);

    /* Its jobs never enter the queue. Their clients compute them, so they cannot be paused, extended or repeated.
     */
    bool is_external;
} Executor;

static inline bool uses_workers(const Executor *executor) { return executor->take_turn; }

/* In the order of executor_names. The first is the server itself. The external one, which no trained job can
 * choose, comes last. */
extern const Executor *const executors[];

/* NULL gives the local executor. */
const Executor *executor_named(const char *name);
const char *executor_name(const Executor *executor);

#endif
