#ifndef ENGINE_UPDATES_SCHEDULE_H
#define ENGINE_UPDATES_SCHEDULE_H

#include "dynpg/config.h"
#include "engine/numeric.h"

/* Auto divides the budget of a sampled run without epochs into about so many steps if the run has no plan. */
enum { UNPLANNED_STEPS = 40000 };

/* Whether a sampled run without epochs fits its steps to a budget, schedule.interactions. */
static inline bool is_planned(const DynpgConfig *config)
{
    return config->schedule.interactions && !dynpg_has(config, DYNPG_HAS_EPOCHS);
}

/* Whether auto fits the steps to a number of epochs, as it does for a function that goes on from epoch to epoch. */
static inline bool plans_epochs(const DynpgConfig *config)
{
    return config->schedule.kind == DYNPG_AUTO && dynpg_has(config, DYNPG_HAS_EPOCHS) &&
           (config->network.layers || dynpg_generalises(config));
}

static inline size_t draws_per_start(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return dynpg_values_all_actions(config) ? mdp->most_actions : 1;
}

/* The interactions after which a planned run that has no batch takes a step. */
uint64_t planned_batch(const DynpgConfig *config);

/* The most draws that a sampled batch holds, and about how many steps it makes. */
size_t most_draws_in_batch(const DynpgConfig *config);
uint64_t ascents_per_batch(const DynpgConfig *config);

/* The steps that so many draws make. */
uint64_t ascents_of(const DynpgConfig *config, double draws);

/* Whether the size changes from step to step, not only from epoch to epoch. */
bool schedule_varies(const DynpgConfig *config);

/* The size of step n, counted from 0, under a schedule that gives it by that count alone. */
double schedule_step_size(const DynpgConfig *config, uint64_t n);

/* Under the auto schedule, the last epoch's batches are larger by this factor, which gives it about half of the
 * budget. Its policy is returned and acts at every step, whereas each earlier policy acts only once. */
static inline double final_batch_factor(double epochs) { return ceil(epochs / 2); }

/* The interactions that DynPG, if it races or has a network, may spend on its first so many epochs. */
double interactions_until(const DynpgConfig *config, double epochs);

#endif
