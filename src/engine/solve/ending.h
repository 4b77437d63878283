/* For γ = 1 without a horizon: what counts as an end, and how a policy gets there. */
#ifndef ENGINE_SOLVE_ENDING_H
#define ENGINE_SOLVE_ENDING_H

#include "engine/solve/arrivals.h"

/* The mean reward; but 0 if it is only the rounding of a fair gamble, such as 0.1·9 − 0.9. */
double net_reward(const DynpgMdp *mdp, uint32_t pair);

/* Whether the state is terminal, or only stays put, for nothing. state_count is an end too. */
bool state_is_end(const DynpgMdp *mdp, uint32_t state);

/* Workspace for ending_break_ties. It holds nothing that a saved run needs. */
typedef struct {
    const DynpgMdp *mdp;
    Arrivals arrivals;
    bool is_sorted;
    bool *can_end;   /* [states + 1] */
    uint32_t *queue; /* [states + 1] */
    double *best;    /* [states]: the largest Q */
} Ending;

/* Check arena->failed afterwards. */
void ending_allocate(Ending *ending, const DynpgMdp *mdp, Arena *arena);

/* Each state from which the policy cannot reach an end gets a single action that leads towards one, if there is any
 * whose Q is within the tolerance of the state's best. So if some policy of such actions ends for sure, this one
 * then does. The policy and q are by pair. Returns whether it changed. */
bool ending_break_ties(Ending *ending, const double *q, double tolerance, double *policy, const DynpgHost *host);

#endif
