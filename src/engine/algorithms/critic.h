/* DynAC's critic: Q for each pair, kept to what its function can give. */
#ifndef ENGINE_ALGORITHMS_CRITIC_H
#define ENGINE_ALGORITHMS_CRITIC_H

#include "engine/algorithms/value_tables.h"

/* How far the draws for the coming epoch are. */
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

/* Once the table's Q holds the targets. */
static inline void critic_fit(Critic *critic, DynpgRun *run)
{
    if (critic->function.kind->fit)
        run->work += critic->function.kind->fit(&critic->function, critic->tables.q, critic->workspace);
}

#endif
