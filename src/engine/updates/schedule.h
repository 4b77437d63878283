#ifndef ENGINE_UPDATES_SCHEDULE_H
#define ENGINE_UPDATES_SCHEDULE_H

#include "dynpg/config.h"
#include "engine/numeric.h"

/* Whether the size changes from step to step, not only from epoch to epoch. */
bool schedule_varies(const DynpgConfig *config);

/* The size of step n, counted from 0, under a schedule that gives it by that count alone. */
double schedule_step_size(const DynpgConfig *config, uint64_t n);

/* Under the auto schedule, the last epoch's batches are larger by this factor, which gives it about half of the
 * budget. Its policy is returned and acts at every step, whereas each earlier policy acts only once. */
static inline double final_batch_factor(double epochs) { return ceil(epochs / 2); }

/* The interactions that a racing run (algorithms/dynpg_racing.c) may spend on its first so many epochs. */
double interactions_until(const DynpgConfig *config, double epochs);

#endif
