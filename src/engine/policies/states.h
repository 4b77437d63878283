/* Some of an MDP's states. */
#ifndef ENGINE_POLICIES_STATES_H
#define ENGINE_POLICIES_STATES_H

#include "dynpg/mdp.h"
#include "engine/arena.h"

typedef struct {
    const uint32_t *list; /* NULL for the first so many */
    uint32_t count;
} States;

static inline States all_states(const DynpgMdp *mdp) { return (States){NULL, mdp->state_count}; }

static inline uint32_t state_at(States states, size_t i) { return states.list ? states.list[i] : (uint32_t)i; }

/* Distinct states, in the order in which they came. Setting count to 0 empties it, whatever the model's size. */
typedef struct {
    uint32_t *list, count;
    uint32_t *place; /* [states + 1]: where in the list each is, if it is there */
} StateSet;

static inline StateSet state_set_allocate(const DynpgMdp *mdp, size_t most, Arena *arena)
{
    size_t all = (size_t)mdp->state_count + 1;
    return (StateSet){arena_scratch(arena, (most < all ? most : all) + 1, sizeof(uint32_t)), 0,
                      arena_scratch(arena, all, sizeof(uint32_t))};
}

/* Returns its place. There is no branch, since it could not be predicted. */
static inline uint32_t state_set_add(StateSet *set, uint32_t state)
{
    uint32_t known = set->place[state];
    set->list[set->count] = state;
    uint32_t is_there = -(uint32_t)((known < set->count) & (set->list[known] == state));
    uint32_t place = set->place[state] = (known & is_there) | (set->count & ~is_there);
    set->count += 1 + is_there;
    return place;
}

static inline States states_in(const StateSet *set) { return (States){set->list, set->count}; }

#endif
