/* Where a network's parameters start. */
#ifndef ENGINE_NETWORKS_INITIAL_WEIGHTS_H
#define ENGINE_NETWORKS_INITIAL_WEIGHTS_H

#include "engine/networks/network.h"

/* Orthogonal weights of gain √2, or last_gain in the last layer, and biases of 0, from the run's random numbers. A
 * look-up, and under auto any first layer, has normal draws instead. The workspace is as large as the parameters.
 */
void draw_initial_weights(const Network *network, double last_gain, double *parameters, double *workspace);

#endif
