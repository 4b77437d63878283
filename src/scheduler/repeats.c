/* An experiment's jobs once more: all of them to reproduce it, or its winners on fresh seeds. */
#include <string.h>

#include "formats/draft.h"
#include "scheduler/batch.h"
#include "store/experiments.h"

/* With its name. Those of the changes that its spec has replace their fields. Without a tuning it keeps its own. */
static bool add_again(Batch *batch, Snapshot *snapshot, int64_t id, json_t *changes, const json_t *tuning,
                      GError **error)
{
    g_autoptr(StoredJob) original = stored_job_get(snapshot, id, error);
    if (!original)
        return false;
    g_autoptr(json_t) again = job_service_spec_again(batch->service, original->spec);
    json_object_set(again, "name", json_object_get(original->row, "name"));
    const char *field;
    json_t *value;
    json_object_foreach (changes, field, value)
        if (json_member(again, field)) {
            json_object_set(again, field, value);
            json_object_set(original->posted, field, value);
        }
    if (!batch_add_stored_job(batch, again, original->posted, error))
        return fail_at(error, "job %" G_GINT64_FORMAT ": ", id);
    batch_note_tuning(batch, tuning ? tuning : original->tuning);
    return true;
}

/* Takes the original's view, and its name with an ending; or its id where the name leaves no room. */
static bool name_after(Batch *batch, Snapshot *snapshot, int64_t experiment, const char *ending, GError **error)
{
    json_t *row = experiments_get(snapshot, experiment, error);
    if (!row)
        return false;
    json_array_append_new(batch->borrowed, row);
    const char *name = json_text_at(row, "name");
    batch->details.name =
        batch_keep_text(batch, name && *name && strlen(name) + strlen(ending) <= MAX_NAME_BYTES
                                   ? json_sprintf("%s%s", name, ending)
                                   : json_sprintf("Experiment %" G_GINT64_FORMAT "%s", experiment, ending));
    batch->details.view = json_member(row, "view");
    return true;
}

bool batch_add_repeats(Batch *batch, int64_t experiment, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(batch->service->catalog.store, error);
    g_autoptr(json_t) jobs = snapshot && name_after(batch, snapshot, experiment, " again", error)
                                 ? experiments_jobs(snapshot, experiment, error)
                                 : NULL;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        int64_t id = json_integer_at(json_array_get(jobs, i), "id");
        if (job_is_external(json_array_get(jobs, i)))
            continue;
        if (!add_again(batch, snapshot, id, NULL, NULL, error))
            return false;
        g_array_index(batch->jobs, NewJob, batch->jobs->len - 1).original = id;
    }
    size_t left_out = json_array_size(jobs) - batch->jobs->len;
    if (left_out)
        batch->details.notes =
            batch_keep_text(batch, json_sprintf("Leaves out the external jobs of experiment %" G_GINT64_FORMAT
                                                " (%zu of %zu), whose methods ran elsewhere.",
                                                experiment, left_out, json_array_size(jobs)));
    return jobs &&
           (batch->jobs->len ||
            invalid(error, "%s",
                    left_out
                        ? "all of its jobs are external, and the server cannot repeat a method that ran elsewhere"
                        : "the experiment has no jobs"));
}

static bool check_settled(const json_t *ranking, GError **error)
{
    size_t i, open = 0;
    json_t *job;
    json_array_foreach (json_object_get(ranking, "left_out"), i, job)
        open += job_state_of(job) <= JOB_PAUSED && !json_is_true(json_object_get(job, "external"));
    return !open ||
           fail(error, PROBLEM_CONFLICT,
                "%zu of its jobs %s not ended, so the winners are not known; wait, or cancel the experiment", open,
                open == 1 ? "has" : "have");
}

static const char *describe_confirmation(Batch *batch, int64_t experiment, int64_t first_seed, size_t external)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    g_string_printf(notes,
                    "The winners of experiment %" G_GINT64_FORMAT ", on the seeds from %" G_GINT64_FORMAT
                    " on. A job that draws nothing runs as it did.",
                    experiment, first_seed);
    if (external)
        g_string_append_printf(notes,
                               " Leaves out the external winners (%zu of %zu), whose methods ran elsewhere. Run "
                               "them with first_seed %" G_GINT64_FORMAT ", and add them.",
                               external, external + batch->jobs->len, first_seed);
    return batch_keep_text(batch, json_string(notes->str));
}

bool batch_add_winners(Batch *batch, int64_t experiment, const json_t *ranking, uint64_t seeds, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(batch->service->catalog.store, error);
    int64_t first_seed;
    if (!snapshot || !check_settled(ranking, error) ||
        !name_after(batch, snapshot, experiment, ", confirmed", error) ||
        !experiments_next_seed(snapshot, experiment, &first_seed, error))
        return false;
    /* It may name the other experiment's jobs. */
    batch->details.view = NULL;
    g_autoptr(json_t) changes = json_pack("{sI so*}", "first_seed", (json_int_t)first_seed, "seeds",
                                          seeds ? json_integer((json_int_t)seeds) : NULL);
    const json_t *groups = json_object_get(ranking, "groups");
    batch->asked = json_array_size(groups) * json_array_size(json_object_get(ranking, "models"));
    size_t i, k, external = 0;
    json_t *group, *winner;
    json_array_foreach (groups, i, group)
        json_array_foreach (json_object_get(group, "best"), k, winner) {
            g_autoptr(json_t) tuning =
                json_pack("{s{sO sO sO sI}}", "won", "settings", json_object_get(winner, "settings"), "edges",
                          json_object_get(winner, "edges"), "tried", json_object_get(winner, "tried"),
                          "seeds_below", (json_int_t)first_seed);
            if (json_is_true(json_object_get(winner, "external")))
                external++;
            else if (!add_again(batch, snapshot, json_integer_at(winner, "job"), changes, tuning, error))
                return false;
        }
    batch->details.notes = describe_confirmation(batch, experiment, first_seed, external);
    return batch->jobs->len ||
           invalid(error, "%s",
                   external
                       ? "all of its winners are external, and the server cannot repeat a method that ran elsewhere"
                       : "none of its jobs has a place in the ranking, so there is no winner to confirm");
}
