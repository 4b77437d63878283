/* The fields of a spec that are lists or tables. */
#include <sleef.h>
#include <string.h>

#include "formats/distribution.h"
#include "formats/features.h"
#include "formats/pair_table.h"
#include "spec/network.h"
#include "spec/run_limits.h"
#include "spec/spec.h"

/* Stands for a probability of 0, which no softmax has. */
static const double lowest_logit = -700;

static bool read_train_from(SpecValues *values, const Model *model, GError **error)
{
    const char *name = json_string_value(values->train_from);
    if (!values->train_from || g_strcmp0(name, "uniform") == 0)
        return true;
    if (name && strcmp(name, "initial") != 0)
        return invalid(error, "must be uniform, initial or a distribution over the states, not %s",
                       label_name((Label){.text = name}).text);
    double *weights = name ? g_memdup2(model->mdp.initial, model->mdp.state_count * sizeof(double))
                           : weights_read(values->train_from, &model->states, 0, error);
    values->config.train_from = weights;
    if (!weights || !distribution_check(weights, model->mdp.state_count, error))
        return false;
    for (uint32_t s = 0; s < model->mdp.state_count; s++)
        if (weights[s] > 0 && model->mdp.action_count[s])
            return true;
    return invalid(error, "all of its mass is on terminal states, so there is nothing to train");
}

static bool read_numbers(const json_t *list, const double **numbers, GError **error)
{
    if (!json_array_size(list))
        return invalid(error, "must be a list of numbers that is not empty");
    double *read = g_new(double, json_array_size(list));
    *numbers = read;
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_number(json_array_get(list, i)))
            return invalid(error, "entry %zu must be a number", i);
        read[i] = json_number_value(json_array_get(list, i));
    }
    return true;
}

/* The answer of /weights; or for features, just the list that it holds. */
static bool read_weights(const json_t *given, const Model *model, DynpgConfig *config, GError **error)
{
    if (config->network.layers)
        return (config->init.weights = network_read_weights(given, config, model, error));
    const json_t *list = json_is_object(given) ? json_member(given, "weights") : given;
    return read_numbers(list, &config->init.weights, error) &&
           (json_array_size(list) == config->features.count ||
            invalid(error, "has %zu weights, and there are %u features", json_array_size(list),
                    config->features.count));
}

static bool read_epoch_steps(const json_t *list, DynpgSchedule *schedule, GError **error)
{
    if (!json_array_size(list))
        return invalid(error, "must be a list of whole numbers that is not empty");
    uint64_t *counts = g_new(uint64_t, schedule->epoch_step_count = json_array_size(list));
    schedule->epoch_steps = counts;
    for (size_t i = 0; i < schedule->epoch_step_count; i++) {
        double count = json_number_value(json_array_get(list, i));
        if (!is_count(count, 1, MAX_COUNT))
            return invalid(error, "entry %zu must be a whole number that is at least 1", i);
        counts[i] = (uint64_t)count;
    }
    return true;
}

static bool read_lists(SpecValues *values, GError **error)
{
    DynpgSchedule *schedule = &values->config.schedule;
    schedule->step_size_count = json_array_size(values->step_sizes);
    if (values->step_sizes && !read_numbers(values->step_sizes, &schedule->step_sizes, error))
        return fail_in(error, "schedule.step_sizes");
    return !values->epoch_steps || read_epoch_steps(values->epoch_steps, schedule, error) ||
           fail_in(error, "schedule.epoch_steps");
}

static bool read_init(SpecValues *values, const Model *model, GError **error)
{
    if ((values->init_logits != NULL) + (values->init_policy != NULL) + (values->init_weights != NULL) +
            (values->config.init.std > 0) >
        1)
        return invalid_field(error, "init", "takes one of logits, policy, weights and std");
    if (values->init_weights)
        return read_weights(values->init_weights, model, &values->config, error) || fail_in(error, "init.weights");
    if (values->init_logits)
        return (values->config.init.logits = pair_numbers_read(values->init_logits, model, error)) ||
               fail_in(error, "init.logits");
    double *logits = values->init_policy ? policy_read(values->init_policy, model, error) : NULL;
    for (uint32_t pair = 0; logits && pair < model->mdp.pair_count; pair++)
        logits[pair] = MAX(Sleef_cinz_logd1_u10purec(logits[pair]), lowest_logit);
    values->config.init.logits = logits;
    return logits || !values->init_policy || fail_in(error, "init.policy");
}

static bool read_watch(const json_t *watch, const Model *model, DynpgTrace *trace, GError **error)
{
    if (!json_is_array(watch) || json_array_size(watch) > DYNPG_MAX_WATCHED)
        return invalid(error, "must be a list of at most %d pairs [state, action]", DYNPG_MAX_WATCHED);
    g_autoptr(LabelSet) states = label_set_of(&model->states, error);
    if (!states)
        return false;
    for (size_t i = 0; i < json_array_size(watch); i++) {
        const json_t *entry = json_array_get(watch, i);
        Label state, action;
        if (json_array_size(entry) != 2)
            return invalid(error, "entry %zu must be a pair [state, action]", i);
        if (!label_from_json(json_array_get(entry, 0), &state, error) ||
            !label_from_json(json_array_get(entry, 1), &action, error))
            return false;
        if (label_set_find(states, state) == NO_LABEL)
            return invalid(error, "there is no state %s", label_name(state).text);
        if (!pair_find(model, label_set_find(states, state), action, &trace->watched[trace->watched_count++],
                       error))
            return false;
    }
    return true;
}

bool spec_read_tables(SpecValues *values, const Model *model, GError **error)
{
    if (!read_train_from(values, model, error))
        return fail_in(error, "train_from");
    if (values->features && !features_read(values->features, model, &values->config.features, error))
        return fail_in(error, "features");
    if (values->watch && !read_watch(values->watch, model, &values->config.trace, error))
        return fail_in(error, "trace.watch");
    return read_lists(values, error) && read_init(values, model, error);
}

void spec_clear_tables(SpecValues *values)
{
    g_free((void *)values->config.train_from);
    g_free((void *)values->config.init.logits);
    g_free((void *)values->config.init.weights);
    g_free((void *)values->config.schedule.step_sizes);
    g_free((void *)values->config.schedule.epoch_steps);
    features_clear(&values->config.features);
}
