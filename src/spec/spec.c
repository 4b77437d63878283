#include "spec/spec.h"

#include <string.h>

#include "spec/warnings.h"
#include "support/cost.h"
#include "support/digest.h"
#include "support/json_out.h"

static bool check_stop(const Spec *spec, GError **error)
{
    const DynpgStop *stop = &spec->values.config.stop;
    bool has_budget = stop->epochs || stop->steps || stop->interactions || stop->seconds > 0;
    if (spec->values.features && !has_budget && !spec->values.config.horizon)
        return invalid_field(error, "stop",
                             "features may never come within epsilon, so the job needs a budget of epochs, "
                             "steps, interactions or seconds");
    if (spec->values.config.entropy > 0 && stop->converged && !has_budget)
        return invalid_field(error, "stop",
                             "with entropy the policy may never come within epsilon, so converged needs a "
                             "budget of epochs, steps, interactions or seconds beside it");
    return has_budget || !json_is_false(json_at_path(spec->source, "stop.converged")) ||
           invalid_field(error, "stop", "nothing would end the run; add epochs, steps, interactions or seconds");
}

static bool check_config(SpecValues values, const DynpgMdp *mdp, GError **error)
{
    values.config.epsilon = 1; /* the table of fields has checked it, and its default comes later */
    const char *flaw = dynpg_config_flaw(&values.config, mdp);
    if (flaw) {
        g_auto(GStrv) field_and_reason = g_strsplit(flaw, ": ", 2);
        return invalid_field(error, field_and_reason[0], "%s", field_and_reason[1]);
    }
    if (values.config.update == DYNPG_PLAIN && spec_needs_natural(&values))
        return invalid_field(error, "update",
                             "with entropy, init or warm_start, auto needs natural, because plain steps "
                             "need not settle; or use a constant schedule");
    return true;
}

/* Defaults depend on the MDP and the budget, so they can leave the range that users are held to. */
static bool check_defaults(const Spec *spec, GError **error)
{
    SpecValues again = {0};
    if (fields_read(spec_fields, spec->json, &again, error))
        return true;
    g_autofree char *message = (*error)->message;
    (*error)->message =
        g_strconcat(message, ", which is its default for this MDP and discount; set it yourself", NULL);
    return false;
}

static bool find_mdp(const Catalog *catalog, Spec *spec, GError **error)
{
    g_autoptr(GError) failure = NULL;
    spec->mdp = catalog_mdp(catalog, (int64_t)spec->values.mdp, &spec->lease, &failure);
    return spec->mdp || fail_field(error, failure->code == PROBLEM_NOT_FOUND ? PROBLEM_INVALID : failure->code,
                                   "mdp", "%s", failure->message);
}

static bool is_unwanted(void *unused)
{
    (void)unused;
    return !cost_go_on(NULL);
}

/* Only a theorem's plan is worth solving the MDP for. For other defaults it is enough that ε errs on the small
 * side. */
static bool find_planning_epsilon(const Catalog *catalog, Spec *spec, double *epsilon, GError **error)
{
    DynpgConfig *config = &spec->values.config;
    if (config->epsilon == 0 && config->schedule.kind == DYNPG_THEORY) {
        DynpgGapScale scale;
        if (!catalog_scale(catalog, spec->mdp, config->gamma, config->horizon,
                           &(DynpgHost){.interrupted = is_unwanted}, &scale, error))
            return false;
        config->epsilon = dynpg_default_epsilon(&scale);
    }
    *epsilon = config->epsilon > 0 ? config->epsilon : CLAMP(1e-7 * spec_mdp(spec)->largest_reward, DBL_MIN, 0.01);
    return true;
}

static bool complete(const Catalog *catalog, Spec *spec, GError **error)
{
    SpecValues *values = &spec->values;
    DynpgConfig *config = &values->config;
    if (!fields_read(spec_fields, spec->source, values, error) || !check_stop(spec, error) ||
        !find_mdp(catalog, spec, error))
        return false;

    config->gamma = isnan(config->gamma) ? spec->mdp->gamma : config->gamma;
    values->seeds = MAX(values->seeds, 1);
    double planning_epsilon;
    if (!spec_read_tables(values, spec->mdp->model, error) || !check_config(*values, spec_mdp(spec), error) ||
        !find_planning_epsilon(catalog, spec, &planning_epsilon, error))
        return false;
    double epsilon = config->epsilon;
    config->epsilon = planning_epsilon;
    dynpg_config_complete(config, spec_mdp(spec));
    config->epsilon = epsilon;
    spec->json = fields_write(spec_fields, values);
    spec->layout = layout_of(config, spec_mdp(spec));
    return check_defaults(spec, error);
}

Spec *spec_read(const Catalog *catalog, json_t *json, GError **error)
{
    g_autoptr(Spec) spec = g_new0(Spec, 1);
    spec->source = json_incref(json);
    return complete(catalog, spec, error) ? g_steal_pointer(&spec) : NULL;
}

Spec *spec_of_job(const Catalog *catalog, const StoredJob *job, GError **error)
{
    Spec *spec = spec_read(catalog, job->spec, error);
    if (spec) {
        spec->state = job->state;
        spec->numerics = job->numerics;
        spec->generation = json_integer_at(job->row, "generation");
    }
    return spec;
}

Spec *spec_load(const Catalog *catalog, int64_t job, GError **error)
{
    g_autoptr(StoredJob) stored = stored_job_load(catalog->store, job, error);
    return stored ? spec_of_job(catalog, stored, error) : NULL;
}

void spec_record_scale(Store *store, int64_t job, const Spec *spec, const DynpgGapScale *scale)
{
    g_autoptr(json_t) warnings = spec_warnings(spec, scale);
    jobs_record_scale(store, job, scale, json_to_text(warnings));
}

json_t *spec_posted_fields(const json_t *request)
{
    enum { LONGEST_TEXT = 100 };
    json_t *posted = json_object();
    for (const Field *field = spec_fields; field->name; field++) {
        json_t *value = json_at_path(request, field->name);
        g_autofree char *text = value && field->type == FIELD_JSON ? json_to_text(value) : NULL;
        if (text && strlen(text) > LONGEST_TEXT)
            json_object_set_new(posted, field->name, json_string(digest_of_texts(field->name, text).text));
        else if (value)
            json_object_set_new(posted, field->name, json_deep_copy(value));
    }
    return posted;
}

void spec_free(Spec *spec)
{
    if (!spec)
        return;
    spec_clear_tables(&spec->values);
    json_decref(spec->json);
    json_decref(spec->source);
    lease_release(spec->lease);
    g_free(spec);
}
