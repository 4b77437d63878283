/* Linear function approximation: a pair's output is its row of Φ times a vector of weights. */
#ifndef ENGINE_POLICIES_LINEAR_H
#define ENGINE_POLICIES_LINEAR_H

#include "engine/policies/function.h"

/* Whether Φ is the identity, so that a table does the same without it. */
bool features_are_one_hot(const DynpgFeatures *features, const DynpgMdp *mdp);

/* Groups the states that share features, directly or through others, and returns the first state of each state's
 * group. Check arena->failed afterwards. */
uint32_t *features_link_states(const DynpgFeatures *features, const DynpgMdp *mdp, Arena *arena);

#endif
