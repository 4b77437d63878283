/* Linear function approximation: a number for each pair is its row of Φ times a vector of weights. */
#ifndef ENGINE_POLICIES_FEATURES_H
#define ENGINE_POLICIES_FEATURES_H

#include "dynpg/config.h"
#include "engine/arena.h"

/* out[i] = (Φ·weights)[first + i] */
void features_apply(const DynpgFeatures *features, const double *weights, uint32_t first, uint32_t count,
                    double *out);

/* weights += scale·Σ_i by_pair[i]·φ(first + i) */
void features_add(const DynpgFeatures *features, double scale, const double *by_pair, uint32_t first,
                  uint32_t count, double *weights);

/* For each state, the first state that a chain of shared features links it with. Check arena->failed. */
uint32_t *features_link_states(const DynpgFeatures *features, const DynpgMdp *mdp, Arena *arena);

/* Replaces numbers by pair with the nearest that Φ can give, in the sense of least squares. The workspace has
 * 2·pairs + 3·features->count entries. Returns the work. */
uint64_t features_project(const DynpgFeatures *features, uint32_t pairs, double *numbers, double *workspace);

#endif
