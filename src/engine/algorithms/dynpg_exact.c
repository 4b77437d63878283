/* Algorithm 1. Epoch h trains a fresh policy for the first of h + 1 steps, after which the policies of the
 * earlier epochs, Λ, take over. With exact gradients Λ matters only through its value V_h. */
#include "engine/algorithms/epoch.h"
#include "engine/sampling/dynpg_episodes.h"

typedef struct {
    ValueTables tables;      /* exact */
    DynpgEpisodes *episodes; /* sampled */
    double *workspace;
} DynpgState;

static void allocate(DynpgRun *run)
{
    DynpgState *dynpg = run->own = arena_struct(&run->arena, sizeof *dynpg);
    if (dynpg && run->config->gradient == DYNPG_EXACT) {
        value_tables_allocate(&dynpg->tables, run);
    } else if (dynpg) {
        dynpg->episodes = arena_state(&run->arena, 1, sizeof(DynpgEpisodes));
        dynpg->workspace = arena_scratch(&run->arena, frozen_policy_words(run->config, run->mdp), sizeof(double));
    }
}

/* θ += η_h·G·∇log π_θ(a₀|s₀), averaged over the batch: equations (9) and (10). */
static DynpgStatus ascend_by_episodes(DynpgRun *run, DynpgEpisodes *episodes, Allowance allowance)
{
    do {
        const Episode *episode = dynpg_episodes_next(episodes, run);
        if (!episode)
            return DYNPG_DIVERGED;
        sampled_softmax_add_gradient(&run->sampled, episode->state, episode->action, episode->episode_return, 1);
        if (!count_draws(run, 1, episode->length))
            return DYNPG_DIVERGED;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    return settle_steps(run) ? DYNPG_OK : DYNPG_DIVERGED;
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    DynpgState *dynpg = run->own;
    bool exact = run->config->gradient == DYNPG_EXACT;
    DynpgStatus status = DYNPG_OK;

    /* Initialise θ₀, and design η_h and N_h. */
    if (!run->at->in_epoch) {
        if (exact)
            value_tables_back_up(&dynpg->tables, run);
        status = epoch_begin(run, dynpg->tables.q);
    }

    /* For n = 0, …, N_h − 1: θ += η_h·∇V_{h+1}^{π_θ,Λ}(μ). */
    if (status == DYNPG_OK)
        status = exact ? epoch_ascend(run, dynpg->tables.q, allowance)
                       : ascend_by_episodes(run, dynpg->episodes, allowance);
    if (status != DYNPG_OK || !epoch_is_over(run))
        return status;

    /* π_h ← π_θ, and put it at the front of Λ. */
    status = epoch_end(run);
    if (exact)
        value_tables_advance(&dynpg->tables, run);
    return exact || status != DYNPG_OK ? status : frozen_append(run, dynpg->workspace);
}

const Method exact_dynpg_method = {.numerics = 1, .has_epochs = true, .allocate = allocate, .train = train};
const Method sampled_dynpg_method = {.numerics = 1, .has_epochs = true, .allocate = allocate, .train = train};
