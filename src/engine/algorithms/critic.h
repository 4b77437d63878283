/* DynAC's critic: a Q-value for each pair, held in a table or projected onto the features. */
#ifndef ENGINE_ALGORITHMS_CRITIC_H
#define ENGINE_ALGORITHMS_CRITIC_H

#include "engine/algorithms/value_tables.h"

/* The progress of sampling the next epoch's critic, which may take several calls of train. */
typedef struct {
    uint32_t pair;
    uint64_t draws;
    double sum, variance;
} Fitting;

typedef struct {
    ValueTables tables; /* q is the critic; values is Σ_b π_{h−1}(b|s)·Q_old(s,b) */
    Fitting *fitting;
    Function function;
    double *workspace;
} Critic;

/* A Method's allocate: the run's own state is a Critic. */
static inline void critic_allocate(DynpgRun *run)
{
    Critic *critic = run->own = arena_struct(&run->arena, sizeof *critic);
    if (!critic)
        return;
    value_tables_allocate(&critic->tables, run);
    critic->fitting = arena_state(&run->arena, 1, sizeof(Fitting));
    critic->function = (Function){function_kind(run->config), run->mdp, run->config};
    if (critic->function.kind->fit)
        critic->workspace =
            arena_scratch(&run->arena, critic->function.kind->fit_workspace(&critic->function), sizeof(double));
}

/* Replaces the regression targets in tables.q by their least-squares fit. A tabular critic keeps them. */
static inline void critic_fit(Critic *critic, DynpgRun *run)
{
    if (critic->function.kind->fit)
        run->work += critic->function.kind->fit(&critic->function, critic->tables.q, critic->workspace);
}

#endif
