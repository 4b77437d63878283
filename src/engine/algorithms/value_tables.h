/* The values of the earlier epochs' policies, where they are held in tables. */
#ifndef ENGINE_ALGORITHMS_VALUE_TABLES_H
#define ENGINE_ALGORITHMS_VALUE_TABLES_H

#include "engine/run/method.h"

typedef struct {
    double *values; /* [states + 1]: V_h */
    double *q;      /* [pairs]: r + γ·P·V_h, or an estimate of it */
} ValueTables;

void value_tables_allocate(ValueTables *tables, DynpgRun *run);

/* Q ← r + γ·P·V_h */
void value_tables_back_up(ValueTables *tables, DynpgRun *run);

/* V_{h+1}(s) ← Σ_a π_h(a|s)·(Q(s,a) − τ·log π_h(a|s)), for the returned policy. An exact Q also bounds how far π_h
 * is from optimal. */
void value_tables_advance(ValueTables *tables, DynpgRun *run);

/* How the values changed in one epoch, as ranges over the states. */
typedef struct {
    Extent rise;      /* V_{h+1} − V_h */
    Extent best_rise; /* T*V_h − V_h */
    double size;
} Progress;

static inline void progress_add(Progress *progress, double before, double after, double best)
{
    extent_add(&progress->rise, after - before);
    extent_add(&progress->best_rise, best - before);
    progress->size = larger(progress->size, larger(fabs(before), fabs(after)));
}

/* Joins what the ranges of a parallel loop found. With an exact Q, it also bounds the gap and notices a dead end.
 */
Progress progress_take(DynpgRun *run, const Progress *parts, size_t count);

/* A Method's proves_gap, where Q comes from value_tables_back_up. */
bool value_tables_are_true(const DynpgConfig *config);

#endif
