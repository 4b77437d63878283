#include "scheduler/control.h"

#include <string.h>

#include "spec/kind.h"
#include "spec/validity.h"
#include "store/abridged.h"
#include "store/runs.h"
#include "support/json_out.h"
#include "support/log.h"
#include "support/sync.h"

/* A job that takes longer to save its runs gets its new state now, and they follow. */
static const double closing_seconds = 0.1, patient_seconds = 60;

/* Requests that stop or start the same job take turns. */
enum { STRIPES = 64 };
__extension__ static pthread_mutex_t stripes[STRIPES] = {[0 ... STRIPES - 1] = PTHREAD_MUTEX_INITIALIZER};

void new_job_set_layout(NewJob *job, const Layout *layout)
{
    g_autoptr(json_t) json = layout_write(layout);
    g_free(job->layout);
    job->layout = json_to_text(json);
}

void new_job_from(const Spec *spec, const json_t *posted, NewJob *job)
{
    g_autoptr(json_t) warnings = spec->kind->warnings(spec, NULL);
    g_autoptr(json_t) abridged = spec_abridge(spec->json);
    new_job_set_layout(job, &spec->layout);
    job->posted = posted ? json_to_text(posted) : NULL;
    job->warnings = json_to_text(warnings);
    job->mdp = spec->mdp->id;
    job->algorithm = g_intern_string(json_text_at(spec->json, "algorithm"));
    job->spec = json_to_text(spec->json);
    job->abridged = abridged ? json_to_text(abridged) : NULL;
    job->seeds = spec->values.seeds;
    job->cost = spec->kind->cost(spec);
    job->executor = executor_name(spec->executor);
    job->is_external = spec->executor->is_external;
}

void new_job_clear(NewJob *job)
{
    g_free(job->spec);
    g_free(job->layout);
    g_free(job->posted);
    g_free(job->tuning);
    g_free(job->abridged);
    g_free(job->warnings);
}

json_t *job_service_spec_again(const JobService *service, json_t *spec)
{
    json_t *json = json_copy(spec);
    if (!executor_named(json_text_at(spec, "executor"))->capacity(&service->budgets).jobs)
        json_object_set_new(json, "executor", json_string(executor_names[LOCAL_EXECUTOR]));
    return json;
}

static bool check_room(const JobService *service, const char *owner, size_t count, GError **error)
{
    const Budgets *budgets = &service->budgets;
    Load load = scheduler_load(service->scheduler);
    if (count > MIN(budgets->most_jobs, budgets->user_jobs))
        return invalid(error, "these are %zu jobs, and the queue holds %" G_GUINT64_FORMAT " of one user", count,
                       MIN(budgets->most_jobs, budgets->user_jobs));
    if (load.queued + load.running + count > budgets->most_jobs)
        return fail(error, PROBLEM_BUSY,
                    "the queue is full, at its limit of %" G_GUINT64_FORMAT " jobs; try again when some have ended",
                    budgets->most_jobs);
    return scheduler_count_of(service->scheduler, owner) + count <= budgets->user_jobs ||
           fail(error, PROBLEM_BUSY,
                "the queue is full for %s, whose share is %" G_GUINT64_FORMAT
                " jobs; try again when some have ended",
                owner, budgets->user_jobs);
}

/* Specs are stored at once, and a job's results when the queue has room for them. */
static double spec_bytes(const Submission *submission)
{
    size_t bytes = 0;
    for (size_t i = 0; i < submission->count; i++)
        bytes += strlen(submission->jobs[i].spec);
    return (double)bytes;
}

int64_t control_submit(const JobService *service, Submission *submission, GError **error)
{
    enum { FEW_BYTES = 1 << 20 };
    if (spec_bytes(submission) > FEW_BYTES && !cost_may_store(spec_bytes(submission), error))
        return 0;
    int64_t made = check_room(service, submission->origin.owner, submission->count, error)
                       ? jobs_insert(service->catalog.store, submission, error)
                       : 0;
    for (size_t i = 0; made && !submission->was_repeated && i < submission->count; i++) {
        const NewJob *job = &submission->jobs[i];
        log_line("job %" G_GINT64_FORMAT " %s by %s", job->id, job->is_external ? "opened" : "queued",
                 submission->origin.owner);
        if (!job->is_external)
            scheduler_add(service->scheduler, &(QueueEntry){job->id, submission->origin.owner, job->priority,
                                                            job->seeds, job->cost, .executor = job->executor});
    }
    return made;
}

static json_t *read_row(const JobService *service, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(service->catalog.store, error);
    return snapshot ? jobs_get_without_spec(snapshot, id, error) : NULL;
}

bool control_check_runs_here(const JobService *service, int64_t id, const char *instead, GError **error)
{
    g_autoptr(json_t) row = read_row(service, id, error);
    return row &&
           (!job_is_external(row) || fail(error, PROBLEM_CONFLICT, "the job's method runs elsewhere; %s", instead));
}

