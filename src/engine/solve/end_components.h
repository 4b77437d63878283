/* Where an agent can go on for ever. An end component is a set of states and pairs that it need never leave, and in
 * which every state can reach every other. */
#ifndef ENGINE_SOLVE_END_COMPONENTS_H
#define ENGINE_SOLVE_END_COMPONENTS_H

#include "dynpg/solve.h"
#include "engine/arena.h"

/* What the end components of the pairs without reward look like. */
typedef struct {
    bool *is_inside;     /* [pairs] */
    uint32_t *component; /* [states]: a state that stands for it; one that is in none stands for itself */
} FreeLoops;

/* Check arena->failed afterwards. */
FreeLoops free_loops_allocate(const DynpgMdp *mdp, Arena *arena);

/* Returns DYNPG_ENDLESS, and says why, if a state cannot reach an end or a pair can earn for ever. Otherwise finds
 * the maximal free loops. */
DynpgStatus end_components_check(const DynpgMdp *mdp, const DynpgHost *host, const FreeLoops *loops,
                                 DynpgEndless *why);

/* What that takes meanwhile. */
double end_components_bytes(const DynpgMdp *mdp);

#endif
