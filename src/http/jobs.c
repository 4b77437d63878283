#include "store/jobs.h"

#include <string.h>

#include "http/connections.h"
#include "http/routes.h"
#include "scheduler/batch.h"
#include "spec/warnings.h"
#include "spec/where.h"
#include "support/sync.h"

/* A client that has gone is noticed this late. */
static const double patrol_seconds = 2;

void job_add_progress(Scheduler *scheduler, json_t *job)
{
    json_int_t seeds = json_integer_at(job, "seeds"), finished = json_integer_at(job, "finished_seeds");
    Progress progress = {false, (uint64_t)finished, json_number_at(job, "seeds_done"), NAN};
    /* The job may have left since the row was read; then the row alone is shown. */
    bool is_known =
        job_state_of(job) <= JOB_PAUSED && scheduler_progress(scheduler, json_integer_at(job, "id"), &progress);
    /* One that is paused and known is still saving its runs, and only the scheduler has their progress. */
    if (is_known && job_state_of(job) == JOB_PAUSED)
        progress = (Progress){false, progress.finished_seeds, progress.seeds_done, NAN};
    else if (is_known)
        json_object_set_new(job, "state",
                            json_string(job_state_names[progress.is_running ? JOB_RUNNING : JOB_QUEUED]));
    const char *const internal[] = {"seeds", "finished_seeds", "seeds_done", "generation"};
    for (size_t i = 0; i < G_N_ELEMENTS(internal); i++)
        json_object_del(job, internal[i]);
    json_object_set_new(job, "waiting_for",
                        *progress.waiting_for ? json_string(progress.waiting_for) : json_null());
    /* The stored tally is that of when the job last stopped. */
    if (job_state_of(job) == JOB_RUNNING)
        json_object_update_new(job, json_pack("{sn sn}", "gap", "without_value"));
    job_add_verdict(job);
    json_object_set_new(job, "progress",
                        json_pack("{sI sI sf so}", "seeds", seeds, "finished_seeds",
                                  (json_int_t)progress.finished_seeds, "fraction",
                                  MIN(progress.seeds_done / (double)seeds, 1), "seconds_left",
                                  json_number_or_null(progress.seconds_left)));
    json_object_set(json_object_get(job, "progress"), "points", json_member(job, "points"));
    json_object_del(job, "points");
}

static json_t *read_job(const Services *services, int64_t id, bool has_spec, GError **error)
{
    /* Reads again if the job leaves between the two looks, so that progress never runs backwards. */
    for (;;) {
        Progress progress;
        bool was_live = scheduler_progress(services->job_service.scheduler, id, &progress);
        g_autoptr(Snapshot) snapshot = snapshot_take(services->store, error);
        g_autoptr(json_t) job = !snapshot  ? NULL
                                : has_spec ? jobs_get(snapshot, id, error)
                                           : jobs_get_without_spec(snapshot, id, error);
        if (!job)
            return NULL;
        job_add_progress(services->job_service.scheduler, job);
        if (has_ended(job) || !was_live || scheduler_progress(services->job_service.scheduler, id, &progress))
            return g_steal_pointer(&job);
    }
}

json_t *job_document(const Services *services, int64_t id, GError **error)
{
    return read_job(services, id, false, error);
}

/* The spec goes out as it is stored, since parsing it would take most of a list's time. */
static GString *out_job(GString *out, json_t *job)
{
    g_autoptr(json_t) spec = json_incref(json_object_get(job, "spec"));
    json_object_del(job, "spec");
    out_open(out, '{');
    out_members(out, job);
    out_key(out, "spec");
    return g_string_append_c(g_string_append(out, json_string_value(spec)), '}');
}

static bool reply_job_document(Request *request, json_t *job)
{
    request_note_revision(request, job);
    return reply_json_text(request, out_job(g_string_sized_new(1024), job));
}

bool reply_job(Request *request, int64_t id, GError **error)
{
    g_autoptr(json_t) job = read_job(request->services, id, true, error);
    return job && reply_job_document(request, job);
}

bool post_job(Request *request, GError **error)
{
    const JobService *service = &request->services->job_service;
    Origin origin = request_origin(request, NULL);
    int64_t id = 0;
    if (!request->query.is_dry_run && !job_service_recall(service, &origin, &id, error))
        return false;
    g_autoptr(json_t) body = id ? NULL : request_json(request, error);
    g_autoptr(Batch) batch = batch_new(service, request->query.is_dry_run);
    if (!id && (!body || !batch_add_job(batch, body, error)))
        return false;
    if (batch->plans)
        return reply_json(request, MHD_HTTP_OK, json_incref(json_array_get(batch->plans, 0)));
    Submission submission = batch_submission(batch, origin);
    id = id ? id : control_submit(service, &submission, error);
    return id && reply_job(request, id, error) && reply_locate(request, "jobs", id);
}

