#include "engine/policies/exact_actor.h"

#include "engine/policies/function_ascent.h"
#include "engine/policies/linear_kernel.h"

static void prepare(DynpgStudy *study)
{
    const Update *update = update_of(&study->config);
    actor_prepare(study);
    exact_softmax_lay_out(&study->block_layout, study->trained_mdp, &study->arena);
    study->ascent = study->function ? update->on_function : update->on_table;
    if (linear_kernel_prepare(study))
        study->ascent = &linear_kernel_ascent;
}

static void allocate(DynpgRun *run)
{
    Actor *actor = &run->actor;
    actor_allocate(run);
    exact_softmax_allocate(&actor->exact, &run->study->block_layout, &run->arena);
    actor_allocate_update(run, NULL, BLOCK * run->study->block_layout.row_count);
    if (run->study->ascent == &linear_kernel_ascent)
        actor->kernel_workspace = linear_kernel_allocate(run);
}

static DynpgStatus initialise(DynpgRun *run)
{
    Actor *actor = &run->actor;
    const double *logits = actor_restart(run);
    bool is_finite = actor->function.kind ? function_follow(run, &actor->exact)
                                          : exact_softmax_set_logits(&actor->exact, logits, run->host);
    return is_finite ? DYNPG_OK : DYNPG_DIVERGED;
}

static void read_policy(DynpgRun *run, double *probabilities)
{
    exact_softmax_policy(&run->actor.exact, probabilities, run->host);
}

const ActorKind exact_actor = {prepare, allocate, initialise, read_policy};

const double *exact_actor_soften(DynpgRun *run, const ExactSoftmax *softmax, const double *q)
{
    if (!(run->config->entropy > 0))
        return q;
    double *soft = run->actor.by_pair + run->mdp->pair_count;
    exact_softmax_log_policy(softmax, soft, run->host);
    for (uint32_t pair = 0; pair < run->mdp->pair_count; pair++)
        soft[pair] = q[pair] - run->config->entropy * soft[pair];
    return soft;
}

BanditOutcome exact_actor_step(DynpgRun *run, ExactSoftmax *softmax, Objective objective)
{
    run->work += 100 + 4 * (uint64_t)run->mdp->pair_count;
    exact_actor_pose(run, softmax, &objective);
    return run->study->ascent->ascend(run, softmax, &objective, 1);
}

/* With entropy, the best that a state can get is τ·log Σ_a exp(Q/τ). */
static double soft_error(DynpgRun *run, const double *q)
{
    const DynpgMdp *mdp = run->mdp;
    double tau = run->config->entropy, largest = 0, *policy = run->actor.by_pair;
    exact_softmax_policy(&run->actor.exact, policy, run->host);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        const double *row = q + mdp->first_pair[s], *chances = policy + mdp->first_pair[s];
        double best = -INFINITY, total = 0, regret = 0;
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            best = larger(best, row[a]);
        for (uint32_t a = 0; a < mdp->action_count[s]; a++) {
            total += stable_exp((row[a] - best) / tau);
            regret += chances[a] * (best - row[a]);
        }
        if (run->study->start[s] > 0)
            largest =
                larger(largest, regret + tau * (stable_log(total) - entropy_of(chances, mdp->action_count[s])));
    }
    return largest;
}

double exact_actor_error(DynpgRun *run, const double *q)
{
    if (run->config->entropy > 0)
        return soft_error(run, q);
    if (run->actor.function.kind)
        exact_softmax_pose(&run->actor.exact, q, run->study->start, 1, run->host);
    return exact_softmax_error(&run->actor.exact);
}