static bool set_state(const JobService *service, int64_t id, JobState state, bool has_left, GError **error)
{
    if (!jobs_set_state(service->catalog.store, (JobEnd){id, state, .has_open_runs = !has_left}, error))
        return false;
    log_line("job %" G_GINT64_FORMAT " %s", id, job_state_names[state]);
    scheduler_announce(service->scheduler, id);
    return true;
}

bool control_halt(const JobService *service, const int64_t *ids, size_t count, Halt halt, GError **error)
{
    /* The last first, so that none is opened in place of another. */
    for (size_t i = count; i-- > 0;)
        scheduler_halt(service->scheduler, ids[i], halt);
    double deadline = monotonic_seconds() + closing_seconds;
    JobState wanted = halt == HALT_PAUSE ? JOB_PAUSED : JOB_CANCELLED;
    for (size_t i = 0; i < count; i++) {
        LOCK(&stripes[ids[i] % STRIPES]);
        /* Again, since it may have been resumed or extended meanwhile. */
        scheduler_halt(service->scheduler, ids[i], halt);
        bool has_left = scheduler_await(service->scheduler, ids[i], deadline);
        g_autoptr(json_t) row = read_row(service, ids[i], error);
        JobState state = job_state_of(row);
        if (!row)
            return false;
        if (state <= JOB_PAUSED && state != wanted && !set_state(service, ids[i], wanted, has_left, error))
            return !has_left && fail_at(error, "the job has stopped, but that is not stored yet: ");
        /* A job that is just being submitted may have reached the scheduler only now. */
        scheduler_halt(service->scheduler, ids[i], halt);
    }
    return true;
}

static bool await_leaving(const JobService *service, int64_t id, GError **error)
{
    for (double end = monotonic_seconds() + patient_seconds; monotonic_seconds() < end;) {
        if (store_is_failing(service->catalog.store))
            return fail(error, PROBLEM_UNAVAILABLE,
                        "the disk does not take the jobs' results; try again when it does");
        double until = monotonic_seconds() + closing_seconds;
        if (scheduler_await(service->scheduler, id, until))
            return true;
        if (monotonic_seconds() < until)
            return fail(error, PROBLEM_UNAVAILABLE, "the server is stopping");
    }
    return fail(error, PROBLEM_UNAVAILABLE, "the job is still saving its runs; try again");
}

void control_settle(const JobService *service, const int64_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (scheduler_is_cancelling(service->scheduler, ids[i]))
            await_leaving(service, ids[i], NULL);
}

static bool take_up(const JobService *service, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(service->catalog.store, error);
    return snapshot && jobs_visit_unfinished(snapshot, id, scheduler_add, service->scheduler, error);
}

bool control_resume(const JobService *service, int64_t id, GError **error)
{
    if (!control_check_runs_here(service, id, "it goes on when its client posts again", error))
        return false;
    LOCK(&stripes[id % STRIPES]);
    g_autoptr(json_t) row = read_row(service, id, error);
    JobState state = job_state_of(row);
    if (!row)
        return false;
    if (state > JOB_PAUSED)
        return fail(error, PROBLEM_CONFLICT, "the job has ended as %s; to go on with it, extend it",
                    job_state_names[state]);
    return state != JOB_PAUSED ||
           (check_room(service, json_text_at(row, "owner"), 1, error) && await_leaving(service, id, error) &&
            set_state(service, id, JOB_QUEUED, true, error) && take_up(service, id, error));
}

/* No rule of the new stop may have ended a run earlier than it did. */
static bool check_larger(const JobService *service, int64_t id, const Spec *old, const Spec *wanted, GError **error)
{
    static const char *const fields[] = {"stop.epochs", "stop.steps", "stop.interactions", "stop.seconds"};
    g_autoptr(Snapshot) snapshot = snapshot_take(service->catalog.store, error);
    g_autoptr(json_t) furthest = snapshot ? runs_furthest(snapshot, id, error) : NULL;
    for (size_t i = 0; furthest && i < G_N_ELEMENTS(fields); i++) {
        const json_t *before = json_at_path(old->json, fields[i]), *after = json_at_path(wanted->json, fields[i]);
        double least =
            before ? json_number_value(before) : json_number_at(furthest, fields[i] + strlen("stop.")) + 1e-9;
        if (after && json_number_value(after) < least)
            return invalid_field(error, fields[i], "must be at least %.15g, since a job can only be made longer",
                                 ceil(least));
    }
    if (furthest && wanted->values.config.stop.converged && !old->values.config.stop.converged)
        return invalid_field(error, "stop.converged",
                             "cannot be added, since it might have ended the runs earlier; post a new job");
    return furthest &&
           (wanted->values.seeds >= old->values.seeds ||
            invalid_field(error, "seeds", "must be at least the job's %" G_GUINT64_FORMAT, old->values.seeds));
}

static Spec *extended_spec(const JobService *service, const Spec *old, const json_t *changes, GError **error)
{
    if (!json_check_members(changes, (const char *[]){"stop", "seeds", NULL}, error))
        return NULL;
    g_autoptr(json_t) json = job_service_spec_again(service, old->json);
    json_object_update(json, (json_t *)changes);
    g_autoptr(Spec) spec = spec_read(&service->catalog, json, error);
    return spec && validity_check_runs_here(spec, &service->budgets, error) ? g_steal_pointer(&spec) : NULL;
}

