/* Where a policy loses against the optimal one. */
#ifndef RESULTS_LOSSES_H
#define RESULTS_LOSSES_H

#include <stdbool.h>

#include "dynpg/solve.h"

typedef struct {
    double whole; /* V* − V^π; NAN if the policy has no value there, or its values are not known */
    double own;   /* what its one choice there loses: max Q* − Σ π·Q* */
    bool is_endless, is_wrong;
} Loss;

typedef struct {
    const DynpgMdp *mdp;
    const double *probabilities;
    const double *values; /* or NULL */
    const DynpgSolution *solution;
    const double *following; /* V* after one step: the solution's, or that of a horizon one shorter; NULL for 0 */
    double epsilon;
    double steps; /* the horizon, or at γ = 1 the length of an episode; otherwise INFINITY */
} LossQuestion;

/* Fills in one for each state. A state is wrong if the policy loses more than ε from it, and its own choice more
 * than its part of that; or if the policy does not end from it. The choices' losses add up to V* − V^π, so a
 * stationary policy has a wrong state just if its gap_max exceeds ε. Without values, the choice alone decides. */
void losses_find(const LossQuestion *question, Loss *losses);

#endif
