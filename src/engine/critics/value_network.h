/* Actor-critic's critic as a network: a value for each state, fitted to advantage plus value. */
#ifndef ENGINE_CRITICS_VALUE_NETWORK_H
#define ENGINE_CRITICS_VALUE_NETWORK_H

#include "engine/run/method.h"

/* From the run's arena. It keeps the values of a batch's states in that array, which has an entry for the end. With
 * the clip update it becomes the actor's critic. */
ValueNetwork *value_network_allocate(DynpgRun *run, double *values);

/* Turns the terms from rewards into the errors δ = r + γ·V(s′) − V(s). */
void value_network_find_errors(ValueNetwork *critic, Draw *draws, const uint32_t *next, size_t count);

/* Takes a batch whose terms are advantages. Unless the clip update's minibatches will teach it, it learns now. */
void value_network_learn(ValueNetwork *critic, const Draw *draws, size_t count);

/* Around the actor's step on a minibatch. The first returns the draws with their advantages standardised. */
const Draw *value_network_begin_step(ValueNetwork *critic, const Draw *draws, size_t count);
void value_network_end_step(ValueNetwork *critic);

#endif
