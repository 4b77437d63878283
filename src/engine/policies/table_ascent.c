#include "engine/policies/table_ascent.h"

#include <string.h>

#include "engine/updates/schedule.h"
#include "engine/updates/step_size.h"

/* A state that stands for several copies moves as one of them would, so its share is divided by their number. */
static void pose_with(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, double step_size)
{
    const DynpgMdp *mdp = run->mdp;
    const double *shares = update_of(run->config)->uses_shares ? objective->shares : NULL;
    for (uint32_t s = 0; shares && mdp->copies && s < mdp->state_count; s++)
        run->actor.by_state[s] = shares[s] / mdp->copies[s];
    exact_softmax_pose(softmax, objective->q, shares && mdp->copies ? run->actor.by_state : shares, step_size,
                       run->host);
}

void table_pose_shares(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective)
{
    pose_with(run, softmax, objective, 1);
}

static BanditRule rule_of(const DynpgRun *run, const Objective *objective)
{
    return (BanditRule){run->config->update == DYNPG_NATURAL, objective->is_adaptive, objective->tolerance,
                        objective->entropy};
}

BanditOutcome table_ascend_stepwise(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective,
                                    uint64_t steps, Stepwise how)
{
    const DynpgConfig *config = run->config;
    Optimiser *optimiser = &run->actor.optimiser;
    MoveSize sizes[MOST_STEPS_AT_ONCE];
    steps = fewer(steps, MOST_STEPS_AT_ONCE);
    /* Adaptive steps may end early, so the optimiser counts them only afterwards. */
    double corrections[CORRECTIONS] = {0};
    if (optimiser->corrections)
        memcpy(corrections, optimiser->corrections, sizeof corrections);
    for (uint64_t n = 0; n < steps; n++)
        sizes[n] =
            optimiser_next(config, corrections,
                           objective->is_adaptive ? exact_auto_step_size(config) : scheduled_step_size(run, n));
    how.rule = rule_of(run, objective);
    how.sizes = sizes;
    how.moments = optimiser->moments;
    BanditOutcome outcome = exact_softmax_step(softmax, &how, steps, run->host);
    for (uint64_t n = 0; n < outcome.steps; n++)
        optimiser_next(config, optimiser->corrections, 0);
    run->work += outcome.steps * 2 * exact_softmax_step_work(softmax->layout);
    return outcome;
}

static bool has_one_size(const DynpgConfig *config)
{
    return optimiser_is_local(config) && !schedule_varies(config);
}

static void pose(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective)
{
    pose_with(run, softmax, objective, has_one_size(run->config) ? objective->step_size : 1);
}

static BanditOutcome ascend(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    if (!optimiser_is_local(run->config))
        return table_ascend_stepwise(run, softmax, objective, steps, (Stepwise){0});
    BanditRule rule = rule_of(run, objective);
    double sizes[MOST_STEPS_AT_ONCE];
    if (!has_one_size(run->config)) {
        steps = fewer(steps, MOST_STEPS_AT_ONCE);
        for (uint64_t n = 0; n < steps; n++)
            sizes[n] = scheduled_step_size(run, n);
        rule.sizes = sizes;
    }
    return exact_softmax_ascend(softmax, rule, steps, run->host);
}

const ExactAscent table_ascent = {pose, ascend};
