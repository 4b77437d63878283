/* Cancelling, deleting or moving many jobs at once. Each job is allowed or refused by itself. */
#include <string.h>

#include "http/routes.h"
#include "scheduler/batch.h"
#include "store/experiments.h"
#include "store/jobs.h"

typedef struct {
    GArray *allowed; /* of int64_t */
    json_t *done, *refused;
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    g_clear_pointer(&outcome->allowed, g_array_unref);
    json_decref(outcome->done);
    json_decref(outcome->refused);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

static int64_t *allowed_ids(const Outcome *outcome) { return (int64_t *)(void *)outcome->allowed->data; }

static void note(Outcome *outcome, int64_t job, const GError *failure)
{
    if (failure)
        json_array_append_new(outcome->refused, json_pack("{sI si ss}", "job", (json_int_t)job, "status",
                                                          failure->code, "detail", failure->message));
    else
        json_array_append_new(outcome->done, json_integer(job));
}

static bool may_change(const Request *request, Snapshot *snapshot, RecordKind kind, int64_t id, GError **error)
{
    g_autofree char *owner = records_owner(snapshot, kind, id, error);
    return owner && (request->principal.role == ROLE_ADMIN || strcmp(owner, request->principal.user) == 0 ||
                     fail(error, PROBLEM_FORBIDDEN, "%s %" G_GINT64_FORMAT " belongs to %s",
                          kind == RECORD_JOB ? "job" : "experiment", id, owner));
}

/* 0 if it is none. */
static int64_t id_in(const json_t *value)
{
    double id = json_number_value(value);
    return id >= 1 && id <= MAX_COUNT && id == floor(id) ? (int64_t)id : 0;
}

/* A job that is named twice counts once. */
static bool sort_out(const Request *request, const json_t *body, Outcome *outcome, GError **error)
{
    *outcome = (Outcome){g_array_new(false, false, sizeof(int64_t)), json_array(), json_array()};
    const json_t *jobs = json_member(body, "jobs");
    if (!json_is_array(jobs) || json_array_size(jobs) > MAX_BATCH_JOBS)
        return invalid_field(error, "jobs", "must be a list of at most %d ids", MAX_BATCH_JOBS);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    for (size_t i = 0; snapshot && i < json_array_size(jobs); i++) {
        int64_t id = id_in(json_array_get(jobs, i));
        g_autoptr(GError) failure = NULL;
        if (!id)
            return invalid_field(error, "jobs", "entry %zu is not the id of a job", i);
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER((size_t)id)))
            continue;
        if (may_change(request, snapshot, RECORD_JOB, id, &failure))
            g_array_append_val(outcome->allowed, id);
        else
            note(outcome, id, failure);
    }
    return snapshot && cost_go_on(error);
}

static json_t *ended_among(const Request *request, const Outcome *outcome, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    json_t *ended = snapshot ? json_array() : NULL;
    for (guint i = 0; ended && i < outcome->allowed->len; i++) {
        g_autoptr(json_t) job = jobs_get_without_spec(snapshot, allowed_ids(outcome)[i], NULL);
        if (has_ended(job))
            json_array_append(ended, json_object_get(job, "id"));
    }
    return ended;
}

typedef bool Action(const JobService *service, const int64_t *ids, size_t count, GError **error);

/* All at once; if that fails, one by one, to do what can be done and to say what cannot. */
static bool act_on_jobs(Request *request, Action *act, bool spares_ended, GError **error)
{
    const JobService *service = &request->services->job_service;
    g_autoptr(json_t) body = request_json(request, error);
    g_auto(Outcome) outcome = {0};
    if (!body || !json_check_members(body, (const char *const[]){"jobs", NULL}, error) ||
        !sort_out(request, body, &outcome, error))
        return false;
    g_autoptr(json_t) unchanged = spares_ended ? ended_among(request, &outcome, error) : NULL;
    if (spares_ended && !unchanged)
        return false;
    bool is_done = !outcome.allowed->len || act(service, allowed_ids(&outcome), outcome.allowed->len, NULL);
    for (guint i = 0; i < outcome.allowed->len; i++) {
        g_autoptr(GError) failure = NULL;
        if (!is_done)
            act(service, allowed_ids(&outcome) + i, 1, &failure);
        note(&outcome, allowed_ids(&outcome)[i], failure);
    }
    return reply_json(
        request, MHD_HTTP_OK,
        json_pack("{sO sO* sO}", "done", outcome.done, "unchanged", unchanged, "refused", outcome.refused));
}

static bool cancel(const JobService *service, const int64_t *ids, size_t count, GError **error)
{
    return control_halt(service, ids, count, HALT_CANCEL, error);
}

bool cancel_jobs(Request *request, GError **error) { return act_on_jobs(request, cancel, true, error); }

bool delete_jobs(Request *request, GError **error) { return act_on_jobs(request, control_delete, false, error); }

static bool read_destination(const Request *request, const json_t *given, Labelling *labelling, Move *move,
                             GError **error)
{
    if (json_is_object(given)) {
        move->new_experiment = &labelling->details;
        return labelling_read(experiment_labelling_fields, given, labelling, error) ||
               fail_within(error, "experiment");
    }
    if (!given)
        return true;
    if (!(move->experiment = id_in(given)))
        return invalid_field(error, "experiment",
                             "must be an id, an object with the name of a new experiment, or null");
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot && (may_change(request, snapshot, RECORD_EXPERIMENT, move->experiment, error) ||
                        fail_in(error, "experiment"));
}

bool move_jobs(Request *request, GError **error)
{
    g_autoptr(json_t) body = request_json(request, error);
    g_auto(Outcome) outcome = {0};
    Labelling labelling = {0};
    Move move = {request_origin(request, NULL)};
    if (!body || !json_check_members(body, (const char *const[]){"jobs", "experiment", NULL}, error) ||
        !read_destination(request, json_member(body, "experiment"), &labelling, &move, error) ||
        !sort_out(request, body, &outcome, error))
        return false;
    move.jobs = allowed_ids(&outcome);
    move.count = outcome.allowed->len;
    if (move.count && !experiments_move_jobs(request->services->store, &move, error))
        return false;
    for (size_t i = 0; i < move.count; i++) {
        note(&outcome, move.jobs[i], NULL);
        scheduler_announce(request->services->job_service.scheduler, move.jobs[i]);
    }
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{sO sO so?}", "done", outcome.done, "refused", outcome.refused, "experiment",
                                move.experiment ? json_integer(move.experiment) : NULL));
}