GArray *select_jobs(Snapshot *snapshot, Filter filter, const char *where, Page page, int64_t *total, GError **error)
{
    g_auto(Conditions) conditions = {0};
    filter.conditions = &conditions;
    return conditions_read(where, &conditions, error)
               ? records_page(snapshot, RECORD_JOB, &filter, page, total, error)
               : NULL;
}

bool list_jobs(Request *request, GError **error)
{
    Query *query = &request->query;
    query->filter.state = query->state == NO_CHOICE ? NULL : job_state_names[query->state];
    query->filter.algorithm = query->algorithm == NO_CHOICE ? NULL : job_algorithm_names[query->algorithm];
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    int64_t total;
    g_autoptr(GArray) ids =
        snapshot ? select_jobs(snapshot, query->filter, query->where, query->page, &total, error) : NULL;
    if (!ids)
        return false;
    g_autoptr(json_t) head = json_pack("{sI sI sI}", "total", (json_int_t)total, "limit",
                                       (json_int_t)query->page.limit, "offset", (json_int_t)query->page.offset);
    g_autoptr(GString) out = g_string_new("{");
    out_members(out, head);
    out_key(out, "jobs");
    out_open(out, '[');
    /* One row at a time, so that a long page takes little memory. */
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autoptr(json_t) job =
            query->wants_whole_specs ? jobs_get(snapshot, id, error) : jobs_get_abridged(snapshot, id, error);
        if (!job)
            return false;
        job_add_progress(request->services->job_service.scheduler, job);
        reply_spill(request, out_job(out, job));
    }
    return reply_json_text(request, g_string_append(g_steal_pointer(&out), "]}"));
}

bool keeps_waiting(Request *request)
{
    double now = monotonic_seconds(), end = request->began + request->query.wait;
    if (now < end && !connection_is_closed(request->connection))
        request->wait_until = MIN(end, now + patrol_seconds);
    return request->wait_until > 0;
}

bool get_job(Request *request, GError **error)
{
    g_autoptr(json_t) job = request->query.wait > 0 ? job_document(request->services, request->id, NULL) : NULL;
    return (job && !has_ended(job) && keeps_waiting(request)) || reply_job(request, request->id, error);
}

bool edit_record(Request *request, GError **error)
{
    RecordKind kind = route_kind(request->route);
    Labelling labelling = {0};
    g_autoptr(json_t) body = request_json(request, error);
    if (!body || !labelling_read(labelling_fields_of(kind), body, &labelling, error) ||
        !records_edit(request->services->store, kind, request->id, request->expected_revision, body, error))
        return false;
    if (json_object_get(body, "priority"))
        scheduler_set_priority(request->services->job_service.scheduler, request->id, (int)labelling.priority);
    return true;
}

bool edit_job(Request *request, GError **error)
{
    return edit_record(request, error) && reply_job(request, request->id, error);
}

bool delete_job(Request *request, GError **error)
{
    return control_delete(&request->services->job_service, &request->id, 1, error) && reply_empty(request);
}

bool cancel_job(Request *request, GError **error)
{
    return control_halt(&request->services->job_service, &request->id, 1, HALT_CANCEL, error) &&
           reply_job(request, request->id, error);
}

bool pause_job(Request *request, GError **error)
{
    g_autoptr(json_t) job = job_document(request->services, request->id, error);
    if (has_ended(job))
        return fail(error, PROBLEM_CONFLICT, "the job has ended as %s", json_text_at(job, "state"));
    return job &&
           control_check_runs_here(&request->services->job_service, request->id,
                                   "pause it there, or cancel the job", error) &&
           control_halt(&request->services->job_service, &request->id, 1, HALT_PAUSE, error) &&
           reply_job(request, request->id, error);
}

bool resume_job(Request *request, GError **error)
{
    return control_resume(&request->services->job_service, request->id, error) &&
           reply_job(request, request->id, error);
}

bool extend_job(Request *request, GError **error)
{
    g_autoptr(json_t) body = request_json(request, error);
    /* As in every request, null stands for a member that is left out. */
    if (json_is_null(json_object_get(body, "stop")))
        json_object_del(body, "stop");
    if (json_is_null(json_object_get(body, "seeds")))
        json_object_del(body, "seeds");
    return body && control_extend(&request->services->job_service, request->id, body, error) &&
           reply_job(request, request->id, error);
}
