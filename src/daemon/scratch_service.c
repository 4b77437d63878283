#include "daemon/scratch_service.h"

#include "cli/display.h"
#include "cli/interrupt.h"
#include "support/files.h"
#include "support/log.h"
#include "support/sync.h"

/* The results are in the database, in the bundle's arrays and perhaps in the bundle. */
enum { COPIES_ON_DISK = 3 };
static const double redraw_seconds = 0.1;

static void ignore_change(void *context, int64_t job) { (void)context, (void)job; }

bool scratch_service_open(ScratchService *scratch, const Settings *settings, GError **error)
{
    interrupt_catch();
    log_silence();
    JobService *service = &scratch->job_service;
    scratch->jobs = g_array_new(false, false, sizeof(int64_t));
    if (!(scratch->folder = g_dir_make_tmp("dynpg-run-XXXXXX", error)) ||
        !(service->catalog.store = store_open(scratch->folder, error)) ||
        !settings_equip(settings, service->catalog.store, service, error))
        return false;
    /* There is nobody to share with. */
    service->budgets.user_jobs = service->budgets.most_jobs;
    service->budgets.user_memory_bytes = service->budgets.memory_bytes;
    service->budgets.user_disk_bytes = INFINITY;
    return (service->scheduler =
                scheduler_start(&service->catalog, &service->budgets, (Listener){ignore_change}, error));
}

void scratch_service_close(ScratchService *scratch)
{
    JobService *service = &scratch->job_service;
    if (service->scheduler)
        scheduler_stop(service->scheduler);
    g_clear_pointer(&service->catalog.store, store_close);
    g_clear_pointer(&service->scheduler, scheduler_free);
    g_clear_pointer(&service->catalog.cache, cache_free);
    g_clear_pointer(&scratch->jobs, g_array_unref);
    if (scratch->folder)
        folder_remove(scratch->folder);
    g_free(scratch->folder);
}

/* A daemon lets jobs wait for space. Here nobody would make any. */
static bool check_space(const ScratchService *scratch, const Batch *batch, GError **error)
{
    double needed = 0, available = store_usage(scratch->job_service.catalog.store).free_bytes;
    for (guint i = 0; i < batch->jobs->len; i++)
        needed += COPIES_ON_DISK * g_array_index(batch->jobs, NewJob, i).cost.disk_bytes;
    return needed <= available ||
           fail(error, PROBLEM_DISK_FULL, "about %.4g MB of disk are needed, and %s has %.4g MB; set TMPDIR",
                needed / 1e6, g_get_tmp_dir(), available / 1e6);
}

static void draw_progress(const ScratchService *scratch, const Batch *batch, Bars *bars)
{
    double done = 0;
    json_int_t ended = 0, count = batch->jobs->len;
    Progress progress;
    for (guint i = 0; i < count; i++) {
        const NewJob *job = &g_array_index(batch->jobs, NewJob, i);
        bool is_under_way = scheduler_progress(scratch->job_service.scheduler, job->id, &progress);
        done += is_under_way ? progress.seeds_done / (double)job->seeds : 1;
        ended += !is_under_way;
    }
    g_autoptr(json_t) subjects = json_pack("[{ss s{sf sI sI}}]", "state", "running", "progress", "fraction",
                                           done / (double)count, "jobs", count, "ended_jobs", ended);
    bars_draw(bars, subjects);
}

static bool await_jobs(const ScratchService *scratch, const Batch *batch, GError **error)
{
    const JobService *service = &scratch->job_service;
    const int64_t *ids = &g_array_index(scratch->jobs, int64_t, 0);
    g_autoptr(Bars) bars = bars_new();
    for (guint ended = 0; ended < scratch->jobs->len;) {
        double until = monotonic_seconds() + redraw_seconds;
        while (ended < scratch->jobs->len && scheduler_await(service->scheduler, ids[ended], until))
            ended++;
        if (store_is_failing(service->catalog.store))
            return fail(error, PROBLEM_DISK_FULL, "%s does not take the results; set TMPDIR", g_get_tmp_dir());
        if (was_interrupted() && !control_halt(service, ids, scratch->jobs->len, HALT_CANCEL, error))
            return false;
        if (bars)
            draw_progress(scratch, batch, bars);
    }
    return true;
}

/* A job pauses itself when the machine fails it. Here nobody would resume it. */
static bool cancel_paused_jobs(const ScratchService *scratch, GError **error)
{
    Store *store = scratch->job_service.catalog.store;
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    for (guint i = 0; snapshot && i < scratch->jobs->len; i++) {
        int64_t id = g_array_index(scratch->jobs, int64_t, i);
        g_autoptr(json_t) job = jobs_get(snapshot, id, error);
        if (!job || (job_state_of(job) == JOB_PAUSED &&
                     !jobs_set_state(store, (JobEnd){id, JOB_CANCELLED, json_text_at(job, "error")}, error)))
            return false;
    }
    return snapshot;
}

bool scratch_service_run(ScratchService *scratch, Batch *batch, GError **error)
{
    Submission submission = batch_submission(batch, (Origin){"run"});
    submission.new_experiment = &batch->details;
    if (!check_space(scratch, batch, error) || !(scratch->experiment = batch_submit(batch, &submission, error)))
        return false;
    for (size_t i = 0; i < submission.count; i++)
        g_array_append_val(scratch->jobs, submission.jobs[i].id);
    return await_jobs(scratch, batch, error) && cancel_paused_jobs(scratch, error);
}
