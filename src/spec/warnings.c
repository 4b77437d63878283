#include "spec/warnings.h"

#include "dynpg/plan.h"
#include "support/number.h"

/* What lies beyond the steps that a method looks ahead matters if it has more than this share of the weight. */
static const double most_ignored_weight = 0.25;
static const double least_closed = 0.5, least_loss = 0.005;
/* Beyond this discount, an epoch that starts afresh has too few draws for its long episodes. */
static const double most_gamma_afresh = 0.95;

#define WARN(list, ...) json_array_append_new(list, json_sprintf(__VA_ARGS__))

static void warn_of_untrained_states(json_t *list, const DynpgConfig *config, const DynpgMdp *mdp)
{
    uint32_t left_out = 0, states = 0;
    for (uint32_t s = 0; config->train_from && s < mdp->state_count; s++) {
        states += mdp->action_count[s] > 1;
        left_out += mdp->action_count[s] > 1 && !(config->train_from[s] > 0);
    }
    if (!left_out || dynpg_trains_everywhere(config))
        return;
    if (dynpg_has(config, DYNPG_HAS_EPOCHS))
        WARN(list,
             "train_from leaves out %u of the %u states that have a choice. %s trains only where its episodes "
             "start, so "
             "it may learn nothing that depends on those. Leave train_from out to train everywhere.",
             left_out, states, dynpg_algorithm_names[config->algorithm]);
    else if (config->stop.converged)
        WARN(list,
             "train_from leaves out %u of the %u states that have a choice, but stop.converged waits for all "
             "states. The "
             "run may go on to its budget although its gap is 0. Leave train_from out, or give a stop of your own.",
             left_out, states);
}

static void warn_of_short_sight(json_t *list, const DynpgConfig *config, const DynpgMdp *mdp, double epochs)
{
    if (config->horizon || mdp->can_end || mdp->largest_reward == 0)
        return;
    if (config->rollout && !dynpg_has(config, DYNPG_PLAYS_STREAMS) &&
        pow(config->gamma, (double)config->rollout) > most_ignored_weight)
        WARN(list,
             "rollout cuts episodes after %" G_GUINT64_FORMAT
             " steps, and at this discount %.0f%% of the weight lies "
             "beyond them, so the gradient is biased.",
             config->rollout, 100 * pow(config->gamma, (double)config->rollout));
    bool looks_by_epochs = dynpg_has(config, DYNPG_LOOKS_BY_EPOCHS);
    if (looks_by_epochs && config->stop.epochs && epochs >= 1 && pow(config->gamma, epochs) > most_ignored_weight)
        WARN(list,
             "The run ends after epoch %.0f, so its policy looks only so many steps ahead, and at this discount "
             "%.0f%% of the weight lies beyond them.",
             epochs, 100 * pow(config->gamma, epochs));
}

/* Under auto, a network's epochs and the sizes of its steps are planned for a budget. */
static void warn_of_network_plan(json_t *list, const DynpgConfig *config, double epochs)
{
    const DynpgSchedule *plan = &config->schedule;
    if (!config->network.layers || plan->kind != DYNPG_AUTO)
        return;
    if ((plan->interactions && config->stop.interactions / 2 >= plan->interactions) ||
        (plan->epochs && config->stop.epochs / 2 >= plan->epochs))
        WARN(list, "The network's steps shrink towards the end of a plan that is shorter than stop, and it learns "
                   "little after that. A new job with this stop would plan for all of it.");
    else if (plan->epochs && !config->stop.epochs && pow(config->gamma, epochs) > 2 * most_ignored_weight &&
             config->gamma < 1)
        WARN(list,
             "The budget pays for only %.0f epochs, so the policy looks only so many steps ahead, and at this "
             "discount %.0f%% of the weight lies beyond them. If episodes last longer, give a larger "
             "stop.interactions.",
             epochs, 100 * pow(config->gamma, epochs));
    /* Each epoch takes at least one batch of episodes. */
    double horizon = (double)config->horizon, least = (double)config->batch * horizon * (horizon + 1) / 2;
    if (dynpg_has(config, DYNPG_PLAYS_FROZEN) && config->stop.interactions &&
        (double)config->stop.interactions < least)
        WARN(list,
             "The budget may end the run before its horizon. Steps are trained from the last one back, so the "
             "first ones would stay uniform.");
}

