/* What the engine needs from the program around it, and how it answers. */
#ifndef DYNPG_HOST_H
#define DYNPG_HOST_H

#include <stdbool.h>
#include <stddef.h>

#include "dynpg/linkage.h"

DYNPG_BEGIN_PUBLIC

/* The highest that dynpg_numerics_version gives for any method. */
#define DYNPG_NUMERICS_VERSION 2

typedef enum {
    DYNPG_OK,
    DYNPG_INTERRUPTED, /* the host asked to stop; the call can be repeated */
    DYNPG_NO_MEMORY,
    DYNPG_INVALID,   /* dynpg_mdp_flaw and dynpg_config_flaw give reasons */
    DYNPG_DIVERGED,  /* a logit left the range of float64 */
    DYNPG_IMPRECISE, /* γ is between DYNPG_MAX_GAMMA and 1, or is 1 and episodes are that long */
    DYNPG_ENDLESS,   /* γ = 1 needs a horizon on this model; dynpg_why_endless gives the reason */
    DYNPG_NETWORK_DIVERGED,
} DynpgStatus;

/* A sentence without its full stop, never to be freed. */
const char *dynpg_status_text(DynpgStatus status);

typedef void DynpgTask(void *argument, size_t index);

/* The engine starts no threads. Any function, or the whole host, may be NULL. */
typedef struct {
    void *context;
    /* Calls task(argument, i) for each i below count, on any threads, and returns when all are done. */
    void (*parallel_for)(void *context, size_t count, DynpgTask *task, void *argument);
    /* Polled every few milliseconds of a solve or an evaluation, on the calling thread or within a task; but not
     * within a sparse LU, whose size is bounded. It may wait. Once true, it should stay so until the call returns.
     */
    bool (*interrupted)(void *context);
    /* Shown each epoch's policy, by pair, on the calling thread. */
    void (*epoch_ended)(void *context, const double *policy);
} DynpgHost;

/* Chooses "portable", "avx2" or "avx512" kernels, or with NULL the best that this processor has. False
 * if it lacks them. The best are in use from the start. Call it while no other thread is in the engine. */
bool dynpg_select_kernels(const char *name);

/* The name of the kernels in use. */
const char *dynpg_kernels_name(void);

DYNPG_END_PUBLIC

#endif
