/* The episodes of equation (9) for several first actions of one state, played side by side. After its first action
 * each follows the frozen policies, the newest first. */
#ifndef ENGINE_SAMPLING_ACTION_RETURNS_H
#define ENGINE_SAMPLING_ACTION_RETURNS_H

#include "engine/sampling/walk.h"

/* From the run's arena. */
void action_returns_allocate(Walk *workspace, DynpgRun *run);

/* Returns each pair's sampled return, up to a constant that all share; valid until the next call. Adds its
 * interactions to the run's count. */
const double *action_returns_play(Walk *workspace, DynpgRun *run, const uint32_t *pairs, uint32_t count);

#endif