/* As if the job had been posted with the changes. */
static json_t *extended_fields(const json_t *posted, const json_t *changes)
{
    json_t *fields = json_copy((json_t *)posted);
    for (const Field *field = spec_fields; field->name; field++)
        if (g_str_has_prefix(field->name, "stop.") && json_object_get(changes, "stop"))
            json_object_del(fields, field->name);
    json_object_update_new(fields, spec_posted_fields(changes));
    return fields;
}

static bool store_extension(const JobService *service, int64_t id, const Spec *old, const Spec *wanted,
                            const json_t *posted, GError **error)
{
    NewJob job = {id};
    new_job_from(wanted, posted, &job);
    bool has_new_stop = !json_equal(json_object_get(old->json, "stop"), json_object_get(wanted->json, "stop"));
    bool is_stored = check_larger(service, id, old, wanted, error) &&
                     jobs_extend(service->catalog.store, &job, old->state == JOB_PAUSED ? JOB_PAUSED : JOB_QUEUED,
                                 has_new_stop, error);
    new_job_clear(&job);
    if (!is_stored)
        return false;
    log_line("job %" G_GINT64_FORMAT " extended", id);
    return take_up(service, id, error);
}

static bool check_extension(const JobService *service, const StoredJob *stored, const Spec *old, const Spec *wanted,
                            GError **error)
{
    if (!check_larger(service, stored->id, old, wanted, error))
        return false;
    if (old->state == JOB_FAILED)
        return fail(error, PROBLEM_CONFLICT, "the job has failed, so it cannot go on");
    return !old->numerics || spec_has_own_numerics(old) ||
           fail(error, PROBLEM_CONFLICT,
                "other numerics computed the job, and their results would be lost; post its spec as a new job");
}

static bool is_as_it_was(const JobService *service, const StoredJob *stored)
{
    g_autoptr(json_t) row = read_row(service, stored->id, NULL);
    return row && job_state_of(row) == stored->state && (uint64_t)json_integer_at(row, "seeds") == stored->seeds &&
           json_integer_at(row, "generation") == json_integer_at(stored->row, "generation");
}

/* With the job's lock. */
static bool apply_extension(const JobService *service, const StoredJob *stored, const Spec *old, const Spec *wanted,
                            const json_t *changes, GError **error)
{
    int64_t id = stored->id;
    /* A job that is under way leaves the scheduler first, and goes on as it was if the change fails. */
    if (old->state <= JOB_RUNNING)
        scheduler_halt(service->scheduler, id, HALT_REQUEUE);
    g_autoptr(json_t) posted = extended_fields(stored->posted, changes);
    if (await_leaving(service, id, error) && store_extension(service, id, old, wanted, posted, error))
        return true;
    if (old->state <= JOB_RUNNING && !scheduler_recall(service->scheduler, id))
        take_up(service, id, NULL);
    return false;
}

bool control_extend(const JobService *service, int64_t id, const json_t *changes, GError **error)
{
    if (!control_check_runs_here(service, id, "for more, post another external job", error))
        return false;
    /* Reading the specs may take long, and nobody is to wait for that. So it is repeated if the job has changed. */
    for (;;) {
        g_autoptr(StoredJob) stored = stored_job_load(service->catalog.store, id, error);
        g_autoptr(Spec) old = stored ? spec_of_job(&service->catalog, stored, error) : NULL;
        g_autoptr(Spec) wanted = old ? extended_spec(service, old, changes, error) : NULL;
        if (!wanted || !check_extension(service, stored, old, wanted, error))
            return false;
        if (json_equal(old->json, wanted->json) && old->state != JOB_CANCELLED)
            return true;
        if (old->state > JOB_PAUSED && !check_room(service, json_text_at(stored->row, "owner"), 1, error))
            return false;
        cost_commit();
        LOCK(&stripes[id % STRIPES]);
        if (is_as_it_was(service, stored))
            return apply_extension(service, stored, old, wanted, changes, error);
    }
}

void control_forget(const JobService *service, int64_t id)
{
    log_line("job %" G_GINT64_FORMAT " deleted", id);
    scheduler_halt(service->scheduler, id, HALT_DROP);
    scheduler_announce(service->scheduler, id);
}

bool control_delete(const JobService *service, const int64_t *ids, size_t count, GError **error)
{
    if (!jobs_delete(service->catalog.store, ids, count, error))
        return false;
    /* The last first, so that none is opened in place of another. */
    while (count--)
        control_forget(service, ids[count]);
    return true;
}

bool job_service_recall(const JobService *service, const Origin *origin, int64_t *made, GError **error)
{
    g_autoptr(Snapshot) snapshot = origin->key ? snapshot_take(service->catalog.store, error) : NULL;
    *made = 0;
    return !origin->key || (snapshot && records_recall(snapshot, origin, made, error));
}
