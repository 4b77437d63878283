/* A model's transitions, sorted by the state that they lead to. */
#ifndef ENGINE_SOLVE_ARRIVALS_H
#define ENGINE_SOLVE_ARRIVALS_H

#include "dynpg/mdp.h"
#include "engine/arena.h"

enum { ARRIVALS_BETWEEN_POLLS = 16384 };

typedef struct {
    uint32_t state, pair, transition;
} Arrival;

typedef struct {
    uint32_t *first; /* [states + 2]; the end counts as a state */
    Arrival *list;   /* [transitions] */
} Arrivals;

/* Check arena->failed afterwards. */
Arrivals arrivals_allocate(const DynpgMdp *mdp, Arena *arena);

/* Once, before they are read. */
void arrivals_sort(const Arrivals *arrivals, const DynpgMdp *mdp, const DynpgHost *host);

/* Where a state's transitions begin, over all its pairs. */
static inline uint32_t first_of_state(const DynpgMdp *mdp, uint32_t state)
{
    return mdp->first_transition[mdp->first_pair[state]];
}

#endif
