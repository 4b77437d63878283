#include "engine/policies/function_ascent.h"

#include <string.h>

#include "engine/policies/fisher.h"
#include "engine/updates/step_size.h"

bool function_follow(DynpgRun *run, ExactSoftmax *softmax)
{
    const Function *function = &run->actor.function;
    bool is_finite = function_load(function, function->parameters);
    function->kind->forward(function, all_rows(run->mdp), run->actor.by_pair);
    run->work += 4 * (uint64_t)run->mdp->pair_count;
    return exact_softmax_set_logits(softmax, run->actor.by_pair, run->host) && is_finite;
}

/* Returns Q + barrier/(|A|·π), whose gradient is that of the barrier's objective, in the actor's workspace. Q may
 * be there already. */
static const double *add_barrier(DynpgRun *run, const Objective *objective, const double *policy)
{
    const DynpgMdp *mdp = run->mdp;
    double *q = run->actor.by_pair + mdp->pair_count, squares = 0, total = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s]) {
            squares += objective->shares[s] * variance_of(objective->q + mdp->first_pair[s], mdp->action_count[s]);
            total += objective->shares[s];
        }
    double barrier = barrier_beside(run, sqrt(squares / total));
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            q[pair] = objective->q[pair] + barrier / (mdp->action_count[s] * larger(policy[pair], 1e-30));
    run->work += 4 * (uint64_t)mdp->pair_count;
    return q;
}

/* Writes the policy and the update's step on the logits, and returns the objective with the entropy in its Q. */
static Objective find_direction(DynpgRun *run, const ExactSoftmax *softmax, Objective objective, double *policy,
                                double *direction)
{
    objective.q = objective.entropy > 0 ? exact_actor_soften(run, softmax, objective.q) : objective.q;
    exact_softmax_policy(softmax, policy, run->host);
    objective.q = run->config->log_barrier > 0 ? add_barrier(run, &objective, policy) : objective.q;
    update_of(run->config)->direction(run, &objective, policy, direction);
    return objective;
}

Ray function_ray(DynpgRun *run, const ExactSoftmax *softmax, const Objective *objective)
{
    const DynpgMdp *mdp = run->mdp;
    const Function *function = &run->actor.function;
    const RayRoom *room = &run->actor.ray_room;
    Objective soft = find_direction(run, softmax, *objective, room->policy, room->moves);
    plain_gradient(mdp, room->policy, soft.q, soft.shares, room->slopes);
    WeightedStates all = {mdp, all_states(mdp), soft.shares, room->policy};
    if (actor_fits_direction(run)) {
        if (!fisher_fit(function, &all, room, false, run->host))
            return (Ray){.was_interrupted = true};
    } else {
        memset(room->parameter_moves, 0, run->actor.optimiser.count * sizeof(double));
        function->kind->backward(function, all_rows(mdp), room->moves, (Accumulator){room->parameter_moves, 1});
        function->kind->tangent(function, all_rows(mdp), room->parameter_moves, room->moves);
    }
    return ray_make(all, room, function);
}

bool function_move(DynpgRun *run, ExactSoftmax *softmax, const double *from, const Ray *ray, double size)
{
    for (size_t i = 0; i < run->actor.optimiser.count; i++)
        run->actor.function.parameters[i] =
            from[i] + (size > 0 ? size * (ray->room->parameter_moves[i] / ray->length) : 0);
    return function_follow(run, softmax);
}

/* Backtracking with Armijo's condition, on an epoch's bandits. Plain steps stay short, because long ones commit to
 * an action too early. */
static BanditOutcome search_line(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective)
{
    Ray ray = function_ray(run, softmax, objective);
    if (ray.was_interrupted)
        return (BanditOutcome){.interrupted = true};
    double size = run->config->update == DYNPG_PLAIN ? 2 : LONGEST_FALL, slope = ray_slope(&ray);
    while (ray.length > 0 && size * slope > objective->tolerance) {
        RayPoint point = ray_measure(&ray, size);
        if (point.gain - objective->entropy * point.surprise >= size * slope / 4)
            return (BanditOutcome){1, .diverged =
                                          !function_move(run, softmax, run->actor.function.parameters, &ray, size)};
        size /= 2;
    }
    return (BanditOutcome){.settled = true};
}

static BanditOutcome ascend(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    (void)steps;
    Actor *actor = &run->actor;
    bool is_auto = run->config->schedule.kind == DYNPG_AUTO;
    if (dynpg_searches_line(run->config))
        return search_line(run, softmax, objective);
    double step_size = is_auto ? exact_function_step_size(run) : scheduled_step_size(run, 0);
    if ((is_auto && !actor->optimiser.lengths) || actor_fits_direction(run)) {
        Ray ray = function_ray(run, softmax, objective);
        if (ray.was_interrupted)
            return (BanditOutcome){.interrupted = true};
        actor_add_parameter_moves(
            run, optimiser_begin(&actor->optimiser, step_size, is_auto && ray.length > 0 ? ray.length : 1));
    } else {
        double *direction = actor->by_pair + run->mdp->pair_count;
        find_direction(run, softmax, *objective, actor->by_pair, direction);
        actor->function.kind->backward(&actor->function, all_rows(run->mdp), direction,
                                       optimiser_begin(&actor->optimiser, step_size, 1));
    }
    run->work += optimiser_end(&actor->optimiser, step_size);
    return (BanditOutcome){.steps = 1, .diverged = !function_follow(run, softmax)};
}

const ExactAscent function_ascent = {.ascend = ascend};
