#include "store/experiments.h"

#include <string.h>

#include "http/routes.h"
#include "results/agreement.h"
#include "results/archive.h"
#include "results/ranking.h"
#include "support/files.h"

/* Its state is the first of these that one of its jobs has. */
static const JobState state_order[] = {JOB_RUNNING, JOB_QUEUED,    JOB_PAUSED,
                                       JOB_FAILED,  JOB_CANCELLED, JOB_SUCCEEDED};

static bool add_progress(const Services *services, Snapshot *snapshot, json_t *experiment, GError **error)
{
    Tally tally;
    if (!experiments_tally(snapshot, json_integer_at(experiment, "id"), &tally, error))
        return false;
    int64_t *counts = tally.counts;
    json_int_t ended = counts[JOB_SUCCEEDED] + counts[JOB_FAILED] + counts[JOB_CANCELLED],
               count = ended + counts[JOB_QUEUED] + counts[JOB_RUNNING] + counts[JOB_PAUSED];
    double done = (double)ended;
    json_int_t points = 0;
    for (size_t i = 0; i < json_array_size(tally.under_way); i++) {
        json_t *job = json_array_get(tally.under_way, i);
        /* The scheduler may know a newer state than the row. */
        counts[job_state_of(job)]--;
        job_add_progress(services->job_service.scheduler, job);
        counts[job_state_of(job)]++;
        done += json_number_at(json_object_get(job, "progress"), "fraction");
        points += json_integer_at(json_object_get(job, "progress"), "points");
    }
    json_decref(tally.under_way);
    size_t rank = 0;
    while (rank + 1 < G_N_ELEMENTS(state_order) && !counts[state_order[rank]])
        rank++;
    const char *end = count ? tally.last_end : json_text_at(experiment, "created");
    json_object_update_new(experiment,
                           json_pack("{ss ss? s{sI sI sf}}", "state", job_state_names[state_order[rank]], "ended",
                                     ended == count ? end : NULL, "progress", "jobs", count, "ended_jobs", ended,
                                     "fraction", count ? done / (double)count : 1));
    if (points)
        json_set_path(experiment, "progress.points", json_integer(points));
    return true;
}

static json_t *read_experiment(const Services *services, Snapshot *snapshot, int64_t id, GError **error)
{
    g_autoptr(json_t) experiment = snapshot ? experiments_get(snapshot, id, error) : NULL;
    return experiment && add_progress(services, snapshot, experiment, error) ? g_steal_pointer(&experiment) : NULL;
}

json_t *experiment_document(const Services *services, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(services->store, error);
    return read_experiment(services, snapshot, id, error);
}

/* Lists and events leave the jobs' ids out, since there may be very many. */
static bool reply_experiment_with(Request *request, int64_t id, json_t *added, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    g_autoptr(json_t) experiment = read_experiment(request->services, snapshot, id, error);
    if (experiment && !has_ended(experiment) && keeps_waiting(request))
        return true;
    g_autoptr(json_t) jobs = experiment ? experiments_jobs(snapshot, id, error) : NULL;
    if (!jobs)
        return false;
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(jobs); i++)
        json_array_append(ids, json_object_get(json_array_get(jobs, i), "id"));
    json_object_set_new(experiment, "jobs", ids);
    json_object_set(experiment, "added", added);
    return reply_json(request, MHD_HTTP_OK, g_steal_pointer(&experiment));
}

static bool reply_experiment(Request *request, int64_t id, GError **error)
{
    return reply_experiment_with(request, id, NULL, error);
}

static bool reply_made(Request *request, int64_t id, GError **error)
{
    return id && reply_experiment(request, id, error) && reply_locate(request, "experiments", id);
}

/* After posting jobs. A repeated request learns from the store which ones it added the first time. */
static bool reply_posted(Request *request, int64_t id, const Submission *submission, GError **error)
{
    if (!id || !request->id)
        return reply_made(request, id, error);
    IdRange range = {submission->count ? submission->jobs[0].id : 0, (int64_t)submission->count};
    if (!range.first) {
        g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
        if (!snapshot || !jobs_recall_added(snapshot, &submission->origin, &range, error))
            return false;
    }
    g_autoptr(json_t) added = json_array();
    for (int64_t i = 0; i < range.count; i++)
        json_array_append_new(added, json_integer(range.first + i));
    return reply_experiment_with(request, id, added, error) && reply_locate(request, "experiments", id);
}

bool post_experiment(Request *request, GError **error)
{
    const JobService *service = &request->services->job_service;
    Origin origin = request_origin(request, NULL);
    int64_t id = 0;
    if ((!request->query.is_dry_run && !job_service_recall(service, &origin, &id, error)) || id)
        return reply_posted(request, id, &(Submission){origin}, error);
    g_autoptr(json_t) body = request_json(request, error);
    g_autoptr(Batch) batch = batch_new(service, request->query.is_dry_run);
    if (!body || !batch_add_experiment(batch, body, !request->id, error))
        return false;
    if (batch->plans)
        return reply_json(request, MHD_HTTP_OK, json_pack("{sO}", "jobs", batch->plans));
    Submission submission = batch_submission(batch, origin);
    submission.experiment = request->id;
    submission.new_experiment = request->id ? NULL : &batch->details;
    return reply_posted(request, batch_submit(batch, &submission, error), &submission, error);
}

