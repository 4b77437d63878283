#include "results/lineup.h"

#include "spec/fields.h"
#include "store/mdps.h"
#include "support/cost.h"
#include "support/number.h"

static void contender_free(void *argument)
{
    Contender *contender = argument;
    stored_job_free(contender->job);
    g_free(contender->problem);
    g_free(contender);
}

/* {id, name, hash} of the first MDP with the same transitions, start and discount. */
static const json_t *first_equal(Snapshot *snapshot, int64_t id, json_t *mdps, GError **error)
{
    NumberText key = integer_text(id);
    if (json_object_get(mdps, key.text))
        return json_object_get(mdps, key.text);
    g_autoptr(json_t) row = mdps_get(snapshot, id, error);
    if (!row)
        return NULL;
    g_autofree char *content = g_strdup_printf("%s %a", json_text_at(row, "hash"), json_number_at(row, "gamma"));
    if (!json_object_get(mdps, content))
        json_object_set_new(mdps, content,
                            json_pack("{sI ss? ss}", "id", (json_int_t)id, "name", json_text_at(row, "name"),
                                      "hash", json_text_at(row, "hash")));
    json_object_set(mdps, key.text, json_object_get(mdps, content));
    return json_object_get(mdps, content);
}

bool lineup_load(Snapshot *snapshot, const int64_t *jobs, size_t count, Lineup *lineup, GError **error)
{
    *lineup = (Lineup){g_ptr_array_new_with_free_func(contender_free), json_object()};
    for (size_t i = 0; i < count; i++) {
        g_autoptr(StoredJob) job = stored_job_get_abridged(snapshot, jobs[i], error);
        const json_t *mdp = job ? first_equal(snapshot, job->mdp, lineup->mdps, error) : NULL;
        if (!mdp)
            return false;
        json_object_set(job->spec, "mdp", json_object_get(mdp, "id"));
        json_object_set(job->posted, "mdp", json_object_get(mdp, "id"));
        char *problem =
            g_strdup_printf("%s %a %" G_GUINT64_FORMAT, json_text_at(mdp, "hash"), job->gamma, job->horizon);
        Contender contender = {g_steal_pointer(&job), mdp, problem};
        g_ptr_array_add(lineup->contenders, g_memdup2(&contender, sizeof contender));
    }
    return true;
}

void lineup_clear(Lineup *lineup)
{
    g_clear_pointer(&lineup->contenders, g_ptr_array_unref);
    json_decref(lineup->mdps);
}

bool contenders_know_requests(const GPtrArray *contenders)
{
    for (guint i = 0; i < contenders->len; i++)
        if (!contender_at(contenders, i)->job->posted)
            return false;
    return true;
}

/* As the job's spec has it, or as it was posted. NULL where it is absent. */
static json_t *value_of(const Contender *contender, const char *field, bool as_posted)
{
    return as_posted ? json_object_get(contender->job->posted, field) : json_at_path(contender->job->spec, field);
}

static bool is_group(const char *name)
{
    const Field *field = field_named(spec_fields, name);
    return field && field->flags & FIELD_GROUP;
}

bool contenders_agree(const Contender *first, const Contender *second, const char *field, bool as_posted)
{
    const json_t *ours = value_of(first, field, as_posted), *theirs = value_of(second, field, as_posted);
    /* Its members are compared one by one. */
    if (json_is_object(ours) && is_group(field))
        return theirs;
    if (json_is_number(ours) && json_is_number(theirs))
        return json_number_value(ours) == json_number_value(theirs);
    return ours == theirs || json_equal(ours, theirs);
}

static bool differ_in(const GPtrArray *contenders, const char *field, bool as_posted)
{
    for (guint i = 1; i < contenders->len; i++)
        if (!contenders_agree(contender_at(contenders, 0), contender_at(contenders, i), field, as_posted))
            return true;
    return false;
}

static void add_param_names(const GPtrArray *contenders, json_t *names)
{
    const char *key;
    json_t *value;
    for (guint i = 0; i < contenders->len; i++)
        json_object_foreach (json_member(contender_at(contenders, i)->job->spec, "params"), key, value) {
            g_autofree char *name = g_strconcat("params.", key, NULL);
            json_object_set(names, name, json_true());
        }
}

/* All in which jobs can differ, as the keys of an object. A method's name and settings follow the algorithm. */
static json_t *comparable_fields(const GPtrArray *contenders)
{
    json_t *names = json_pack("{sb sb sb}", "mdp", true, "algorithm", true, "method", true);
    add_param_names(contenders, names);
    for (const Field *field = spec_fields; field->name; field++)
        json_object_set(names, field->name, json_true());
    return names;
}

json_t *contenders_differences(const GPtrArray *contenders, bool as_posted)
{
    g_autoptr(json_t) all = comparable_fields(contenders);
    json_t *names = json_array(), *unused;
    const char *name;
    json_object_foreach (all, name, unused)
        if (cost_go_on(NULL) && differ_in(contenders, name, false) &&
            (!as_posted || differ_in(contenders, name, true)))
            json_array_append_new(names, json_string(name));
    return names;
}

json_t *contender_values(const Contender *contender, const json_t *fields)
{
    json_t *values = json_object();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *name = json_string_value(json_array_get(fields, i));
        json_t *value = value_of(contender, name, false);
        json_object_set(values, name, value ? value : json_null());
    }
    return values;
}

bool is_field_of_problem(const char *field)
{
    return g_strv_contains((const char *const[]){"mdp", "gamma", "horizon", "episode_length", NULL}, field);
}
