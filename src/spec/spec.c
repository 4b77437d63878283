#include "spec/spec.h"

#include <string.h>

#include "spec/kind.h"
#include "spec/validity.h"
#include "store/abridged.h"
#include "support/cost.h"
#include "support/digest.h"
#include "support/field_advice.h"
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

const DynpgHost spec_solving_host = {.interrupted = is_unwanted};

const SpecKind *spec_kind_of(const json_t *json)
{
    return g_strcmp0(json_text_at(json, "algorithm"), EXTERNAL) == 0 ? &external_kind : &trained_kind;
}

static bool check_whole(const Spec *spec, GError **error)
{
    for (const Field *field = spec->kind->fields; field->name; field++)
        if (field->type == FIELD_JSON && is_stand_in(json_at_path(spec->source, field->name)))
            return invalid_field(error, field->name,
                                 "a list has omitted it for its length; take the spec from GET /jobs/ID");
    return true;
}

static bool complete(const Catalog *catalog, Spec *spec, bool is_stored, GError **error)
{
    SpecValues *values = &spec->values;
    const SpecKind *kind = spec->kind = spec_kind_of(spec->source);
    if (!check_whole(spec, error) || !fields_read(kind->fields, spec->source, spec, error) ||
        !find_mdp(catalog, spec, error))
        return false;
    values->config.gamma = isnan(values->config.gamma) ? spec->mdp->gamma : values->config.gamma;
    values->seeds = MAX(values->seeds, 1);
    if (!spec_read_tables(values, spec->mdp->model, error) || !kind->complete(catalog, spec, is_stored, error))
        return false;
    spec->json = fields_write(kind->fields, spec);
    spec->layout = kind->layout(spec);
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
        spec->has_scale = scale_is_known(&job->scale);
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
    g_autoptr(json_t) warnings = spec->kind->warnings(spec, scale);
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

const char *spec_method_title(const json_t *json)
{
    DynpgAlgorithm algorithm = spec_named_algorithm(json);
    if (dynpg_algorithm_names[algorithm])
        return dynpg_algorithm_title(algorithm);
    return json_text_at(json, json_member(json, "method") ? "method" : "algorithm");
}

bool spec_check_field_name(const char *name, GError **error)
{
    return field_named(trained_kind.fields, name) || field_named(external_kind.fields, name) ||
           g_str_has_prefix(name, "params.") || refuse_unknown_field(spec_fields, name, error);
}

static json_t *as_posted(const char *name, const json_t *value)
{
    enum { LONGEST_TEXT = 100 };
    g_autofree char *text = json_to_text(value);
    return strlen(text) > LONGEST_TEXT ? json_string(digest_of_texts(name, text).text) : json_deep_copy(value);
}

json_t *spec_posted_fields(const json_t *request)
{
    json_t *posted = json_object(), *value;
    for (const Field *field = spec_kind_of(request)->fields; field->name; field++)
        if ((value = json_at_path(request, field->name)))
            json_object_set_new(posted, field->name,
                                field->flags & FIELD_GROUP  ? json_object()
                                : field->type == FIELD_JSON ? as_posted(field->name, value)
                                                            : json_deep_copy(value));
    json_object_del(posted, "params");
    const char *key;
    json_object_foreach (json_member(request, "params"), key, value) {
        g_autofree char *name = g_strconcat("params.", key, NULL);
        if (!json_is_null(value))
            json_object_set_new(posted, name, as_posted(name, value));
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
