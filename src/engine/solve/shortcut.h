/* A heuristic guess at a better policy, for models on which policy iteration is slow. In a long corridor whose
 * drift opposes the goal, an improvement falls below the rounding error within some hundred states, so each round
 * improves only those. This search propagates it all the way. The guess has no guarantee, so it must be
 * evaluated. */
#ifndef ENGINE_SOLVE_SHORTCUT_H
#define ENGINE_SOLVE_SHORTCUT_H

#include "dynpg/solve.h"
#include "engine/solve/arrivals.h"

typedef struct Outlook Outlook;

typedef struct {
    const DynpgMdp *mdp;
    uint32_t *action; /* [states]: the guess */
    double *values;   /* [states]: what the search expects of it */
    uint32_t *order;  /* [states]: as the search settled them, the last one first */

    Arrivals arrivals;
    bool *is_reversible; /* by arrival: the next state has a transition back */
    Outlook *outlooks;   /* [pairs] */
    uint32_t *place;     /* [states]: in order, which begins with a heap of the open states */
    uint32_t open_count;
} Shortcut;

/* Check arena->failed afterwards. */
void shortcut_allocate(Shortcut *shortcut, const DynpgMdp *mdp, Arena *arena);

/* Once, before the first search. */
void shortcut_prepare(Shortcut *shortcut, const DynpgHost *host);

/* Searches from a known policy and its values. A bold search assumes that the agent recovers from every bad
 * outcome, and a cautious one only from those that one step can undo. Only gains above least_gain are propagated,
 * since the search's errors would spoil actions that are right already. False if it was interrupted. */
bool shortcut_search(Shortcut *shortcut, const DynpgSolution *known, double least_gain, bool is_bold,
                     const DynpgHost *host);

#endif
