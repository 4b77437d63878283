#include "jobs/scheduler.h"

#include <stdatomic.h>

#include "formats/json_out.h"
#include "jobs/runner.h"
#include "jobs/workers.h"
#include "store/jobs.h"
#include "support/log.h"
#include "support/sync.h"

/* More open jobs than workers let a small job pass long ones; the rest wait without taking memory. */
enum { OPEN_JOBS_PER_WORKER = 4 };

typedef enum { JOB_WAITING, JOB_OPEN, JOB_CLOSED } JobPhase;

typedef struct {
    Scheduler *scheduler;
    int64_t id;
    JobPhase phase;
    GList link;            /* in waiting or open */
    atomic_bool is_halted; /* cancelled, or failed if there is an error */
    char *error;
    Plan *plan;
    uint64_t next_index, finished_seeds;
    double seeds_under_way;
    GQueue parked;  /* of Runner */
    unsigned turns; /* under way */
    double service; /* seconds of work; the open job with the least goes next */
} Job;

struct Scheduler {
    const Catalog *catalog;
    Listener listener;
    Workers *workers;
    unsigned most_open;
    atomic_bool is_stopping;

    pthread_mutex_t lock;
    GHashTable *jobs;
    GQueue waiting, open;
};

/* One worker's go at one job: making its plan, or a slice of one of its runs. */
typedef struct {
    Job *job;
    Plan *plan;
    Runner *runner; /* NULL to open the run at index */
    uint64_t index;
    bool closes_run; /* the job is halted, and this turn stores where the run got to */
    RunnerOutcome outcome;
    double progress, seconds;
    GError *error;
} Turn;

static void job_free(void *argument)
{
    Job *job = argument;
    plan_free(job->plan);
    g_free(job->error);
    g_free(job);
}

static void enqueue(Scheduler *scheduler, int64_t id)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.scheduler = scheduler, .id = id, .link.data = job};
    LOCK(&scheduler->lock);
    g_hash_table_insert(scheduler->jobs, &job->id, job);
    g_queue_push_tail_link(&scheduler->waiting, &job->link);
}

static bool has_seeds_left(Job *job)
{
    const Plan *plan = job->plan;
    while (plan->stored && job->next_index < plan->spec->values.seeds && plan->stored[job->next_index] == RUN_ENDED)
        job->next_index++;
    return job->next_index < plan->spec->values.seeds;
}

static bool has_work(Job *job)
{
    return job->parked.length || (!job->is_halted && (job->plan ? has_seeds_left(job) : !job->turns));
}

static void admit_jobs(Scheduler *scheduler)
{
    while (scheduler->open.length < scheduler->most_open && scheduler->waiting.length) {
        Job *job = g_queue_pop_head_link(&scheduler->waiting)->data;
        job->phase = JOB_OPEN;
        job->service = scheduler->open.length ? INFINITY : 0;
        for (GList *link = scheduler->open.head; link; link = link->next)
            job->service = MIN(job->service, ((Job *)link->data)->service);
        g_queue_push_tail_link(&scheduler->open, &job->link);
    }
}

static bool begin_turn(Scheduler *scheduler, Turn *turn)
{
    LOCK(&scheduler->lock);
    admit_jobs(scheduler);
    Job *job = NULL;
    for (GList *link = scheduler->open.head; link; link = link->next)
        if (has_work(link->data) && (!job || ((Job *)link->data)->service < job->service))
            job = link->data;
    if (!job)
        return false;
    *turn = (Turn){job, job->plan, g_queue_pop_head(&job->parked), .closes_run = job->is_halted};
    if (turn->plan && !turn->runner)
        turn->index = job->next_index++;
    job->turns++;
    return true;
}

static void turn_parallel_for(void *turn, size_t count, DynpgTask *task, void *argument)
{
    workers_parallel_for(((Turn *)turn)->job->scheduler->workers, count, task, argument);
}

static bool turn_is_interrupted(void *context)
{
    const Turn *turn = context;
    return turn->job->scheduler->is_stopping || (turn->job->is_halted && !turn->closes_run);
}

static void take_turn(Turn *turn)
{
    DynpgHost host = {turn, turn_parallel_for, turn_is_interrupted};
    if (!turn->plan) {
        turn->plan = plan_make(turn->job->scheduler->catalog, turn->job->id, &host, &turn->error);
        return;
    }
    double before = turn->runner ? runner_progress(turn->runner) : 0;
    if (!turn->runner && !(turn->runner = runner_open(turn->plan, turn->index, &turn->error)))
        return;
    if (turn->closes_run)
        runner_cancel(turn->runner);
    turn->outcome = runner_slice(turn->runner, &host, &turn->error);
    turn->progress = (turn->outcome == RUNNER_GOES_ON ? runner_progress(turn->runner) : 0) - before;
    if (turn->outcome != RUNNER_GOES_ON)
        g_clear_pointer(&turn->runner, runner_free);
}

static void forget(void *argument)
{
    Job *job = argument;
    Scheduler *scheduler = job->scheduler;
    int64_t id = job->id;
    {
        LOCK(&scheduler->lock);
        g_hash_table_steal(scheduler->jobs, &id);
    }
    scheduler->listener.changed(scheduler->listener.context, id);
    job_free(job);
}

