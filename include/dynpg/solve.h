/* Optimal values, against which policies are measured. */
#ifndef DYNPG_SOLVE_H
#define DYNPG_SOLVE_H

#include "dynpg/mdp.h"

DYNPG_BEGIN_PUBLIC

/* Rounding grows as 1/(1−γ). Without a horizon, policies are measured only up to this discount, at which their
 * values still have four digits. */
#define DYNPG_MAX_GAMMA (1 - 1e-10)

/* Read-only once made, so any thread may use it. */
typedef struct {
    double gamma;
    double *values;     /* [states + 1]: V*, and 0 for the end */
    uint32_t *greedy;   /* [states]: an optimal action, counted within its state */
    double start_value; /* V*(ρ) */
    double error_bound; /* proven, rounding included: no entry of values is further from V* */
} DynpgSolution;

/* Of a prepared MDP, with 0 ≤ γ < 1. With a horizon other than 0, V*_H and the best first action, and γ may be 1.
 * The caller frees *solution, which is NULL unless the status is DYNPG_OK. */
DynpgStatus dynpg_solve(const DynpgMdp *mdp, double gamma, uint64_t horizon, const DynpgHost *host,
                        DynpgSolution **solution);

void dynpg_solution_free(DynpgSolution *solution);

DYNPG_END_PUBLIC

#endif
