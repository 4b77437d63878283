/* V* at γ = 1 without a horizon. */
#ifndef ENGINE_SOLVE_UNDISCOUNTED_H
#define ENGINE_SOLVE_UNDISCOUNTED_H

#include "dynpg/solve.h"

/* Fills in a solution whose arrays are zero, but for its start_value. */
DynpgStatus undiscounted_solve(const DynpgMdp *mdp, const DynpgHost *host, DynpgSolution *solution,
                               DynpgEndless *why);

/* The bytes that dynpg_solve takes for that, including the solution. */
double undiscounted_footprint(const DynpgMdp *mdp);

#endif
