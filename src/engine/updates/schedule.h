#ifndef ENGINE_UPDATES_SCHEDULE_H
#define ENGINE_UPDATES_SCHEDULE_H

#include "dynpg/config.h"
#include "engine/numeric.h"

/* Sampled auto: the errors of the policy that is returned count at every step, and those of the others only once.
 * So its batches are larger, by a factor that gives it about half of the budget. */
static inline double final_batch_factor(double epochs) { return ceil(epochs / 2); }

/* Of a run that races: the interactions by which so many epochs have ended. */
double interactions_until(const DynpgConfig *config, double epochs);

#endif
