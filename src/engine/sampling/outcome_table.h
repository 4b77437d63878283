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

/* The first half of a draw, which reads no entry yet. */
typedef struct {
    const OutcomeEntry *entry;
    uint64_t chance;
} OutcomePick;

static inline OutcomePick outcome_pick(const OutcomeEntry *table, uint32_t first, uint32_t count, uint64_t word)
{
    return (OutcomePick){table + first + random_below(word, count), word * count | ALIAS_INDEX};
}

static inline Outcome outcome_resolve(const OutcomeEntry *table, uint32_t first, OutcomePick pick)
{
    const OutcomeEntry *entry = pick.entry;
    size_t is_other = pick.chance >= entry->alias;
    return (Outcome){entry->next[is_other],
                     is_other ? first + (uint32_t)(entry->alias & ALIAS_INDEX) : (uint32_t)(entry - table),
                     entry->reward[is_other]};
}

/* Draws one of the transitions from first to first + count − 1. */
static inline Outcome outcome_draw(const OutcomeEntry *table, uint32_t first, uint32_t count, uint64_t word)
{
    return outcome_resolve(table, first, outcome_pick(table, first, count, word));
}

#endif
