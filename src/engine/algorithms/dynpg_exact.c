/* Algorithm 1 with exact gradients, where Λ matters only through its value V_h. Comments quote its lines. */
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/algorithms/value_tables.h"
#include "engine/policies/exact_actor.h"

/* Set h ← 0 and Λ ← [], so V_0 = 0. */
static void allocate(DynpgRun *run)
{
    ValueTables *tables = run->own = arena_struct(&run->arena, sizeof *tables);
    if (tables)
        value_tables_allocate(tables, run);
}

/* One pass of "while convergence criterion not met", or as much of it as the allowance permits. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    ValueTables *tables = run->own;
    DynpgStatus status = DYNPG_OK;

    if (!run->at->in_epoch) {
        /* The value of a first action when Λ follows is Q(s,a) = r(s,a) + γ·Σ p(s′|s,a)·V_h(s′). */
        value_tables_back_up(tables, run);
        /* Initialise θ₀. Design η_h and N_h. */
        status = epoch_begin_exact(run, tables->q);
    }

    /* For n = 0, …, N_h − 1: obtain G = ∇V_{h+1}^{π_θ,Λ}(μ), and update θ ← θ + η_h·G,
     * where G(s,a) = μ(s)·π_θ(a|s)·(Q(s,a) − Σ_b π_θ(b|s)·Q(s,b)). */
    if (status == DYNPG_OK)
        status = epoch_ascend_exactly(run, tables->q, allowance);
    if (status != DYNPG_OK || !epoch_is_over(run))
        return status;

    /* Set π_h ← π_θ, and h ← h + 1. */
    status = epoch_end(run);
    /* Attach π_h at the beginning of Λ: V_{h+1}(s) = Σ_a π_h(a|s)·Q(s,a). */
    value_tables_advance(tables, run);
    return status;
}

const Method exact_dynpg_method = {
    .numerics = 1,
    .actor = &exact_actor,
    .complete = complete_exact_epochs,
    .cost = exact_epoch_cost,
    .allocate = allocate,
    .train = train,
    .proves_gap = value_tables_are_true,
};