/* With the lock. The job stays known until its end is on disk. */
static void close_if_done(Job *job)
{
    Scheduler *scheduler = job->scheduler;
    if (job->phase == JOB_CLOSED || job->turns || has_work(job))
        return;
    g_queue_unlink(job->phase == JOB_OPEN ? &scheduler->open : &scheduler->waiting, &job->link);
    job->phase = JOB_CLOSED;
    bool is_complete = job->plan && job->finished_seeds == job->plan->spec->values.seeds;
    const char *state = is_complete ? "succeeded" : job->error ? "failed" : "cancelled";
    log_line("job %" G_GINT64_FORMAT " %s%s%s", job->id, state, job->error ? ": " : "",
             job->error ? job->error : "");
    jobs_record_end(scheduler->catalog->store, job->id, state, job->error, forget, job);
}

/* Returns whether the job has just started. */
static bool end_turn(Scheduler *scheduler, Turn *turn)
{
    LOCK(&scheduler->lock);
    Job *job = turn->job;
    bool has_started = turn->plan && !job->plan;
    if (has_started) {
        job->plan = turn->plan;
        job->finished_seeds = turn->plan->ended_count;
    }
    if (turn->runner)
        g_queue_push_tail(&job->parked, turn->runner);
    if (turn->error && !job->is_halted && !scheduler->is_stopping) {
        job->error = g_strdup(turn->error->message);
        job->is_halted = true;
    }
    job->finished_seeds += turn->outcome == RUNNER_FINISHED;
    job->seeds_under_way += turn->progress;
    job->service += turn->seconds;
    job->turns--;
    if (!turn->error || job->is_halted)
        close_if_done(job);
    return has_started;
}

static bool work(void *context)
{
    Scheduler *scheduler = context;
    Turn turn;
    if (scheduler->is_stopping || !begin_turn(scheduler, &turn))
        return false;
    int64_t id = turn.job->id;
    double began = monotonic_seconds();
    take_turn(&turn);
    turn.seconds = monotonic_seconds() - began;
    bool has_more_seeds = turn.plan && turn.plan->spec->values.seeds > 1;
    if (end_turn(scheduler, &turn)) {
        if (has_more_seeds)
            workers_wake(scheduler->workers);
        scheduler->listener.changed(scheduler->listener.context, id);
    }
    g_clear_error(&turn.error);
    return true;
}

Scheduler *scheduler_start(const Catalog *catalog, unsigned workers, Listener listener, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(catalog->store, error);
    g_autoptr(json_t) unfinished = snapshot ? jobs_unfinished(snapshot, error) : NULL;
    if (!unfinished)
        return NULL;
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){catalog, listener, workers_new(workers, work, scheduler),
                             .most_open = OPEN_JOBS_PER_WORKER * workers};
    pthread_mutex_init(&scheduler->lock, NULL);
    scheduler->jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, job_free);
    for (size_t i = 0; i < json_array_size(unfinished); i++)
        enqueue(scheduler, json_integer_at(json_array_get(unfinished, i), "id"));
    workers_start(scheduler->workers);
    return scheduler;
}

static bool is_past(void *deadline) { return monotonic_seconds() > *(double *)deadline; }

void scheduler_stop(Scheduler *scheduler)
{
    scheduler->is_stopping = true;
    store_unblock(scheduler->catalog->store);
    workers_stop(scheduler->workers);
    /* What cannot be saved quickly goes on from its last checkpoint. */
    double deadline = monotonic_seconds() + 0.3;
    DynpgHost host = {&deadline, .interrupted = is_past};
    LOCK(&scheduler->lock);
    for (GList *link = scheduler->open.head; link; link = link->next)
        for (Runner *runner; (runner = g_queue_pop_head(&((Job *)link->data)->parked)); runner_free(runner))
            if (!is_past(&deadline))
                runner_checkpoint(runner, &host);
}

void scheduler_free(Scheduler *scheduler)
{
    workers_free(scheduler->workers);
    g_hash_table_unref(scheduler->jobs);
    g_free(scheduler);
}

int64_t scheduler_submit(Scheduler *scheduler, const Spec *spec, GError **error)
{
    g_autofree char *text = json_to_text(spec->json);
    int64_t id = jobs_insert(scheduler->catalog->store, spec->mdp->id, text, spec->values.seeds, error);
    if (id) {
        enqueue(scheduler, id);
        workers_wake(scheduler->workers);
    }
    return id;
}

void scheduler_cancel(Scheduler *scheduler, int64_t id)
{
    {
        LOCK(&scheduler->lock);
        Job *job = scheduler->is_stopping ? NULL : g_hash_table_lookup(scheduler->jobs, &id);
        if (!job)
            return;
        job->is_halted = true;
        close_if_done(job);
    }
    workers_wake(scheduler->workers);
}

bool scheduler_progress(Scheduler *scheduler, int64_t id, Progress *progress)
{
    LOCK(&scheduler->lock);
    const Job *job = g_hash_table_lookup(scheduler->jobs, &id);
    if (job)
        *progress = (Progress){job->phase == JOB_OPEN || job->plan, job->finished_seeds,
                               (double)job->finished_seeds + MAX(job->seeds_under_way, 0)};
    return job;
}

static void shared_parallel_for(void *scheduler, size_t count, DynpgTask *task, void *argument)
{
    workers_parallel_for(((Scheduler *)scheduler)->workers, count, task, argument);
}

static bool is_stopping(void *scheduler) { return ((Scheduler *)scheduler)->is_stopping; }

DynpgHost scheduler_host(Scheduler *scheduler) { return (DynpgHost){scheduler, shared_parallel_for, is_stopping}; }
