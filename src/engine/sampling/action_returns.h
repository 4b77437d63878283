/* The episodes of equation (9) for several first actions of one state, played side by side. After its first action
 * each follows the frozen policies, the newest first.
 *
 * Paired episodes share their random numbers. Two that are in the same state at the same time then have the same
 * future, which is played only once; and when all have met, the rest cancels from their differences. */
#ifndef ENGINE_SAMPLING_ACTION_RETURNS_H
#define ENGINE_SAMPLING_ACTION_RETURNS_H

#include "engine/run/method.h"

typedef struct ActionReturns ActionReturns;

/* From the run's arena. */
ActionReturns *action_returns_allocate(DynpgRun *run);

/* Returns each pair's sampled return, up to a constant that all share; valid until the next call. Adds its
 * interactions to the run's count. */
const double *action_returns_play(ActionReturns *workspace, DynpgRun *run, const uint32_t *pairs, uint32_t count);

#endif
