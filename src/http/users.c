/* The people of the team, as an admin sees them. */
#include "store/users.h"

#include "http/routes.h"
#include "support/log.h"

/* A job that has started may be waiting again, as for Slurm, which only the scheduler knows. */
static void count_running(Scheduler *scheduler, json_t *jobs)
{
    const json_t *started = json_object_get(jobs, "running");
    json_int_t waiting = 0;
    for (size_t i = 0; i < json_array_size(started); i++) {
        Progress progress = {0};
        waiting += scheduler_progress(scheduler, json_integer_value(json_array_get(started, i)), &progress) &&
                   !progress.is_running;
    }
    json_object_set_new(jobs, "queued", json_integer(json_integer_at(jobs, "queued") + waiting));
    json_object_set_new(jobs, "running", json_integer((json_int_t)json_array_size(started) - waiting));
}

bool list_users(Request *request, GError **error)
{
    const Services *services = request->services;
    g_autoptr(Snapshot) snapshot = snapshot_take(services->store, error);
    json_t *page = snapshot ? users_list(snapshot, request->query.filter.owner, request->query.page, error) : NULL;
    size_t i;
    json_t *user;
    json_array_foreach (json_object_get(page, "users"), i, user)
        count_running(services->job_service.scheduler, json_object_get(user, "jobs"));
    return reply_json(request, MHD_HTTP_OK, last_uses_update(access_last_uses(services->access), page));
}

static GArray *unfinished_jobs(Store *store, const char *user, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    return snapshot ? users_unfinished_jobs(snapshot, user, error) : NULL;
}

/* Notes their number in the removal. */
static bool cancel_their_jobs(const Services *services, json_t *removal, GError **error)
{
    /* A job that somebody deletes meanwhile must not spare the others. */
    do {
        g_clear_error(error);
        g_autoptr(GArray) ids = unfinished_jobs(services->store, json_text_at(removal, "name"), error);
        if (!ids)
            return false;
        json_object_update_missing_new(removal, json_pack("{sI}", "jobs", (json_int_t)ids->len));
        if (control_halt(&services->job_service, (const int64_t *)(void *)ids->data, ids->len, HALT_CANCEL, error))
            return true;
    } while (g_error_matches(*error, PROBLEM, PROBLEM_NOT_FOUND));
    return false;
}

/* Access ends first, so that no job can follow those that are cancelled. */
bool delete_user(Request *request, GError **error)
{
    const Services *services = request->services;
    g_autoptr(json_t) removal = users_remove(services->store, request->id, request->principal.user, error);
    if (!removal)
        return false;
    log_line("user %s removed by %s", json_text_at(removal, "name"), request->principal.user);
    parking_wake_all(services->parking);
    if (!cancel_their_jobs(services, removal, error))
        return fail_at(error, "the user is removed, but repeat this to cancel their jobs: ");
    return reply_json(request, MHD_HTTP_OK, g_steal_pointer(&removal));
}
