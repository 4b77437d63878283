/* Algorithm 1. Epoch h trains a fresh policy for the first of h + 1 steps, after which the policies of the
 * earlier epochs, Λ, take over. With exact gradients Λ matters only through its value V_h. */
#include "engine/algorithms/epoch.h"
#include "engine/sampling/dynpg_episodes.h"

typedef struct {
    Payoffs payoffs;    /* exact */
    Rollouts *rollouts; /* sampled */
    double *workspace;
} Future;

static void allocate(DynpgRun *run)
{
    Future *future = run->own = arena_struct(&run->arena, sizeof *future);
    if (future && run->config->gradient == DYNPG_EXACT) {
        payoffs_allocate(&future->payoffs, run);
    } else if (future) {
        future->rollouts = arena_state(&run->arena, 1, sizeof(Rollouts));
        future->workspace =
            arena_scratch(&run->arena, rollouts_frozen_words(run->config, run->mdp), sizeof(double));
    }
}

/* θ += η_h·G·∇log π_θ(a₀|s₀), averaged over the batch: equations (9) and (10). */
static DynpgStatus ascend_by_episodes(DynpgRun *run, Rollouts *rollouts, Allowance allowance)
{
    do {
        const Episode *episode = rollouts_next(rollouts, run);
        if (!episode)
            return DYNPG_DIVERGED;
        learner_credit(&run->learner, episode->state, episode->action, episode->gain, 1);
        if (!count_draws(run, 1, episode->length))
            return DYNPG_DIVERGED;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    return settle_steps(run) ? DYNPG_OK : DYNPG_DIVERGED;
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Future *future = run->own;
    bool exact = run->config->gradient == DYNPG_EXACT;
    DynpgStatus status = DYNPG_OK;

    /* Initialise θ₀, and design η_h and N_h. */
    if (!run->at->in_epoch) {
        if (exact)
            payoffs_back_up(&future->payoffs, run);
        status = epoch_begin(run, future->payoffs.q);
    }

    /* For n = 0, …, N_h − 1: θ += η_h·∇V_{h+1}^{π_θ,Λ}(μ). */
    if (status == DYNPG_OK)
        status = exact ? epoch_ascend(run, future->payoffs.q, allowance)
                       : ascend_by_episodes(run, future->rollouts, allowance);
    if (status != DYNPG_OK || !epoch_is_over(run))
        return status;

    /* π_h ← π_θ, and put it at the front of Λ. */
    status = epoch_end(run);
    if (exact)
        payoffs_advance(&future->payoffs, run);
    return exact || status != DYNPG_OK ? status : rollouts_freeze(run, future->workspace);
}

const Method exact_dynpg_method = {.numerics = 1, .has_epochs = true, .allocate = allocate, .train = train};
const Method sampled_dynpg_method = {.numerics = 1, .has_epochs = true, .allocate = allocate, .train = train};
