#include "engine/sampling/outcome_table.h"

OutcomeEntry *outcome_table_build(const Simulator *simulator, Arena *arena)
{
    const DynpgMdp *mdp = simulator->mdp;
    OutcomeEntry *table = arena_scratch(arena, mdp->transition_count, sizeof *table);
    for (uint32_t pair = 0; pair < mdp->pair_count && !arena->failed; pair++)
        for (uint32_t first = mdp->first_transition[pair], t = first; t < mdp->first_transition[pair + 1]; t++) {
            uint64_t other = first + (simulator->outcomes[t] & ALIAS_INDEX);
            table[t] = (OutcomeEntry){
                simulator->outcomes[t], {mdp->next[t], mdp->next[other]}, {mdp->reward[t], mdp->reward[other]}};
        }
    return table;
}