static void warn_of_stop(json_t *list, const DynpgConfig *config, DynpgEstimate run)
{
    const DynpgStop *stop = &config->stop;
    bool has_counts = stop->steps || stop->interactions, is_sampled = config->gradient == DYNPG_SAMPLED;
    bool has_planned_steps = config->schedule.kind != DYNPG_AUTO || dynpg_steps_are_sampled(config);
    bool has_critic = config->critic_samples || config->critic.draws;
    /* After a critic, the first epoch goes on whatever interactions that took. */
    bool ends_midway =
        dynpg_has_logits(config) && dynpg_has(config, DYNPG_HAS_EPOCHS) && !(has_critic && stop->interactions);
    if (ends_midway && has_counts && has_planned_steps && !(config->schedule.tolerance > 0) && run.epochs < 1)
        WARN(list,
             "stop ends the run within its first epoch, so it returns the uniform policy. Give it a larger "
             "budget%s.",
             config->schedule.steps ? ", or fewer schedule.steps" : "");
    if (stop->epochs && stop->epochs < config->horizon)
        WARN(list, "stop.epochs is less than the horizon. Steps are trained from the last one back, so the first "
                   "ones stay uniform.");
    if (has_critic && stop->interactions && run.epochs < 1)
        WARN(list,
             "One critic takes more interactions than stop.interactions allows, so the run will exceed it. Give "
             "fewer %s.",
             config->critic.draws ? "critic.draws" : "critic_samples");
    if (is_sampled && !has_counts && !stop->epochs && !(stop->seconds > 0) && !config->horizon &&
        config->schedule.kind != DYNPG_THEORY)
        WARN(list,
             "Only stop.converged ends the run, and a sampled run may never come within epsilon in every state. "
             "Add a budget to stop.");
    if (config->entropy > 0 && stop->converged)
        WARN(list,
             "With entropy the policy stays random on purpose, and its gap is measured without that bonus, so it "
             "may never converge.");
}

static void warn_of_fresh_epochs(json_t *list, const DynpgConfig *config)
{
    bool is_sampled_auto = config->gradient == DYNPG_SAMPLED && config->schedule.kind == DYNPG_AUTO;
    if (dynpg_has(config, DYNPG_PLAYS_FROZEN) && is_sampled_auto && !dynpg_races(config) && !config->horizon &&
        !config->network.layers && config->gamma > most_gamma_afresh)
        WARN(list,
             "Without carry_over and paired, sampled dynpg often learns little at a discount above %g. They are on "
             "unless you turn them off, or give batch, schedule.steps, entropy, init, warm_start or the plain "
             "update.",
             most_gamma_afresh);
}

static void warn_of_scale(json_t *list, const DynpgConfig *config, const DynpgGapScale *scale)
{
    double epsilon = config->epsilon > 0 ? config->epsilon : dynpg_default_epsilon(scale);
    if (scale->resolution > epsilon)
        WARN(list,
             "With values of this size and this discount, float64 cannot tell a gap below %.2g from 0. That is "
             "above epsilon, so it is not certain which runs are within it.",
             scale->resolution);
    if (scale->uniform_gap == 0 && scale->resolution > 0)
        WARN(list,
             "From where episodes start, the uniform policy's gap is below %.2g and cannot be told from 0, so any "
             "policy counts as closing all of it. Judge the runs by gap_max.",
             scale->resolution);
    if (scale->uniform_gap > 0 && scale->uniform_gap <= epsilon)
        WARN(list,
             "The uniform policy's gap is only %.2g, so a run that learns nothing is within epsilon. Leave epsilon "
             "out for one that suits the model.",
             scale->uniform_gap);
}

json_t *spec_warnings(const Spec *spec, const DynpgGapScale *scale)
{
    const DynpgConfig *config = &spec->values.config;
    DynpgEstimate run = dynpg_estimate(config, spec_mdp(spec));
    json_t *list = json_array();
    warn_of_untrained_states(list, config, spec_mdp(spec));
    warn_of_short_sight(list, config, spec_mdp(spec), run.epochs);
    warn_of_network_plan(list, config, run.epochs);
    warn_of_stop(list, config, run);
    warn_of_fresh_epochs(list, config);
    if (!config->horizon && config->gamma > DYNPG_MAX_GAMMA && config->gamma < 1)
        WARN(list, "gamma is above 1 - 1e-10, where float64 cannot measure a policy, so the values and gaps of "
                   "this job may be wrong in every digit.");
    if (scale)
        warn_of_scale(list, config, scale);
    return list;
}

void job_add_verdict(json_t *row)
{
    DynpgGapScale scale = scale_read(row);
    json_t *list = json_object_get(row, "warnings");
    double closed = json_member(row, "gap") ? dynpg_gap_closed(&scale, json_number_at(row, "gap")) : NAN;
    json_object_set_new(row, "closed", json_number_or_null(closed));
    if (job_state_of(row) == JOB_SUCCEEDED && json_integer_at(row, "without_value") > 0)
        WARN(list,
             "The job has ended, but %" JSON_INTEGER_FORMAT
             " of its policies may never end an episode, and so have no value.",
             json_integer_at(row, "without_value"));
    if (job_state_of(row) != JOB_SUCCEEDED || !(closed < least_closed))
        return;
    if (closed < -least_loss)
        WARN(list, "The job has ended, but on average its policies are worse than the uniform one.");
    else
        WARN(list, "The job has ended, but on average its policies close only %s%% of the uniform policy's gap.",
             percent_text(fmax(closed, 0)).text);
}
