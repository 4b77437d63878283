#include "jobs/spec.h"

#include <string.h>

static bool check_stop(const Spec *spec, GError **error)
{
    const DynpgStop *stop = &spec->values.config.stop;
    bool has_budget = stop->epochs || stop->steps || stop->interactions || stop->seconds > 0;
    if (spec->values.features && !has_budget && !spec->values.config.horizon)
        return invalid(error, "stop: features may never come within epsilon, so the job needs a budget of epochs, "
                              "steps, interactions or seconds");
    if (spec->values.config.entropy > 0 && stop->converged && !has_budget)
        return invalid(error, "stop: with entropy the policy may never come within epsilon, so converged needs a "
                              "budget of epochs, steps, interactions or seconds beside it");
    return has_budget || !json_is_false(json_at_path(spec->source, "stop.converged")) ||
           invalid(error, "stop: nothing would end the run; add epochs, steps, interactions or seconds");
}

static bool check_config(const SpecValues *values, const DynpgMdp *mdp, GError **error)
{
    const char *flaw = dynpg_config_flaw(&values->config, mdp);
    if (flaw)
        return invalid(error, "%s", flaw);
    if (values->config.update == DYNPG_PLAIN && spec_needs_natural(values))
        return invalid(error, "update: with entropy, init or warm_start, auto needs natural, because plain steps "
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
    return spec->mdp || fail(error, failure->code == PROBLEM_NOT_FOUND ? PROBLEM_INVALID : failure->code, "mdp: %s",
                             failure->message);
}

static bool complete(const Catalog *catalog, Spec *spec, GError **error)
{
    SpecValues *values = &spec->values;
    if (!fields_read(spec_fields, spec->source, values, error) || !check_stop(spec, error) ||
        !find_mdp(catalog, spec, error))
        return false;

    values->config.gamma = isnan(values->config.gamma) ? spec->mdp->gamma : values->config.gamma;
    if (!spec_read_tables(values, spec->mdp->model, error) || !check_config(values, spec_mdp(spec), error))
        return false;
    values->seeds = MAX(values->seeds, 1);
    dynpg_config_complete(&values->config, spec_mdp(spec));
    spec->json = fields_write(spec_fields, values);

    return check_defaults(spec, error);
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
    g_autoptr(json_t) stored =
        row ? json_parse_object(json_text_at(row, "spec"), strlen(json_text_at(row, "spec")), error) : NULL;
    Spec *spec = stored ? spec_read(catalog, stored, error) : NULL;
    if (spec) {
        spec->state = job_state_of(row);
        spec->numerics = (int)json_integer_at(row, "numerics");
        spec->generation = json_integer_at(row, "generation");
    }
    return spec;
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