bool list_experiments(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    g_autoptr(json_t) list =
        snapshot ? experiments_list(snapshot, &request->query.filter, request->query.page, error) : NULL;
    for (size_t i = 0; i < json_array_size(json_object_get(list, "experiments")); i++)
        if (!add_progress(request->services, snapshot, json_array_get(json_object_get(list, "experiments"), i),
                          error))
            return false;
    return reply_json(request, MHD_HTTP_OK, g_steal_pointer(&list));
}

bool get_experiment(Request *request, GError **error) { return reply_experiment(request, request->id, error); }

bool edit_experiment(Request *request, GError **error)
{
    return edit_record(request, error) && reply_experiment(request, request->id, error);
}

/* Of one owner's jobs, or with NULL of all. */
static int64_t *job_ids(const Request *request, const char *owner, size_t *count, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    g_autoptr(json_t) jobs = snapshot ? experiments_jobs(snapshot, request->id, error) : NULL;
    *count = 0;
    if (!jobs)
        return NULL;
    int64_t *ids = g_new(int64_t, json_array_size(jobs) + 1);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!owner || strcmp(owner, json_text_at(json_array_get(jobs, i), "owner")) == 0)
            ids[(*count)++] = json_integer_at(json_array_get(jobs, i), "id");
    return ids;
}

/* Owning an experiment gives no right over the jobs that an admin has added to it. NULL stands for everyone. */
static const char *whose_jobs_may_change(const Request *request)
{
    return request->principal.role == ROLE_ADMIN ? NULL : request->principal.user;
}

bool cancel_experiment(Request *request, GError **error)
{
    size_t count;
    g_autofree int64_t *ids = job_ids(request, whose_jobs_may_change(request), &count, error);
    return ids && control_halt(&request->services->job_service, ids, count, HALT_CANCEL, error) &&
           reply_experiment(request, request->id, error);
}

bool delete_experiment(Request *request, GError **error)
{
    size_t count;
    const char *owner = whose_jobs_may_change(request);
    g_autofree int64_t *ids = job_ids(request, owner, &count, error);
    if (!ids || !experiments_delete(request->services->store, request->id, owner, error))
        return false;
    while (count--)
        control_forget(&request->services->job_service, ids[count]);
    return reply_empty(request);
}

bool list_experiment_jobs(Request *request, GError **error)
{
    g_autoptr(json_t) experiment = experiment_document(request->services, request->id, error);
    request->query.filter.experiment = (uint64_t)request->id;
    return experiment && list_jobs(request, error);
}

static FILE *scratch_for_bundle(const Request *request, GError **error)
{
    double bytes;
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot && experiments_bytes(snapshot, request->id, &bytes, error)
               ? reply_scratch(request, 2 * bytes, error)
               : NULL;
}

bool get_bundle(Request *request, GError **error)
{
    size_t count;
    g_autofree int64_t *ids = job_ids(request, NULL, &count, error);
    control_settle(&request->services->job_service, ids, ids ? count : 0);
    g_autoptr(FILE) file = ids ? scratch_for_bundle(request, error) : NULL;
    const Catalog *catalog = &request->services->job_service.catalog;
    return file &&
           (request->query.wants_ended_only ? bundle_write_ended(catalog, request->id, file, error)
                                            : bundle_write(catalog, request->id, file, error)) &&
           reply_file(request, "application/zip", file) && reply_name(request, "bundle", "npz");
}

bool import_bundle(Request *request, GError **error)
{
    g_autofree char *size = g_strdup_printf("%ld", ftell(request->upload));
    return reply_made(
        request,
        bundle_read(&request->services->job_service, request->upload, request_origin(request, size), error), error);
}

bool reproduce_experiment(Request *request, GError **error)
{
    g_autoptr(Batch) batch = batch_new(&request->services->job_service, false);
    if (!batch_add_repeats(batch, request->id, error))
        return false;
    Submission submission = batch_submission(batch, request_origin(request, NULL));
    submission.new_experiment = &batch->details;
    submission.reproduces = request->id;
    return reply_made(request, control_submit(&request->services->job_service, &submission, error), error);
}

bool confirm_experiment(Request *request, GError **error)
{
    const JobService *service = &request->services->job_service;
    const Query *query = &request->query;
    g_autofree char *asked = g_strdup_printf("%" G_GUINT64_FORMAT " %s", query->seeds, query->by ? query->by : "");
    Origin origin = request_origin(request, asked);
    int64_t id = 0;
    if ((!query->is_dry_run && !job_service_recall(service, &origin, &id, error)) || id)
        return reply_made(request, id, error);
    g_autoptr(json_t) ranking = ranking_make(request->services->store, request->id, query->by, error);
    g_autoptr(Batch) batch = batch_new(service, query->is_dry_run);
    if (!ranking || !batch_add_winners(batch, request->id, ranking, query->seeds, error))
        return false;
    if (batch->plans)
        return reply_json(request, MHD_HTTP_OK, json_pack("{sO}", "jobs", batch->plans));
    Submission submission = batch_submission(batch, origin);
    submission.new_experiment = &batch->details;
    submission.confirms = request->id;
    submission.confirmed_by = json_text_at(ranking, "by");
    return reply_made(request, control_submit(service, &submission, error), error);
}

bool get_agreement(Request *request, GError **error)
{
    size_t count;
    g_autofree int64_t *ids = job_ids(request, NULL, &count, error);
    control_settle(&request->services->job_service, ids, ids ? count : 0);
    return ids && reply_json(request, MHD_HTTP_OK, agreement_make(request->services->store, request->id, error));
}
