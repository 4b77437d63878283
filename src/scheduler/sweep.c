/* A job for every combination of some fields' values. */
#include <string.h>

#include "dynpg/plan.h"
#include "scheduler/batch.h"
#include "spec/kind.h"
#include "support/json_out.h"
#include "support/number.h"

typedef struct {
    json_t *grids;
    bool has_methods;
    json_t *dropped; /* why each field was left out of a job */
    json_t *used;    /* the fields that some job kept */
    json_t *budgets; /* by MDP: the largest default budget of its sampled jobs, in interactions */
    GHashTable *seen;
    const json_t *tuning; /* of the grid that is being visited */
} Sweep;

static void drop(json_t *spec, const char *field, const char *reason, json_t *dropped)
{
    json_object_del(spec, field);
    json_object_set_new(dropped, field, json_string(reason));
}

/* A preset's update. All others have the plain one under a constant schedule. */
static DynpgUpdate update_in_name(DynpgAlgorithm algorithm)
{
    DynpgConfig config = {algorithm, .schedule.kind = DYNPG_CONSTANT};
    dynpg_config_choose(&config, DYNPG_CHOOSE_UPDATE);
    return config.update;
}

static bool has_text(const json_t *spec, const char *field, const char *text)
{
    return g_strcmp0(json_text_at(spec, field), text) == 0;
}

/* A sweep may hold methods against an algorithm that leaves no choice of gradient or update. */
static void drop_choices(json_t *spec, json_t *dropped)
{
    DynpgAlgorithm algorithm = spec_named_algorithm(spec);
    if (has_text(spec, "gradient", "sampled") && !dynpg_algorithm_has(algorithm, DYNPG_CAN_SAMPLE))
        drop(spec, "gradient", "their algorithms are always exact", dropped);
    if (has_text(spec, "gradient", "exact") && dynpg_algorithm_has(algorithm, DYNPG_PLAYS_STREAMS))
        drop(spec, "gradient", "their algorithms always sample", dropped);
    DynpgUpdate own = update_in_name(algorithm);
    if (own != DYNPG_PLAIN && json_member(spec, "update") && !has_text(spec, "update", dynpg_update_names[own]))
        drop(spec, "update", "their algorithms' names already say which it is", dropped);
}

/* Takes out a member, and the object around it if that is then empty. */
static void delete_path(json_t *spec, const char *path)
{
    size_t length = strcspn(path, ".");
    json_t *group = path[length] ? json_object_getn(spec, path, length) : NULL;
    if (group)
        json_object_del(group, path + length + 1);
    if (!path[length] || (json_is_object(group) && !json_object_size(group)))
        json_object_deln(spec, path, length);
}

/* A sweep may hold an external method against the server's own. */
static void drop_foreign_fields(json_t *spec, const SpecKind *kind, json_t *dropped)
{
    const Field *foreign = (kind == &external_kind ? &trained_kind : &external_kind)->fields;
    for (const Field *field = foreign; field->name; field++)
        if (!field_named(kind->fields, field->name) && json_at_path(spec, field->name)) {
            delete_path(spec, field->name);
            json_object_set_new(dropped, field->name, json_string(kind->foreign));
        }
}

typedef struct {
    json_t *spec, *posted;
    const SpecKind *kind;
    Spec read; /* its values, as far as the spec alone gives them */
    Labelling labelling;
} Combination;

static void combination_clear(Combination *job)
{
    json_decref(job->spec);
    json_decref(job->posted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Combination, combination_clear)

static bool combine(Batch *batch, Sweep *sweep, const json_t *base, json_t *chosen, Combination *job,
                    GError **error)
{
    const char *path;
    json_t *value;
    job->spec = json_deep_copy(base);
    /* Whole objects first, so that "schedule" does not undo "schedule.step_size". */
    for (int is_inner = 0; is_inner <= 1; is_inner++)
        json_object_foreach (chosen, path, value)
            if ((strchr(path, '.') != NULL) == is_inner)
                json_set_path(job->spec, path, json_deep_copy(value));
    job->kind = spec_kind_of(job->spec);
    drop_foreign_fields(job->spec, job->kind, sweep->dropped);
    job->posted = spec_posted_fields(job->spec);
    if (job->kind == &trained_kind)
        drop_choices(job->spec, sweep->dropped);
    if (!batch_take_labelling(batch, job_labelling_fields, job->spec, &job->labelling, error) ||
        !fields_drop_excluded(job->kind->fields, job->spec, &job->read, sweep->dropped, error))
        return false;
    for (const Field *field = job->kind->fields; field->name; field++)
        if (json_at_path(job->spec, field->name))
            json_object_set(sweep->used, field->name, json_true());
    return true;
}

/* With epochs, a horizon or a theorem ends a run, and no budget may cut that short. */
static bool takes_default_budget(const Combination *job)
{
    for (const Field *field = spec_fields; field->name; field++)
        if (g_str_has_prefix(field->name, "stop.") && json_at_path(job->spec, field->name))
            return false;
    const DynpgConfig *config = &job->read.values.config;
    bool has_planned_end =
        dynpg_has(config, DYNPG_HAS_EPOCHS) && (config->horizon || config->schedule.kind == DYNPG_THEORY);
    return job->kind == &trained_kind && config->gradient == DYNPG_SAMPLED && !has_planned_end &&
           !config->schedule.interactions;
}

typedef bool CombinationVisitor(Batch *batch, Sweep *sweep, Combination *job, GError **error);

static bool note_budget(Batch *batch, Sweep *sweep, Combination *job, GError **error)
{
    if (!takes_default_budget(job))
        return true;
    g_autoptr(Spec) spec = spec_read(&batch->service->catalog, job->spec, error);
    if (!spec)
        return false;
    const DynpgConfig *config = &spec->values.config;
    double budget = config->stop.interactions ? (double)config->stop.interactions
                                              : ceil(dynpg_estimate(config, spec_mdp(spec)).interactions);
    NumberText mdp = number_text(json_number_at(job->spec, "mdp"));
    json_object_set_new(sweep->budgets, mdp.text, json_real(MAX(budget, json_number_at(sweep->budgets, mdp.text))));
    return true;
}

static bool add_combination(Batch *batch, Sweep *sweep, Combination *job, GError **error)
{
    json_t *budget = json_object_get(sweep->budgets, number_text(json_number_at(job->spec, "mdp")).text);
    if (budget && takes_default_budget(job))
        json_set_path(job->spec, "stop.interactions", json_incref(budget));
    guint before = batch->jobs->len;
    if (!batch_add_spec(batch, job->spec, job->posted, &job->labelling, sweep->seen, error))
        return false;
    if (batch->jobs->len > before)
        batch_note_tuning(batch, sweep->tuning);
    return true;
}

/* NULL if no field has several values. */
static json_t *tuning_of(const json_t *fields)
{
    g_autoptr(json_t) swept = json_object();
    const char *path;
    json_t *values;
    json_object_foreach ((json_t *)fields, path, values) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < json_array_size(values); i++)
            if (json_is_number(json_array_get(values, i))) {
                low = MIN(low, json_number_value(json_array_get(values, i)));
                high = MAX(high, json_number_value(json_array_get(values, i)));
            }
        if (json_array_size(values) > 1 && strcmp(path, "mdp") != 0)
            json_object_set_new(swept, path, low < high ? json_pack("[ff]", low, high) : json_null());
    }
    return json_object_size(swept) ? json_pack("{sO}", "swept", swept) : NULL;
}

