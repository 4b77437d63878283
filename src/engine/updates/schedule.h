#ifndef ENGINE_UPDATES_SCHEDULE_H
#define ENGINE_UPDATES_SCHEDULE_H

#include "dynpg/config.h"
#include "engine/numeric.h"

/* Under the auto schedule, the last epoch's batches are larger by this factor, which gives it about half of the
 * budget. Its policy is returned and acts at every step, whereas each earlier policy acts only once. */
static inline double final_batch_factor(double epochs) { return ceil(epochs / 2); }

/* The interactions that a racing run (algorithms/dynpg_racing.c) may spend on its first so many epochs. */
double interactions_until(const DynpgConfig *config, double epochs);

#endif
