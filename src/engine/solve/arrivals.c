#include "engine/solve/arrivals.h"

#include "engine/parallel.h"

Arrivals arrivals_allocate(const DynpgMdp *mdp, Arena *arena)
{
    Arrivals arrivals = {arena_scratch(arena, (size_t)mdp->state_count + 2, sizeof(uint32_t))};
    arrivals.list = arena_scratch(arena, mdp->transition_count, sizeof(Arrival));
    return arrivals;
}

/* A counting sort, filled from the back. */
void arrivals_sort(const Arrivals *arrivals, const DynpgMdp *mdp, const DynpgHost *host)
{
    uint32_t *first = arrivals->first;
    for (uint32_t t = 0; t < mdp->transition_count; t++) {
        offer_turn_at(host, t, ARRIVALS_BETWEEN_POLLS);
        first[mdp->next[t]]++;
    }
    for (uint32_t s = 0; s <= mdp->state_count; s++)
        first[s + 1] += first[s];
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++) {
                offer_turn_at(host, t, ARRIVALS_BETWEEN_POLLS);
                arrivals->list[--first[mdp->next[t]]] = (Arrival){s, pair, t};
            }
}