static bool visit_grid(Batch *batch, Sweep *sweep, const json_t *grid, CombinationVisitor *visit, GError **error)
{
    const json_t *fields = json_object_get(grid, "sweep");
    size_t count = (size_t)json_integer_at(grid, "count");
    g_autoptr(json_t) tuning = tuning_of(fields);
    sweep->tuning = tuning;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(json_t) chosen = sweep_combination(fields, count, i);
        g_auto(Combination) job = {0};
        if (!combine(batch, sweep, json_object_get(grid, "base"), chosen, &job, error) ||
            !visit(batch, sweep, &job, error)) {
            generated_show_call(batch->generated, chosen);
            if (json_is_object(json_object_get(chosen, "mdp")))
                json_object_set(chosen, "mdp", json_at_path(chosen, "mdp.name"));
            g_autofree char *which = json_to_text(chosen);
            return json_object_size(chosen) && fail_at(error, "the job with %.300s: ", which);
        }
    }
    return true;
}

static bool fail_at_grid(const Sweep *sweep, size_t index, GError **error)
{
    return sweep->has_methods && fail_at(error, "methods[%zu]: ", index);
}

static bool visit_combinations(Batch *batch, Sweep *sweep, CombinationVisitor *visit, GError **error)
{
    for (size_t i = 0; i < json_array_size(sweep->grids); i++)
        if (!visit_grid(batch, sweep, json_array_get(sweep->grids, i), visit, error))
            return fail_at_grid(sweep, i, error);
    return true;
}

/* Gives each grid its lists of values and their count. Too many are refused before any model is generated. */
static bool lay_out_grids(Batch *batch, Sweep *sweep, GError **error)
{
    size_t i, count;
    json_t *grid;
    batch->asked = 0;
    json_array_foreach (sweep->grids, i, grid) {
        if (!grid_list_models(grid, error) || !sweep_expand(json_object_get(grid, "sweep"), spec_fields, error) ||
            !sweep_count(json_object_get(grid, "sweep"), &count, error))
            return fail_at_grid(sweep, i, error);
        json_object_set_new(grid, "count", json_integer((json_int_t)count));
        if ((batch->asked += count) > MAX_BATCH_JOBS)
            return invalid_field(error, "methods",
                                 "together they have more than %d combinations, which is the limit",
                                 MAX_BATCH_JOBS);
    }
    json_array_foreach (sweep->grids, i, grid)
        if (!generated_propose(batch->generated, grid, error))
            return false;
    return true;
}

bool batch_add_sweep(Batch *batch, const json_t *request, GError **error)
{
    g_autoptr(json_t) grids = grids_read(request, error);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(json_t) dropped = json_object();
    g_autoptr(json_t) used = json_object();
    g_autoptr(json_t) budgets = json_object();
    Sweep sweep = {grids, json_member(request, "methods"), dropped, used, budgets, seen};
    /* Methods are compared fairly only on equal budgets. */
    if (!grids || !lay_out_grids(batch, &sweep, error) ||
        (batch->asked > 1 && !visit_combinations(batch, &sweep, note_budget, error)) ||
        !visit_combinations(batch, &sweep, add_combination, error))
        return false;
    const char *name;
    json_t *reason;
    json_object_foreach (dropped, name, reason)
        if (!json_object_get(used, name))
            return invalid_field(error, name, "applies to none of the jobs, because %s", json_string_value(reason));
    return true;
}
