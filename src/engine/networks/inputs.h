/* What a network sees of each state: its observation, standardised over all states. */
#ifndef ENGINE_NETWORKS_INPUTS_H
#define ENGINE_NETWORKS_INPUTS_H

#include "dynpg/mdp.h"
#include "engine/arena.h"

/* All NULL if the MDP has no observations, so that inputs are one-hot. */
typedef struct {
    float *rows;              /* [states][observation_size] */
    double *mean, *deviation; /* a deviation of 0 counts as 1 */
} Inputs;

/* Check arena->failed afterwards. */
Inputs inputs_prepare(const DynpgMdp *mdp, Arena *arena);

/* Both change a first layer of so many outputs, weights and then biases: from one for standardised observations to
 * the same function of raw ones, and back. */
void inputs_fold(const Inputs *inputs, size_t size, size_t outputs, double *layer);
void inputs_unfold(const Inputs *inputs, size_t size, size_t outputs, double *layer);

#endif
