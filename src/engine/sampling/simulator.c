#include "engine/sampling/simulator.h"

void simulator_build(Simulator *simulator, const DynpgMdp *mdp, const double *start, Arena *arena)
{
    simulator->mdp = mdp;
    simulator->starts = arena_scratch(arena, mdp->state_count, sizeof(Alias));
    simulator->outcomes = arena_scratch(arena, mdp->transition_count, sizeof(Alias));
    simulator->first_of_state = arena_scratch(arena, (size_t)mdp->state_count + 1, sizeof(uint32_t));
    if (arena->failed)
        return;
    for (uint32_t s = 0; s <= mdp->state_count; s++)
        simulator->first_of_state[s] = mdp->first_transition[mdp->first_pair[s]];
    alias_build(start, mdp->state_count, simulator->starts);
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        uint32_t first = mdp->first_transition[pair];
        alias_build(mdp->probability + first, mdp->first_transition[pair + 1] - first, simulator->outcomes + first);
    }
    ziggurat_build(&simulator->ziggurat);
}
