/* DynAC's critic where there is a target for every pair. A table keeps them, and features or a network are fitted.
 */
#ifndef ENGINE_ALGORITHMS_CRITIC_H
#define ENGINE_ALGORITHMS_CRITIC_H

#include "engine/algorithms/value_tables.h"

/* The progress of making the next epoch's critic, which may take several calls of train. */
typedef struct {
    uint32_t pair;
    uint64_t draws; /* of that pair; for a network, the steps of its fit */
    double sum, variance;
} Fitting;

typedef struct {
    ValueTables tables; /* q is the critic; values is Σ_b π_{h−1}(b|s)·Q_old(s,b) */
    Fitting *fitting;
    double *workspace; /* with features */
    void *network;
} Critic;

/* A Method's allocate: the run's own state is a Critic. */
void critic_allocate(DynpgRun *run);

/* Replaces the regression targets in tables.q by their fit. Only a network's can be left unfinished when the work
 * runs out, which fitting->draws then says. */
DynpgStatus critic_fit(Critic *critic, DynpgRun *run, Allowance allowance);

#endif
