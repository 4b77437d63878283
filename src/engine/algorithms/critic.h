/* DynAC's critic: Q for each pair, kept to what its function can give. */
#ifndef ENGINE_ALGORITHMS_CRITIC_H
#define ENGINE_ALGORITHMS_CRITIC_H

#include "engine/algorithms/value_tables.h"

typedef struct {
    ValueTables tables; /* q is the critic; values is Σ_b π_{h−1}(b|s)·Q_old(s,b) */
    Function function;
    double *workspace;
} Critic;

static inline void critic_allocate(Critic *critic, DynpgRun *run)
{
    value_tables_allocate(&critic->tables, run);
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
