#include "engine/algorithms/epoch.h"

#include <string.h>

#include "engine/policies/exact_actor.h"
#include "engine/policies/sampled_actor.h"
#include "engine/updates/step_size.h"

/* With fewer steps per call, a large model would spend its time loading its logits from memory. */
enum { FEWEST_STEPS_AT_ONCE = 16 };

static DynpgStatus begin(DynpgRun *run, DynpgEpochPlan plan)
{
    Position *at = run->at;
    at->in_epoch = true;
    at->step_size = plan.step_size;
    at->steps_left = most_epoch_steps(run->config, plan);
    run->work += 100 + (dynpg_generalises(run->config) ? 0 : 8 * (uint64_t)run->mdp->pair_count);
    /* The first epoch's start was set when the run was made. */
    return at->epochs && !run->config->warm_start ? run->study->method->actor->initialise(run) : DYNPG_OK;
}

DynpgStatus epoch_begin_sampled(DynpgRun *run)
{
    DynpgEpochPlan plan = dynpg_timetable_epoch(&run->study->timetable, run->at->epochs);
    DynpgStatus status = begin(run, plan);
    sampled_actor_begin(run, plan.step_size, plan.batch);
    return status;
}

static Objective objective_of(const DynpgRun *run, const double *q)
{
    const DynpgConfig *config = run->config;
    return (Objective){q,
                       run->study->start,
                       run->at->step_size,
                       config->entropy,
                       .is_adaptive = config->schedule.kind == DYNPG_AUTO &&
                                      (!(config->entropy > 0) || dynpg_has_weights(config)),
                       auto_tolerance(config)};
}

DynpgStatus epoch_begin_exact(DynpgRun *run, const double *q)
{
    DynpgStatus status = begin(run, dynpg_timetable_epoch(&run->study->timetable, run->at->epochs));
    Objective objective = objective_of(run, q);
    exact_actor_pose(run, &run->actor.exact, &objective);
    return status;
}

DynpgStatus epoch_ascend_exactly(DynpgRun *run, const double *q, Allowance allowance)
{
    Position *at = run->at;
    Objective objective = objective_of(run, q);
    uint64_t step_work = exact_softmax_step_work(run->actor.exact.layout);
    double tolerance = run->config->schedule.tolerance;
    do {
        uint64_t affordable =
            (allowance.work - fewer(run->work, allowance.work)) / step_work + FEWEST_STEPS_AT_ONCE;
        uint64_t most = tolerance > 0 ? 1 : fewer(fewer(at->steps_left, allowance.steps - at->steps), affordable);
        objective.step = steps_taken(run);
        BanditOutcome outcome = run->study->ascent->ascend(run, &run->actor.exact, &objective, most);
        if (outcome.diverged || outcome.interrupted)
            return outcome.diverged ? DYNPG_DIVERGED : DYNPG_INTERRUPTED;
        /* An epoch counts one step even if no state needed any. */
        uint64_t steps = outcome.steps ? outcome.steps : 1;
        bool is_solved = outcome.settled || (tolerance > 0 && exact_actor_error(run, q) <= tolerance);
        at->steps += steps;
        at->steps_left = is_solved ? 0 : at->steps_left - steps;
        run->work += 30 + steps * step_work;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    return DYNPG_OK;
}

DynpgStatus epoch_end(DynpgRun *run)
{
    run->returned_is_stale = dynpg_generalises(run->config);
    if (!run->returned_is_stale)
        run->study->method->actor->policy(run, run->returned);
    if (run->returned_weights)
        memcpy(run->returned_weights, run->actor.function.parameters, run->actor.optimiser.count * sizeof(double));
    return epoch_count(run);
}

DynpgStatus epoch_count(DynpgRun *run)
{
    run->at->in_epoch = false;
    run->at->epochs++;
    if (run->host && run->host->epoch_ended)
        run->host->epoch_ended(run->host->context, returned_policy(run));
    if (!run->config->keep_policies && !run->config->horizon)
        return DYNPG_OK;
    size_t size = run->mdp->pair_count * sizeof(double);
    void *room = growing_append(&run->kept, size);
    return room && memcpy(room, returned_policy(run), size) ? DYNPG_OK : DYNPG_NO_MEMORY;
}
