#include "scheduler/batch.h"

#include <string.h>

#include "spec/kind.h"
#include "spec/validity.h"
#include "support/cost.h"
#include "support/json_out.h"

/* The latter is for what a NewJob holds beside its spec. */
enum { MAX_SPEC_BYTES = 256 << 20, JOB_BYTES = 1024 };

static void clear_job(void *job) { new_job_clear(job); }

Batch *batch_new(const JobService *service, bool is_dry_run)
{
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){service,
                     g_array_new(false, true, sizeof(NewJob)),
                     .borrowed = json_array(),
                     is_dry_run ? json_array() : NULL,
                     .asked = 1,
                     generated_new(service)};
    g_array_set_clear_func(batch->jobs, clear_job);
    return batch;
}

void batch_free(Batch *batch)
{
    g_array_unref(batch->jobs);
    json_decref(batch->borrowed);
    json_decref(batch->plans);
    generated_free(batch->generated);
    g_free(batch);
}

const char *batch_keep_text(Batch *batch, json_t *text)
{
    json_array_append_new(batch->borrowed, text);
    return json_string_value(text);
}

bool batch_take_labelling(Batch *batch, const Field *fields, json_t *object, Labelling *labelling, GError **error)
{
    json_t *taken = json_object();
    json_array_append_new(batch->borrowed, taken);
    for (const Field *field = fields; field->name; field++)
        if (json_object_set(taken, field->name, json_object_get(object, field->name)) == 0)
            json_object_del(object, field->name);
    return labelling_read(fields, taken, labelling, error);
}

bool batch_add_spec(Batch *batch, json_t *json, const json_t *posted, const Labelling *labelling, GHashTable *seen,
                    GError **error)
{
    g_autoptr(Spec) spec = spec_read(&batch->service->catalog, json, error);
    const Budgets *budgets = &batch->service->budgets;
    if (!spec || !(batch->is_imported ? spec->kind->check_size(spec, budgets, error)
                                      : validity_check_runs_here(spec, budgets, error)))
        return false;
    NewJob job = {.priority = (int)labelling->priority, .details = labelling->details};
    new_job_from(spec, posted, &job);
    if (seen && g_hash_table_contains(seen, job.spec)) {
        clear_job(&job);
        return true;
    }
    g_array_append_val(batch->jobs, job);
    if (seen)
        g_hash_table_add(seen, job.spec);
    if (batch->plans) {
        json_array_append_new(batch->plans, json_pack("{sO so so}", "spec", spec->json, "plan",
                                                      spec->kind->plan(spec, budgets, batch->asked), "warnings",
                                                      spec->kind->warnings(spec, NULL)));
        generated_show_call(batch->generated, spec->json);
    }
    if (!claim_memory(NULL, (double)(strlen(job.spec) + JOB_BYTES), error))
        return false;
    return !seen || strlen(job.spec) * batch->jobs->len <= MAX_SPEC_BYTES ||
           invalid(error, "the jobs' specs take more than %d MiB together", MAX_SPEC_BYTES >> 20);
}

bool batch_add_stored_job(Batch *batch, json_t *body, const json_t *posted, GError **error)
{
    Labelling labelling = {0};
    if (!json_is_object(body))
        return invalid(error, "must be a job's spec");
    return batch_take_labelling(batch, job_labelling_fields, body, &labelling, error) &&
           batch_add_spec(batch, body, posted, &labelling, NULL, error);
}

bool batch_add_job(Batch *batch, json_t *body, GError **error)
{
    g_autoptr(json_t) posted = spec_posted_fields(body);
    return batch_add_stored_job(batch, body, posted, error);
}

bool batch_add_experiment(Batch *batch, json_t *body, bool is_new, GError **error)
{
    static const char *const members[] = {"name", "notes", "tags",    "view", "jobs",
                                          "base", "sweep", "methods", NULL};
    const json_t *jobs = json_member(body, "jobs");
    Labelling labelling = {0};
    if (!json_check_members(body, members + (is_new ? 0 : 4), error) ||
        !batch_take_labelling(batch, experiment_labelling_fields, body, &labelling, error))
        return false;
    batch->details = labelling.details;
    if (!jobs == !(json_member(body, "base") || json_member(body, "sweep") || json_member(body, "methods")))
        return invalid(
            error,
            "give either jobs, a list of specs; or base, a spec, and sweep, a list of values for each field");
    if (!jobs)
        return batch_add_sweep(batch, body, error);
    if (json_array_size(jobs) - 1 >= MAX_BATCH_JOBS)
        return invalid_field(error, "jobs", "must be a list of 1 to %d specs", MAX_BATCH_JOBS);
    batch->asked = json_array_size(jobs);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!batch_add_job(batch, json_array_get(jobs, i), error))
            return fail_at(error, "jobs[%zu]: ", i);
    return true;
}

void batch_note_tuning(Batch *batch, const json_t *tuning)
{
    if (json_is_object(tuning))
        g_array_index(batch->jobs, NewJob, batch->jobs->len - 1).tuning = json_to_text(tuning);
}

Submission batch_submission(const Batch *batch, Origin origin)
{
    return (Submission){origin, (NewJob *)(void *)batch->jobs->data, batch->jobs->len};
}

int64_t batch_submit(Batch *batch, Submission *submission, GError **error)
{
    int64_t made = generated_store(batch->generated, submission, error)
                       ? control_submit(batch->service, submission, error)
                       : 0;
    if (!made || submission->was_repeated)
        generated_take_back(batch->generated);
    return made;
}
