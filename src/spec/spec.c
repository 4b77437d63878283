#include "spec/spec.h"

#include <string.h>

#include "spec/endless.h"
#include "spec/validity.h"
#include "spec/warnings.h"
#include "support/cost.h"
#include "support/digest.h"
#include "support/json_out.h"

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

/* At γ = 1, only solving a model shows whether it is allowed, and how long its episodes are. A stored job has both
 * behind it. */
static bool find_episode_length(const Catalog *catalog, Spec *spec, bool is_stored, GError **error)
{
    DynpgConfig *config = &spec->values.config;
    if (is_stored || !spec_is_undiscounted(spec))
        return true;
    g_autoptr(Lease) lease = NULL;
    const DynpgSolution *solution =
        catalog_solution(catalog, spec->mdp, 1, 0, &(DynpgHost){.interrupted = is_unwanted}, &lease, error);
    if (solution && solution->misleads_induction && dynpg_has(config, DYNPG_LOOKS_BY_EPOCHS))
        return refuse_induction(spec->mdp->model, solution->misled_state, error);
    if (solution && config->episode_length == 0)
        config->episode_length = solution->episode_length;
    return solution;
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

static bool complete(const Catalog *catalog, Spec *spec, bool is_stored, GError **error)
{
    SpecValues *values = &spec->values;
    DynpgConfig *config = &values->config;
    if (!fields_read(spec_fields, spec->source, values, error) || !validity_check_stop(spec, error) ||
        !find_mdp(catalog, spec, error))
        return false;

    config->gamma = isnan(config->gamma) ? spec->mdp->gamma : config->gamma;
    values->seeds = MAX(values->seeds, 1);
    double planning_epsilon;
    if (!spec_read_tables(values, spec->mdp->model, error) ||
        !validity_check_config(*values, spec_mdp(spec), error) ||
        !find_episode_length(catalog, spec, is_stored, error) ||
        !find_planning_epsilon(catalog, spec, &planning_epsilon, error))
        return false;
    double epsilon = config->epsilon;
    config->epsilon = planning_epsilon;
    dynpg_config_complete(config, spec_mdp(spec));
    config->epsilon = epsilon;
    spec->json = fields_write(spec_fields, values);
    spec->layout = layout_of(config, spec_mdp(spec));
    return validity_check_defaults(spec, error);
}

static Spec *read_spec(const Catalog *catalog, json_t *json, bool is_stored, GError **error)
{
    g_autoptr(Spec) spec = g_new0(Spec, 1);
    spec->source = json_incref(json);
    return complete(catalog, spec, is_stored, error) ? g_steal_pointer(&spec) : NULL;
}

Spec *spec_read(const Catalog *catalog, json_t *json, GError **error)
{
    return read_spec(catalog, json, false, error);
}

Spec *spec_of_job(const Catalog *catalog, const StoredJob *job, GError **error)
{
    Spec *spec = read_spec(catalog, job->spec, true, error);
    if (spec) {
        spec->state = job->state;
        spec->numerics = job->numerics;
        spec->generation = json_integer_at(job->row, "generation");
        /* All runs of a job have the same parts. */
        if (!job->layout.weight_count)
            layout_drop_weights(&spec->layout);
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

DynpgAlgorithm spec_named_algorithm(const json_t *json)
{
    const char *name = json_text_at(json, "algorithm");
    DynpgAlgorithm algorithm = 0;
    while (dynpg_algorithm_names[algorithm] && g_strcmp0(dynpg_algorithm_names[algorithm], name) != 0)
        algorithm++;
    return algorithm;
}

json_t *spec_posted_fields(const json_t *request)
{
    enum { LONGEST_TEXT = 100 };
    json_t *posted = json_object();
    for (const Field *field = spec_fields; field->name; field++) {
        json_t *value = json_at_path(request, field->name);
        if (value && field->flags & FIELD_GROUP) {
            json_object_set_new(posted, field->name, json_object());
            continue;
        }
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
