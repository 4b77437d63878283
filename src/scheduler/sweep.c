/* A job for every combination of some fields' values. */
#include <string.h>

#include "dynpg/plan.h"
#include "scheduler/batch.h"
#include "spec/kind.h"
#include "support/json_out.h"
#include "support/number.h"

typedef struct {
    const json_t *base, *fields;
    size_t count;    /* of combinations */
    json_t *dropped; /* why each field was left out of a job */
    json_t *used;    /* the fields that some job kept */
    json_t *budgets; /* by MDP: the largest default budget of its sampled jobs, in interactions */
    GHashTable *seen;
} Sweep;

/* The index-th combination, with the last field running fastest. */
static json_t *combination(const json_t *sweep, size_t count, size_t index)
{
    json_t *chosen = json_object(), *values;
    const char *path;
    json_object_foreach ((json_t *)sweep, path, values) {
        count /= json_array_size(values);
        json_object_set(chosen, path, json_array_get(values, index / count % json_array_size(values)));
    }
    return chosen;
}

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

static bool combine(Batch *batch, Sweep *sweep, json_t *chosen, Combination *job, GError **error)
{
    const char *path;
    json_t *value;
    job->spec = sweep->base ? json_deep_copy(sweep->base) : json_object();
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
    return batch_add_spec(batch, job->spec, job->posted, &job->labelling, sweep->seen, error);
}

static bool visit_combinations(Batch *batch, Sweep *sweep, CombinationVisitor *visit, GError **error)
{
    for (size_t i = 0; i < sweep->count; i++) {
        g_autoptr(json_t) chosen = combination(sweep->fields, sweep->count, i);
        g_auto(Combination) job = {0};
        if (!combine(batch, sweep, chosen, &job, error) || !visit(batch, sweep, &job, error)) {
            g_autofree char *which = json_to_text(chosen);
            return json_object_size(chosen) && fail_at(error, "the job with %.300s: ", which);
        }
    }
    return true;
}

static bool count_combinations(const json_t *sweep, size_t *count, GError **error)
{
    const char *path;
    json_t *values;
    double product = 1;
    json_object_foreach ((json_t *)sweep, path, values) {
        if (!json_array_size(values) || strlen(path) > 100)
            return invalid_field(error, "sweep", "%.100s must be a field with a list of values that is not empty",
                                 path);
        product *= (double)json_array_size(values);
    }
    *count = (size_t)MIN(product, MAX_BATCH_JOBS);
    return product <= MAX_BATCH_JOBS ||
           invalid_field(error, "sweep", "it has %.0f combinations, and the limit is %d", product, MAX_BATCH_JOBS);
}

bool batch_add_sweep(Batch *batch, const json_t *base, const json_t *fields, GError **error)
{
    size_t count;
    if ((base && !json_is_object(base)) || (fields && !json_is_object(fields)))
        return invalid(error, "base must be a spec, and sweep an object with a list of values for each field");
    if (!count_combinations(fields, &count, error))
        return false;
    batch->asked = count;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(json_t) dropped = json_object();
    g_autoptr(json_t) used = json_object();
    g_autoptr(json_t) budgets = json_object();
    Sweep sweep = {base, fields, count, dropped, used, budgets, seen};
    /* Methods are compared fairly only on equal budgets. */
    if ((count > 1 && !visit_combinations(batch, &sweep, note_budget, error)) ||
        !visit_combinations(batch, &sweep, add_combination, error))
        return false;
    const char *name;
    json_t *reason;
    json_object_foreach (dropped, name, reason)
        if (!json_object_get(used, name))
            return invalid_field(error, name, "applies to none of the jobs, because %s", json_string_value(reason));
    return true;
}
