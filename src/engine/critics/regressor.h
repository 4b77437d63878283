/* A network that is fitted to targets of any scale. Its first output, and all the others, each have a unit, which
 * keeps what it must learn near 1 in size. */
#ifndef ENGINE_CRITICS_REGRESSOR_H
#define ENGINE_CRITICS_REGRESSOR_H

#include "engine/networks/network.h"

enum { CRITIC_MINIBATCH = 256 };

/* An output x stands for shift + scale·x. */
typedef struct {
    double shift, scale;
} Unit;

typedef struct {
    Network network;
    Optimiser optimiser;
    Unit *units; /* [2]; at first all outputs stand for 0 */
    double *workspace;
} Regressor;

/* It moves by the optimiser of that configuration, or with NULL by the usual Adam. */
void regressor_allocate(Regressor *regressor, DynpgRun *run, uint32_t outputs, const DynpgConfig *optimising);

/* Draws its weights, unless it has some. */
void regressor_start(const Regressor *regressor);

/* Takes the mean and the deviation of the next targets, for each unit. */
void regressor_rescale(const Regressor *regressor, const Unit targets[2]);

/* Ends a step that began with optimiser_begin. False if the network has diverged. */
bool regressor_end_step(Regressor *regressor, double step_size);

/* A target as an output; 0 where all targets are alike. */
static inline double in_unit(Unit unit, double target)
{
    return unit.scale > 0 ? (target - unit.shift) / unit.scale : 0;
}

#endif
