/* The simulator's alias tables, with all that a draw yields beside each entry, so that it reads one cache line. */
#ifndef ENGINE_SAMPLING_OUTCOME_TABLE_H
#define ENGINE_SAMPLING_OUTCOME_TABLE_H

#include "engine/sampling/simulator.h"

/* Of the entry's own transition, and of its alias. */
typedef struct {
    Alias alias;
    uint32_t next[2];
    double reward[2];
} OutcomeEntry;

typedef struct {
    uint32_t next, transition;
    double reward; /* without noise */
} Outcome;

/* [transitions], from the arena. Check arena->failed afterwards. */
OutcomeEntry *outcome_table_build(const Simulator *simulator, Arena *arena);

/* Draws one of the transitions from first to first + count − 1, as simulator_move would. */
static inline Outcome outcome_draw(const OutcomeEntry *table, uint32_t first, uint32_t count, uint64_t word)
{
    __extension__ unsigned __int128 product = (unsigned __int128)word * count;
    uint64_t own = first + (uint64_t)(product >> 64);
    const OutcomeEntry *entry = table + own;
    size_t is_other = ((uint64_t)product | ALIAS_INDEX) >= entry->alias;
    return (Outcome){entry->next[is_other], (uint32_t)(is_other ? first + (entry->alias & ALIAS_INDEX) : own),
                     entry->reward[is_other]};
}

#endif
