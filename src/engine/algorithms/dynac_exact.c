/* Algorithm 2 with every draw replaced by its expectation. On a table it equals exact DynPG. Comments quote its
 * lines. */
#include "engine/algorithms/critic.h"
#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/policies/exact_actor.h"

/* One pass of "while convergence criterion not met", or as much of it as the allowance permits. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Critic *critic = run->own;
    DynpgStatus status = DYNPG_OK;

    if (!run->at->in_epoch) {
        /* Train the critic: Q(s,a) ≈ r(s,a) + γ·E[Q_old(S,A)], S ~ p(·|s,a), A ~ π_{h−1}; at first, Q ≈ r. */
        if (!critic->fitting->draws)
            value_tables_back_up(&critic->tables, run);
        status = critic_fit(critic, run, allowance);
        if (status != DYNPG_OK || critic->fitting->draws)
            return status;
        /* Initialise θ₀. Choose α_h and N_h. */
        status = epoch_begin_exact(run, critic->tables.q);
    }

    /* For n = 0, …, N_h − 1: update θ ← θ + α_h·G, where G = E[∇log π_θ(A|S)·Q(S,A)], S ~ μ, A ~ π_θ. */
    if (status == DYNPG_OK)
        status = epoch_ascend_exactly(run, critic->tables.q, allowance);
    if (status != DYNPG_OK || !epoch_is_over(run))
        return status;

    /* Set π_h = π_θ, and h = h + 1. The next critic's targets need Σ_a π_h(a|s)·Q(s,a). */
    status = epoch_end(run);
    value_tables_advance(&critic->tables, run);
    return status;
}

static bool critic_is_true(const DynpgConfig *config)
{
    return value_tables_are_true(config) && !dynpg_has_weights(config);
}

const Method exact_dynac_method = {
    .numerics = 1,
    .actor = &exact_actor,
    .complete = complete_exact_epochs,
    .cost = exact_epoch_cost,
    .allocate = critic_allocate,
    .train = train,
    .proves_gap = critic_is_true,
};
