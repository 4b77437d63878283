/* The size of the step that a run is about to take. */
#ifndef ENGINE_UPDATES_STEP_SIZE_H
#define ENGINE_UPDATES_STEP_SIZE_H

#include "engine/run/method.h"

/* The steps that the epoch under way has taken, or without epochs the run. */
uint64_t steps_taken(const DynpgRun *run);

/* How many steps an epoch with this plan takes at most. */
uint64_t most_epoch_steps(const DynpgConfig *config, DynpgEpochPlan plan);

/* Under a schedule other than auto: of the next step, or of one so many later. */
double scheduled_step_size(const DynpgRun *run, uint64_t later);

/* The rest is for auto. */

/* The optimisation error at which a state's exact steps stop. */
double auto_tolerance(const DynpgConfig *config);

/* For exact gradients that were scaled to a length of 1, where there is no line search. */
double exact_auto_step_size(const DynpgConfig *config);

/* The same for a function. They shrink, so that they settle. */
double exact_function_step_size(const DynpgRun *run);

/* For a network, or a function that generalises: for a gradient whose typical entry is 1, or a natural move that
 * has its length already. */
double generalising_step_size(const DynpgRun *run);

/* From 1 down to nearly 0, as a run uses up its plan; 1 if it has none. */
double annealing(const DynpgRun *run);

/* How far auto's first step moves each weight of a function that generalises, typically. */
double usual_first_move(const DynpgConfig *config);

/* The weight of the log barrier, where advantages have this root mean square. */
double barrier_beside(const DynpgRun *run, double advantages);

/* How far a sampled step should move a logit, typically. */
double sampled_auto_move(const DynpgRun *run);

/* For sampled gradients that were scaled to a mean length of 1. */
double sampled_auto_step_size(const DynpgRun *run);

/* The size of a sampled trust region, which shrinks as the steps of a planned run do. */
double sampled_kl(const DynpgRun *run);

#endif
