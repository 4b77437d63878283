/* How backward induction from 0 fares at γ = 1. With few steps to go, a costly way out seems worse than delaying,
 * and a prize seems free if its price comes later. */
#ifndef ENGINE_SOLVE_INDUCTION_H
#define ENGINE_SOLVE_INDUCTION_H

#include "engine/solve/end_components.h"

/* Lengthens the solution's episode_length to the look-ahead from which ending pays, and says whether a free loop
 * misleads induction for good. */
DynpgStatus induction_examine(const DynpgMdp *mdp, const FreeLoops *loops, const DynpgHost *host,
                              DynpgSolution *solution);

#endif
