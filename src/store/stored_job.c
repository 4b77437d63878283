#include "store/stored_job.h"

#include <string.h>

#include "support/json_in.h"

DynpgGapScale scale_read(const json_t *object)
{
    return (DynpgGapScale){json_number_or_nan(object, "optimal_value"), json_number_or_nan(object, "uniform_gap"),
                           json_number_or_nan(object, "resolution")};
}

static StoredJob *describe(Snapshot *snapshot, json_t *row, GError **error)
{
    int64_t id = json_integer_at(row, "id");
    g_autoptr(json_t) description = row ? jobs_description(snapshot, id, error) : NULL;
    const char *text = json_text_at(row, "spec");
    g_autoptr(json_t) spec = description ? json_parse_object(text, strlen(text), error) : NULL;
    if (!spec)
        return NULL;
    json_object_del(row, "spec");
    g_autoptr(StoredJob) job = g_new(StoredJob, 1);
    *job = (StoredJob){.id = id,
                       .mdp = json_integer_at(spec, "mdp"),
                       .row = json_incref(row),
                       .spec = json_incref(spec),
                       .posted = json_incref(json_member(description, "posted")),
                       .tuning = json_incref(json_member(description, "tuning")),
                       .state = job_state_of(row),
                       .numerics = (unsigned)json_integer_at(row, "numerics"),
                       .first_seed = (uint64_t)json_number_at(spec, "first_seed"),
                       .seeds = (uint64_t)json_integer_at(row, "seeds"),
                       .horizon = (uint64_t)json_number_at(spec, "horizon"),
                       .gamma = json_number_at(spec, "gamma"),
                       .epsilon = json_number_or_nan(spec, "epsilon"),
                       .scale = scale_read(row)};
    return layout_read(json_object_get(description, "layout"), &job->layout, error) ? g_steal_pointer(&job) : NULL;
}

StoredJob *stored_job_get(Snapshot *snapshot, int64_t id, GError **error)
{
    g_autoptr(json_t) row = jobs_get(snapshot, id, error);
    return describe(snapshot, row, error);
}

StoredJob *stored_job_get_abridged(Snapshot *snapshot, int64_t id, GError **error)
{
    g_autoptr(json_t) row = jobs_get_abridged(snapshot, id, error);
    return describe(snapshot, row, error);
}

StoredJob *stored_job_load(Store *store, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    return snapshot ? stored_job_get(snapshot, id, error) : NULL;
}

void stored_job_free(StoredJob *job)
{
    json_decref(job->row);
    json_decref(job->spec);
    json_decref(job->posted);
    json_decref(job->tuning);
    g_free(job);
}
