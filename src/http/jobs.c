#include "store/jobs.h"

#include <string.h>

#include "http/routes.h"
#include "jobs/forecast.h"
#include "support/sync.h"

/* Cancelling answers once the job has ended; only the last evaluation of a huge model takes this long. */
static const double cancel_seconds = 30;

bool job_has_ended(const json_t *job) { return json_member(job, "ended"); }

static void add_progress(Scheduler *scheduler, json_t *job)
{
    json_int_t seeds = json_integer_at(job, "seeds"), finished = json_integer_at(job, "finished_seeds");
    Progress progress = {false, (uint64_t)finished, (double)finished};
    /* The job may have ended since the row was read; then the row alone is shown. */
    if (!job_has_ended(job) && scheduler_progress(scheduler, json_integer_at(job, "id"), &progress))
        json_object_set_new(job, "state", json_string(progress.is_running ? "running" : "queued"));
    json_object_del(job, "seeds");
    json_object_del(job, "finished_seeds");
    json_object_set_new(job, "progress",
                        json_pack("{sI sI sf}", "seeds", seeds, "finished_seeds",
                                  (json_int_t)progress.finished_seeds, "fraction",
                                  MIN(progress.seeds_done / (double)seeds, 1)));
}

json_t *job_document(const Services *services, int64_t id, GError **error)
{
    /* Reads again if the job ends between the two looks, so that progress never runs backwards. */
    for (;;) {
        Progress progress;
        bool was_live = scheduler_progress(services->scheduler, id, &progress);
        g_autoptr(Snapshot) snapshot = snapshot_take(services->store, error);
        g_autoptr(json_t) job = snapshot ? jobs_get(snapshot, id, error) : NULL;
        if (!job)
            return NULL;
        add_progress(services->scheduler, job);
        if (job_has_ended(job) || !was_live || scheduler_progress(services->scheduler, id, &progress))
            return g_steal_pointer(&job);
    }
}

bool post_job(Request *request, GError **error)
{
    g_autoptr(json_t) body = request_json(request, error);
    g_autoptr(Spec) spec = body ? spec_read(&request->services->catalog, body, error) : NULL;
    if (!spec || !forecast_check(spec, error))
        return false;
    if (request->query.is_dry_run)
        return reply_json(
            request, MHD_HTTP_OK,
            json_pack("{sO so}", "spec", spec->json, "plan", forecast_document(spec, request->services->workers)));
    int64_t id = scheduler_submit(request->services->scheduler, spec, error);
    return id && reply_created(request, "jobs", job_document(request->services, id, error));
}

bool list_jobs(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    json_t *list = snapshot ? jobs_list(snapshot, request->query.page, error) : NULL,
           *jobs = json_object_get(list, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        add_progress(request->services->scheduler, json_array_get(jobs, i));
    return reply_json(request, MHD_HTTP_OK, list);
}

static bool reply_once_ended(Request *request, double seconds, GError **error)
{
    Progress progress;
    if (monotonic_seconds() < request->began + seconds &&
        scheduler_progress(request->services->scheduler, request->id, &progress)) {
        request->wait_until = request->began + seconds;
        return true;
    }
    return reply_json(request, MHD_HTTP_OK, job_document(request->services, request->id, error));
}

bool get_job(Request *request, GError **error) { return reply_once_ended(request, request->query.wait, error); }

bool cancel_job(Request *request, GError **error)
{
    scheduler_cancel(request->services->scheduler, request->id);
    return reply_once_ended(request, cancel_seconds, error);
}
