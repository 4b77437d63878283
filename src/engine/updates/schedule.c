/* How large and how many an epoch's steps are. */
#include "engine/updates/schedule.h"
#include "dynpg/plan.h"

/* T_h = (1 − γ^{h+1})/(1 − γ). Appendix B prints γ^h, which would divide by zero at h = 0. */
static double effective_horizon(double gamma, double epoch)
{
    return gamma < 1 ? (1 - stable_pow(gamma, epoch + 1)) / (1 - gamma) : epoch + 1;
}

/* ‖1/μ‖∞ over the non-terminal states, each copy counted by itself. */
static double inverse_mass(const DynpgConfig *config, const DynpgMdp *mdp)
{
    double total = 0, least = INFINITY;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double copies = mdp->copies ? mdp->copies[s] : 1,
               weight = config->train_from ? config->train_from[s] : copies;
        total += mdp->action_count[s] ? weight : 0;
        least = mdp->action_count[s] ? smaller(least, weight / copies) : least;
    }
    return total / least;
}

/* What the accumulated optimisation error may be: ε(1−γ)/6 in Theorem D.8, and ε/2 in Theorem D.6. */
static double error_allowed(const DynpgConfig *config)
{
    return config->schedule.error == DYNPG_OVERALL_ERROR ? config->epsilon * (1 - config->gamma) / 6
                                                         : config->epsilon / 2;
}

DynpgTimetable dynpg_timetable(const DynpgConfig *config, const DynpgMdp *mdp)
{
    bool has_epochs = dynpg_has(config, DYNPG_HAS_EPOCHS);
    DynpgTimetable t = {config, has_epochs ? (double)config->horizon : 0};
    if (config->schedule.kind != DYNPG_THEORY)
        return t;
    double gamma = config->gamma, level = (1 - gamma) * error_allowed(config) / mdp->largest_reward;
    bool is_overall = config->schedule.error == DYNPG_OVERALL_ERROR;
    /* The theorems need R* > 0; where no reward is, any bound on them will do. */
    t.reward = mdp->largest_reward > 0 ? mdp->largest_reward : config->epsilon;
    t.actions = mdp->most_actions;
    t.inverse_mass = inverse_mass(config, mdp);
    if (!has_epochs)
        return t;
    t.depth = level >= 1 ? !is_overall : gamma > 0 ? larger(ceil(stable_log(level) / stable_log(gamma)), 1) : 1;
    t.epochs = t.depth + is_overall;
    /* Σ_t √((1 − γ^{t+1})·γ^{H−t−1}), by Horner's rule. */
    double power = 1;
    for (uint64_t h = 0; (double)h < t.depth && t.depth <= DYNPG_MAX_PLANNED_EPOCHS; h++)
        t.share_sum = t.share_sum * sqrt(gamma) + sqrt(1 - (power *= gamma));
    return t;
}

static DynpgEpochPlan theorem_epoch(const DynpgTimetable *t, double h)
{
    const DynpgConfig *config = t->config;
    double gamma = config->gamma, range = t->reward * effective_horizon(gamma, h),
           squared_actions = t->actions * t->actions;
    double error = error_allowed(config); /* ε_h */
    if (h < t->depth)
        error *= sqrt((1 - stable_pow(gamma, h + 1)) / stable_pow(gamma, t->depth - h - 1)) / t->share_sum;
    if (config->gradient == DYNPG_EXACT)
        return (DynpgEpochPlan){1 / (2 * range),
                                larger(ceil(4 * range * squared_actions / error * t->inverse_mass), 1), 1};
    double delta = config->schedule.delta / (t->depth + 1),
           root = 12 * squared_actions * range / (error * delta) * t->inverse_mass;
    double steps = larger(ceil(root * root), 1);
    return (DynpgEpochPlan){1 / (2 * range * sqrt(steps)), steps,
                            ceil(5 * squared_actions * steps * steps * steps / (delta * delta))};
}

/* Mei, Xiao, Szepesvári and Schuurmans (2020): V(μ) is 8R* / (1−γ)³-smooth in θ. */
static DynpgEpochPlan mei_plan(const DynpgTimetable *t)
{
    double gap = 1 - t->config->gamma;
    return (DynpgEpochPlan){gap * gap * gap / (8 * t->reward), INFINITY, 1};
}

uint64_t planned_batch(const DynpgConfig *config)
{
    /* The more an update makes of a batch, the fewer and better ones it needs. */
    static const double batches[] = {
        [DYNPG_PLAIN] = 2000, [DYNPG_CLIP] = 1000, [DYNPG_NATURAL] = 500, [DYNPG_TRUST_REGION] = 200};
    return count_from((double)config->schedule.interactions / batches[config->update]);
}

