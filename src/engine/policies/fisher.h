/* The natural gradient of a function: x = F⁻¹·g, where F = Σ_s w(s)·Cov_π(∇logits) is Fisher's information. It is
 * the x whose change of the logits fits the advantages best, by least squares with the weights w·π. */
#ifndef ENGINE_POLICIES_FISHER_H
#define ENGINE_POLICIES_FISHER_H

#include "engine/policies/ray.h"

enum { FISHER_VECTORS = 4 };

/* Takes the advantages in room->moves. Leaves x in room->parameter_moves, and its change of the logits in
 * room->moves. Advantages that are estimates get a rougher and more cautious fit. False if the host, which may be
 * NULL, interrupts it. */
bool fisher_fit(const Function *function, const WeightedStates *where, const RayRoom *room, bool are_estimates,
                const DynpgHost *host);

#endif
