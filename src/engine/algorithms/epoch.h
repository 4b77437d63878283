/* The frame of an epoch, which DynPG and DynAC share: a fresh policy is trained on one contextual bandit. */
#ifndef ENGINE_ALGORITHMS_EPOCH_H
#define ENGINE_ALGORITHMS_EPOCH_H

#include "engine/policies/actor.h"

/* The bandit's payoffs, where they are held in a table. */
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

/* Resets θ and takes η_h and N_h from the schedule. Exact steps need the payoffs' Q. */
DynpgStatus epoch_begin(DynpgRun *run, const double *q);

/* Exact steps, as many as the epoch has left and the allowance permits. */
DynpgStatus epoch_ascend(DynpgRun *run, const double *q, Allowance allowance);

static inline bool epoch_is_over(const DynpgRun *run) { return run->at->steps_left == 0; }

/* π_h ← π_θ, which the run now returns. */
DynpgStatus epoch_end(DynpgRun *run);

/* The rest of epoch_end, once the returned policy is set. */
DynpgStatus epoch_count(DynpgRun *run);

#endif
