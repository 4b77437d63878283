/* A network whose outputs are the logits of the action labels. */
#ifndef ENGINE_POLICIES_NETWORK_FUNCTION_H
#define ENGINE_POLICIES_NETWORK_FUNCTION_H

#include "engine/networks/network.h"
#include "engine/policies/function.h"

const Network *function_network(const Function *function);

/* As its forward, with a copy of the weights that it had at another time. */
void network_function_replay(const Function *function, const float *weights, Rows rows, double *outputs);

#endif