size_t most_draws_in_batch(const DynpgConfig *config)
{
    double batch = larger((double)config->batch, 1);
    if (dynpg_has(config, DYNPG_HAS_EPOCHS))
        return count_from(config->schedule.epochs && !plans_epochs(config)
                              ? batch * final_batch_factor((double)config->schedule.epochs)
                              : batch);
    if (dynpg_has(config, DYNPG_PLAYS_STREAMS))
        return count_from(batch);
    return config->batch ? count_from(batch * (double)config->rollout) : planned_batch(config) + config->rollout;
}

uint64_t ascents_of(const DynpgConfig *config, double draws)
{
    if (config->update != DYNPG_CLIP)
        return 1;
    return count_from((double)config->passes * (config->minibatch ? ceil(draws / (double)config->minibatch) : 1));
}

uint64_t ascents_per_batch(const DynpgConfig *config)
{
    return ascents_of(config,
                      (double)(dynpg_has(config, DYNPG_HAS_EPOCHS) ? config->batch : most_draws_in_batch(config)));
}

bool schedule_varies(const DynpgConfig *config)
{
    DynpgScheduleKind kind = config->schedule.kind;
    return kind == DYNPG_POWER || kind == DYNPG_GEOMETRIC ||
           (kind == DYNPG_LIST && !dynpg_has(config, DYNPG_HAS_EPOCHS));
}

double schedule_step_size(const DynpgConfig *config, uint64_t n)
{
    /* Steps that grow for ever would overflow, long after they have made the policy greedy. */
    const double largest_growth = 1e100;
    const DynpgSchedule *schedule = &config->schedule;
    switch (schedule->kind) {
    case DYNPG_POWER:
        return schedule->step_size * stable_pow((double)n + 1, -schedule->power);
    case DYNPG_GEOMETRIC:
        return schedule->step_size * smaller(stable_pow(schedule->ratio, (double)n), largest_growth);
    case DYNPG_LIST:
        return schedule->step_sizes[fewer(n, schedule->step_size_count - 1)];
    default:
        return schedule->step_size;
    }
}

double interactions_until(const DynpgConfig *config, double epochs)
{
    /* With carry-over, this share is spread evenly over the doublings of the horizon, since short episodes teach
     * most where they suffice. Without it each epoch must learn anew, and its share follows the length of its
     * episodes. */
    const double early_share = 0.4, first_epochs = 4;
    double planned = (double)(config->horizon ? config->horizon : config->schedule.epochs), done = epochs / planned;
    double share = done;
    if (config->network.layers && done < 1)
        return stable_pow(done, 1.5) * (double)config->schedule.interactions;
    if (done < 1 && config->carry_over)
        share +=
            early_share * (stable_log(1 + epochs / first_epochs) / stable_log(1 + planned / first_epochs) - done);
    else if (done < 1)
        share *= (epochs + 1) / (planned + 1);
    return share * (double)config->schedule.interactions;
}

DynpgEpochPlan dynpg_timetable_epoch(const DynpgTimetable *timetable, uint64_t epoch)
{
    const DynpgConfig *config = timetable->config;
    const DynpgSchedule *schedule = &config->schedule;
    DynpgEpochPlan plan = {schedule->step_size, (double)schedule->steps, larger((double)config->batch, 1)};
    if (schedule->kind == DYNPG_THEORY)
        return dynpg_has(config, DYNPG_HAS_EPOCHS) ? theorem_epoch(timetable, (double)epoch) : mei_plan(timetable);
    if (schedule->kind == DYNPG_LIST) {
        size_t counts = schedule->epoch_step_count;
        return (DynpgEpochPlan){schedule_step_size(config, epoch),
                                counts ? (double)schedule->epoch_steps[fewer(epoch, counts - 1)] : 0, plan.batch};
    }
    if (schedule->kind == DYNPG_HORIZON) {
        double horizon = effective_horizon(config->gamma, (double)epoch);
        return (DynpgEpochPlan){plan.step_size / horizon, larger(ceil(plan.steps * horizon - 1e-9), 1), plan.batch};
    }
    if (plans_epochs(config))
        return (DynpgEpochPlan){1, schedule->steps ? plan.steps : INFINITY, plan.batch};
    if (dynpg_races(config))
        return (DynpgEpochPlan){1, INFINITY, 1};
    if (schedule->epochs && epoch + 1 >= schedule->epochs) {
        plan.batch *= final_batch_factor((double)schedule->epochs);
        /* Larger batches have more minibatches, and there are to be as many batches as before. */
        plan.steps =
            ceil(plan.steps * ((double)ascents_of(config, plan.batch) / (double)ascents_per_batch(config)));
    }
    if (config->update == DYNPG_GREEDY)
        return (DynpgEpochPlan){1, 1, plan.batch};
    if (schedule->kind != DYNPG_AUTO || dynpg_steps_are_sampled(config))
        return plan;
    /* On a table, a natural step of size 1/τ lands on the regularised optimum. */
    if ((config->entropy > 0 && !dynpg_has_weights(config)) || !dynpg_has_logits(config))
        return (DynpgEpochPlan){config->entropy > 0 ? 1 / config->entropy : 1, 1, 1};
    return (DynpgEpochPlan){1, INFINITY, 1};
}
