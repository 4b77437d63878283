#include "jobs/spec.h"

#include <string.h>

#include "formats/distribution.h"
#include "formats/number.h"
#include "store/jobs.h"

#define MAX_TRACE_POINTS 1e9

static bool check_schedule(const DynpgConfig *config, GError **error)
{
    if (config->schedule.kind == DYNPG_AUTO)
        return true;
    if (config->schedule.kind == DYNPG_HORIZON && config->algorithm == DYNPG_PG)
        return invalid(
            error, "schedule.kind: horizon does not apply here, because pg has no epochs; use auto or constant");
    if (config->schedule.step_size == 0)
        return invalid(error, "schedule.step_size: is missing; this schedule needs it");
    return config->algorithm == DYNPG_PG || config->schedule.steps ||
           invalid(error, "schedule.steps: is missing; this schedule needs it");
}

static bool check_stop(const Spec *spec, GError **error)
{
    const DynpgStop *stop = &spec->values.config.stop;
    bool has_budget = stop->epochs || stop->steps || stop->interactions || stop->seconds > 0;
    return has_budget || !json_is_false(json_at_path(spec->source, "stop.converged")) ||
           invalid(error, "stop: nothing would end the run; add epochs, steps, interactions or seconds");
}

static bool read_train_from(Spec *spec, GError **error)
{
    const Model *model = spec->mdp->model;
    const json_t *given = spec->values.train_from;
    const char *name = json_string_value(given);
    if (!given || g_strcmp0(name, "uniform") == 0)
        return true;
    if (name && strcmp(name, "initial") != 0)
        return invalid(error, "must be uniform, initial or a distribution over the states, not %s",
                       label_name((Label){.text = name}).text);
    double *weights = name ? g_memdup2(model->mdp.initial, model->mdp.state_count * sizeof(double))
                           : weights_read(given, &model->states, 0, error);
    spec->values.config.train_from = weights;
    if (!weights || !distribution_check(weights, model->mdp.state_count, error))
        return false;
    for (uint32_t s = 0; s < model->mdp.state_count; s++)
        if (weights[s] > 0 && model->mdp.action_count[s])
            return true;
    return invalid(error, "all of its mass is on terminal states, so there is nothing to train");
}

static bool check_trace_size(const SpecValues *values, GError **error)
{
    const DynpgConfig *config = &values->config;
    uint64_t budget = config->gradient == DYNPG_EXACT ? config->stop.steps : config->stop.interactions;
    /* Beyond some millions of points, a trace widens its spacing by itself. */
    double points =
        config->trace.every ? MIN((double)budget / (double)config->trace.every, 5e7) * (double)values->seeds : 0;
    return points <= MAX_TRACE_POINTS ||
           invalid(error, "trace.every: the job would store %.3g points, and the limit is %.3g; space them wider",
                   points, MAX_TRACE_POINTS);
}

/* Defaults depend on the MDP and the budget, so they can leave the range that users are held to. */
static bool check_defaults(const Spec *spec, GError **error)
{
    SpecValues again = {0};
    return fields_read(spec_fields, spec->json, &again, error);
}

static bool find_mdp(const Catalog *catalog, Spec *spec, GError **error)
{
    g_autoptr(GError) failure = NULL;
    spec->mdp = catalog_mdp(catalog, (int64_t)spec->values.mdp, &spec->lease, &failure);
    return spec->mdp || fail(error, failure->code == PROBLEM_NOT_FOUND ? PROBLEM_INVALID : failure->code, "mdp: %s",
                             failure->message);
}

static bool complete(const Catalog *catalog, Spec *spec, GError **error)
{
    SpecValues *values = &spec->values;
    if (!fields_read(spec_fields, spec->source, values, error) || !check_schedule(&values->config, error) ||
        !check_stop(spec, error) || !find_mdp(catalog, spec, error))
        return false;
    if (!read_train_from(spec, error))
        return fail_at(error, "train_from: ");
    values->config.gamma = isnan(values->config.gamma) ? spec->mdp->gamma : values->config.gamma;
    values->seeds = MAX(values->seeds, 1);
    dynpg_config_complete(&values->config, spec_mdp(spec));
    spec->json = fields_write(spec_fields, values);

    return check_trace_size(values, error) && check_defaults(spec, error);
}

Spec *spec_read(const Catalog *catalog, json_t *json, GError **error)
{
    g_autoptr(Spec) spec = g_new0(Spec, 1);
    spec->source = json_incref(json);
    return complete(catalog, spec, error) ? g_steal_pointer(&spec) : NULL;
}

Spec *spec_load(const Catalog *catalog, int64_t job, GError **error)
{
    g_autoptr(json_t) row = NULL;
    {
        g_autoptr(Snapshot) snapshot = snapshot_take(catalog->store, error);
        row = snapshot ? jobs_get(snapshot, job, error) : NULL;
    }
    return row ? spec_read(catalog, json_object_get(row, "spec"), error) : NULL;
}

void spec_free(Spec *spec)
{
    if (!spec)
        return;
    g_free((void *)spec->values.config.train_from);
    json_decref(spec->json);
    json_decref(spec->source);
    lease_release(spec->lease);
    g_free(spec);
}
