#include "engine/policies/exact_actor.h"

#include "engine/policies/linear_kernel.h"

/* For the softmax's own table. A state that stands for several copies moves as one of them would, so its share is
 * divided by their number. */
static void pose_table(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective)
{
    const DynpgMdp *mdp = run->mdp;
    const double *shares = update_of(run->config)->uses_shares ? objective->shares : NULL;
    for (uint32_t s = 0; shares && mdp->copies && s < mdp->state_count; s++)
        run->actor.by_state[s] = shares[s] / mdp->copies[s];
    exact_softmax_pose(softmax, objective->q, shares && mdp->copies ? run->actor.by_state : shares,
                       objective->step_size, run->host);
}

static BanditOutcome ascend_table(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    BanditRule rule = {.natural = run->config->update == DYNPG_NATURAL,
                       objective->is_adaptive,
                       objective->tolerance,
                       objective->entropy};
    return exact_softmax_ascend(softmax, rule, steps, run->host);
}

static const ExactAscent table_kernel_ascent = {pose_table, ascend_table};

static bool follow_parameters(DynpgRun *run, ExactSoftmax *softmax)
{
    const Function *function = &run->actor.function;
    function->kind->forward(function, all_pairs(run->mdp), run->actor.by_pair);
    run->work += function->kind->work(function);
    return exact_softmax_set_logits(softmax, run->actor.by_pair, run->host);
}

/* Any function, update and optimiser. */
static BanditOutcome ascend_generally(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective,
                                      uint64_t steps)
{
    (void)steps;
    Actor *actor = &run->actor;
    const double *q = objective->entropy > 0 ? exact_actor_soften(run, softmax, objective->q) : objective->q;
    double *direction = actor->by_pair;
    exact_softmax_policy(softmax, direction, run->host);
    update_of(run->config)->direction(run->mdp, direction, q, objective->shares, direction);
    Accumulator gradient = optimiser_begin(&actor->optimiser, objective->step_size, NAN);
    actor->function.kind->backward(&actor->function, all_pairs(run->mdp), direction, gradient);
    optimiser_end(&actor->optimiser, objective->step_size);
    run->work += 4 * (uint64_t)run->mdp->pair_count;
    return (BanditOutcome){.steps = 1, .diverged = !follow_parameters(run, softmax)};
}

static const ExactAscent general_ascent = {.ascend = ascend_generally};

static void prepare(DynpgStudy *study)
{
    actor_prepare(study);
    exact_softmax_lay_out(&study->block_layout, study->mdp, &study->arena);
    study->ascent = study->function ? &general_ascent : &table_kernel_ascent;
    if (linear_kernel_prepare(study))
        study->ascent = &linear_kernel_ascent;
}

static void allocate(DynpgRun *run)
{
    Actor *actor = &run->actor;
    actor_allocate(run);
    exact_softmax_allocate(&actor->exact, &run->study->block_layout, &run->arena);
    optimiser_allocate(&actor->optimiser, NULL, 0, &run->arena);
    if (run->study->ascent == &linear_kernel_ascent)
        actor->kernel_workspace = linear_kernel_allocate(run);
}

static DynpgStatus initialise(DynpgRun *run)
{
    Actor *actor = &run->actor;
    const double *logits = actor_restart(run);
    bool is_finite = actor->function.kind ? follow_parameters(run, &actor->exact)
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

DynpgStatus exact_actor_step(DynpgRun *run, ExactSoftmax *softmax, Objective objective)
{
    run->work += 100 + 4 * (uint64_t)run->mdp->pair_count;
    exact_actor_pose(run, softmax, &objective);
    return run->study->ascent->ascend(run, softmax, &objective, 1).diverged ? DYNPG_DIVERGED : DYNPG_OK;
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
