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

    /* For an executor whose runs take the server's workers and memory. The first takes one slice of a run, which
     * it leaves in the turn while it is open. The second stores and frees such a run when the server stops; without
     * a host it only frees it.
     * Both are NULL for one that has a thread of its own, and borrows its turns through scheduler_lend. */
    void (*take_turn)(Turn *turn, const DynpgHost *host);
    void (*close_run)(void *run, const DynpgHost *host);
} Executor;

static inline bool uses_workers(const Executor *executor) { return executor->take_turn; }

/* In the order of executor_names. The first is the server itself. */
extern const Executor *const executors[];

/* The first for NULL. */
const Executor *executor_named(const char *name);
const char *executor_name(const Executor *executor);

#endif
