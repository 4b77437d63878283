#include "scheduler/scheduler.h"

#include <string.h>

#include "scheduler/blame.h"
#include "support/log.h"
#include "support/sync.h"

enum { MOST_CRASHES = 3 };
/* If no worker has come back for so long, all are in work that cannot be sliced. */
static const double stuck_seconds = 0.015, upkeep_seconds = 0.5;

struct Scheduler {
    WorkerContext context;
    Listener listener;
    Door *door;
    pthread_t watchdog;

    pthread_mutex_t lock;
    pthread_cond_t job_has_left, watchdog_is_needed;
    GHashTable *jobs;
    Queue queue;
    Load load;
    uint64_t worker_visits;
    bool watchdog_watches, disk_is_failing;
};

static Store *store_of(const Scheduler *scheduler) { return scheduler->context.catalog->store; }

static bool has_work(Job *job)
{
    if (!uses_workers(job->executor))
        return false;
    if (job->halt || ((Scheduler *)job->scheduler)->disk_is_failing)
        return job->halt && job->parked.length;
    return job->parked.length || (job->plan ? job_has_seeds_left(job) && job_has_room_for_run(job) : !job->turns);
}

static bool has_urgent_work(Job *job) { return job_is_small(job) && has_work(job); }

static bool begin_turn(Scheduler *scheduler, bool is_worker, Turn *turn)
{
    LOCK(&scheduler->lock);
    scheduler->worker_visits += is_worker;
    queue_admit(&scheduler->queue);
    Job *job = scheduler->context.is_stopping
                   ? NULL
                   : queue_next(&scheduler->queue, is_worker ? has_work : has_urgent_work);
    if (!job)
        return false;
    *turn = (Turn){&scheduler->context, job, job->plan, g_queue_pop_head(&job->parked), .closing = job->halt};
    if (turn->plan && !turn->cohort) {
        turn->index = job->next_index;
        turn->opened_runs = job_take_seeds(job, scheduler->queue.budgets->workers);
    }
    job->solving_since = turn->plan ? 0 : monotonic_seconds();
    job->turns++;
    return true;
}

static void forget(void *argument)
{
    Job *job = argument;
    Scheduler *scheduler = job->scheduler;
    {
        LOCK(&scheduler->lock);
        g_hash_table_steal(scheduler->jobs, &job->id);
        pthread_cond_broadcast(&scheduler->job_has_left);
    }
    if (job->comes_back && job->halt == HALT_REQUEUE && !scheduler->context.is_stopping)
        scheduler_add(scheduler, &(QueueEntry){job->id, job_owner(job), job->priority, job->seeds, job->cost,
                                               job->stored_bytes + job->written_bytes, job->finished_seeds,
                                               executor_name(job->executor), job_progress(job).seeds_done});
    scheduler_announce(scheduler, job->id);
    job_free(job);
}

/* With the lock. The job stays known until its state is on disk. */
static void close_if_done(Scheduler *scheduler, Job *job)
{
    if (job->phase == PHASE_CLOSED || !job_is_done(job))
        return;
    queue_remove(&scheduler->queue, job);
    JobState state = job_last_state(job);
    scheduler->load.ended[state]++;
    if (job->halt != HALT_DROP)
        log_line("job %" G_GINT64_FORMAT " %s%s%s", job->id, job_state_names[state], job->error ? ": " : "",
                 job->error ? job->error : "");
    jobs_record_end(store_of(scheduler),
                    &(JobEnd){job->id, state, state == JOB_SUCCEEDED ? NULL : job->error, .done = forget, job});
}

/* Returns whether idle workers may find work now. */
static bool end_turn(Scheduler *scheduler, const Turn *turn, bool had_plan)
{
    LOCK(&scheduler->lock);
    Job *job = turn->job;
    if (turn->plan && !had_plan)
        job_start(job, turn->plan);
    if (turn->cohort)
        g_queue_push_tail(&job->parked, turn->cohort);
    if (turn->closed_runs)
        queue_count_runs(job, -(int)turn->closed_runs);
    if (turn->error && !job->halt && !scheduler->context.is_stopping)
        job_note_failure(job, turn->error);
    Lack lack = queue_note_growth(&scheduler->queue, job, turn->written_bytes, turn->run_bytes);
    if (lack && !job->halt)
        job_note_lack(job, lack);
    job->finished_seeds += turn->finished_runs;
    job->seeds_under_way += turn->progress;
    scheduler->load.busy_seconds += turn->seconds;
    queue_charge(job, turn->seconds);
    job->turns--;
    close_if_done(scheduler, job);
    return job->phase == PHASE_CLOSED ? scheduler->queue.open_count + scheduler->queue.waiting_count > 1
                                      : !had_plan && job->seeds > 1;
}

static void finish_turn(Scheduler *scheduler, Turn *turn, bool had_plan, bool wakes_workers)
{
    int64_t id = turn->job->id;
    if (end_turn(scheduler, turn, had_plan) || wakes_workers)
        workers_wake(scheduler->context.workers);
    if (!had_plan)
        scheduler_announce(scheduler, id);
    g_clear_error(&turn->error);
}

/* Making a job's plan solves its MDP, so it runs through the door, on a thread that is not a worker. */
typedef struct {
    Scheduler *scheduler;
    Turn turn;
    Holding holding;
} Planning;

static void make_plan(void *argument)
{
    Turn *turn = &((Planning *)argument)->turn;
    g_clear_error(&turn->error);
    turn_take(turn);
}

static bool plan_is_wanted(void *planning) { return !turn_is_interrupted(&((Planning *)planning)->turn); }

static void end_planning(void *argument, const GError *failure)
{
    Planning *planning = argument;
    if (failure && !planning->turn.plan) {
        g_clear_error(&planning->turn.error);
        planning->turn.error = g_error_copy(failure);
    }
    finish_turn(planning->scheduler, &planning->turn, false, true);
    g_free(planning);
}

static bool work_as(Scheduler *scheduler, bool is_worker)
{
    Turn turn;
    if (!begin_turn(scheduler, is_worker, &turn))
        return false;
    if (turn.plan) {
        turn_take(&turn);
        finish_turn(scheduler, &turn, true, !is_worker);
        return true;
    }
    Planning *planning = g_memdup2(&(Planning){scheduler, turn, {job_account(turn.job)}}, sizeof *planning);
    g_autoptr(GError) error = NULL;
    if (!door_add(scheduler->door,
                  (Errand){WORK_PLANNING, &planning->holding, make_plan, plan_is_wanted, end_planning, planning},
                  &error))
        end_planning(planning, error);
    return true;
}

static bool work(void *scheduler) { return work_as(scheduler, true); }

typedef struct {
    const Executor *executor;
    GArray *ids;
} Gathering;

static void gather_job(void *argument, void *gathering)
{
    const Job *job = argument;
    if (job->executor == ((Gathering *)gathering)->executor)
        g_array_append_val(((Gathering *)gathering)->ids, job->id);
}

GArray *scheduler_jobs_of(Scheduler *scheduler, const Executor *executor)
{
    Gathering gathering = {executor, g_array_new(false, false, sizeof(int64_t))};
    LOCK(&scheduler->lock);
    queue_admit(&scheduler->queue);
    queue_visit_open(&scheduler->queue, gather_job, &gathering);
    return gathering.ids;
}

void scheduler_lend(Scheduler *scheduler, int64_t id, void (*take)(Turn *turn, void *argument), void *argument)
{
    Turn turn;
    {
        LOCK(&scheduler->lock);
        Job *job = g_hash_table_lookup(scheduler->jobs, &id);
        if (!job || job->phase != PHASE_OPEN || job->halt || scheduler->disk_is_failing ||
            scheduler->context.is_stopping)
            return;
        turn = (Turn){&scheduler->context, job, job->plan};
        job->turns++;
    }
    bool had_plan = turn.plan;
    if (had_plan || (turn.plan = plan_load(scheduler->context.catalog, id, &turn.error)))
        take(&turn, argument);
    finish_turn(scheduler, &turn, had_plan, false);
}

static void look_at_disk(void *argument)
{
    Scheduler *scheduler = argument;
    StoreUsage usage = store_usage(store_of(scheduler));
    g_autoptr(Snapshot) snapshot = snapshot_take(store_of(scheduler), NULL);
    g_autoptr(json_t) stored = snapshot ? records_stored_bytes(snapshot, NULL) : NULL;
    bool is_failing = store_is_failing(store_of(scheduler)), has_jobs;
    {
        LOCK(&scheduler->lock);
        DiskView view = {usage.database_bytes, usage.free_bytes, queue_promised_disk(&scheduler->queue)};
        ledger_note_disk(scheduler->queue.ledger, view, stored);
        has_jobs = scheduler->queue.waiting_count || scheduler->queue.open_count || scheduler->disk_is_failing;
        scheduler->disk_is_failing = is_failing;
    }
    if (has_jobs)
        workers_wake(scheduler->context.workers);
}

/* Waits a while. Returns whether there are jobs, and no worker has come for a turn meanwhile. */
static bool workers_are_stuck(Scheduler *scheduler)
{
    LOCK(&scheduler->lock);
    scheduler->watchdog_watches = g_hash_table_size(scheduler->jobs) > 1;
    uint64_t visits = scheduler->worker_visits;
    bool was_watching = scheduler->watchdog_watches;
    if (!scheduler->context.is_stopping)
        wait_until(&scheduler->watchdog_is_needed, &scheduler->lock,
                   monotonic_seconds() + (was_watching ? stuck_seconds : upkeep_seconds));
    return was_watching && scheduler->worker_visits == visits;
}

/* Keeps an eye on the disk, and serves small jobs while every worker is held up in a long measurement. */
static void *watch_over(void *argument)
{
    Scheduler *scheduler = argument;
    for (double next_look = 0; !scheduler->context.is_stopping;) {
        if (monotonic_seconds() >= next_look) {
            look_at_disk(scheduler);
            next_look = monotonic_seconds() + upkeep_seconds / 2;
        }
        if (!workers_are_stuck(scheduler))
            continue;
        double until = monotonic_seconds() + 4 * stuck_seconds;
        while (monotonic_seconds() < until && work_as(scheduler, false))
            continue;
    }
    return NULL;
}

void scheduler_add(void *argument, const QueueEntry *entry)
{
    Scheduler *scheduler = argument;
    Job *job = job_new(entry, scheduler->context.budgets);
    job->scheduler = scheduler;
    {
        LOCK(&scheduler->lock);
        g_hash_table_insert(scheduler->jobs, &job->id, job);
        queue_add(&scheduler->queue, job, entry->owner);
        close_if_done(scheduler, job);
        if (!scheduler->watchdog_watches && g_hash_table_size(scheduler->jobs) > 1)
            pthread_cond_signal(&scheduler->watchdog_is_needed);
    }
    workers_wake(scheduler->context.workers);
}

static void fail_crashing_jobs(Scheduler *scheduler)
{
    g_autoptr(GHashTable) crashes = blame_start(store_folder(store_of(scheduler)));
    bool may_recur = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, crashes);
    LOCK(&scheduler->lock);
    for (void *id, *count; g_hash_table_iter_next(&each, &id, &count);) {
        Job *job = g_hash_table_lookup(scheduler->jobs, &(int64_t){(int64_t)GPOINTER_TO_SIZE(id)});
        may_recur |= job != NULL;
        if (job && !job->halt && GPOINTER_TO_SIZE(count) >= MOST_CRASHES) {
            job->error =
                g_strdup_printf("it has crashed the server %d times; please report its spec and MDP", MOST_CRASHES);
            job->halt = HALT_CANCEL;
            close_if_done(scheduler, job);
        }
    }
    if (!may_recur && g_hash_table_size(crashes))
        blame_clear();
}

Scheduler *scheduler_start(const Catalog *catalog, const Budgets *budgets, Listener listener, GError **error)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){{catalog, budgets, workers_new(budgets->workers, work, scheduler)},
                             listener,
                             .queue = {budgets, ledger_new(budgets)}};
    scheduler->door = door_new(scheduler->queue.ledger, budgets->workers, look_at_disk, scheduler);
    pthread_mutex_init(&scheduler->lock, NULL);
    condition_init(&scheduler->job_has_left);
    condition_init(&scheduler->watchdog_is_needed);
    scheduler->jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, job_free);
    g_autoptr(Snapshot) snapshot = snapshot_take(catalog->store, error);
    if (!snapshot || !jobs_visit_unfinished(snapshot, 0, scheduler_add, scheduler, error)) {
        jobs_flush(catalog->store, NULL);
        scheduler_free(scheduler);
        return NULL;
    }
    fail_crashing_jobs(scheduler);
    look_at_disk(scheduler);
    workers_start(scheduler->context.workers);
    scheduler->watchdog = thread_start("watchdog", watch_over, scheduler);
    return scheduler;
}

static void close_job_if_done(void *id, void *job, void *scheduler)
{
    (void)id;
    close_if_done(scheduler, job);
}

void scheduler_stop(Scheduler *scheduler)
{
    {
        LOCK(&scheduler->lock);
        scheduler->context.is_stopping = true;
        pthread_cond_signal(&scheduler->watchdog_is_needed);
        pthread_cond_broadcast(&scheduler->job_has_left);
    }
    store_unblock(store_of(scheduler));
    door_close(scheduler->door);
    workers_stop(scheduler->context.workers);
    pthread_join(scheduler->watchdog, NULL);
    door_await(scheduler->door, WORK_PLANNING);
    /* What cannot be saved quickly goes on from its last checkpoint. */
    LOCK(&scheduler->lock);
    queue_visit_open(&scheduler->queue, job_save_runs, &(double){monotonic_seconds() + 0.3});
    /* A job that was paused or cancelled just now has its last runs counted. */
    g_hash_table_foreach(scheduler->jobs, close_job_if_done, scheduler);
}

void scheduler_free(Scheduler *scheduler)
{
    door_free(scheduler->door);
    workers_free(scheduler->context.workers);
    g_hash_table_unref(scheduler->jobs);
    queue_clear(&scheduler->queue);
    ledger_free(scheduler->queue.ledger);
    g_free(scheduler);
}

void scheduler_halt(Scheduler *scheduler, int64_t id, Halt halt)
{
    {
        LOCK(&scheduler->lock);
        Job *job = scheduler->context.is_stopping ? NULL : g_hash_table_lookup(scheduler->jobs, &id);
        if (job)
            job->comes_back = false;
        if (!job || job->halt >= halt)
            return;
        g_clear_pointer(&job->error, g_free);
        job->halt = halt;
        close_if_done(scheduler, job);
    }
    workers_wake(scheduler->context.workers);
}

bool scheduler_await(Scheduler *scheduler, int64_t id, double deadline)
{
    LOCK(&scheduler->lock);
    while (g_hash_table_contains(scheduler->jobs, &id) && !scheduler->context.is_stopping &&
           monotonic_seconds() < deadline)
        wait_until(&scheduler->job_has_left, &scheduler->lock, deadline);
    return !g_hash_table_contains(scheduler->jobs, &id);
}

bool scheduler_is_cancelling(Scheduler *scheduler, int64_t id)
{
    LOCK(&scheduler->lock);
    const Job *job = g_hash_table_lookup(scheduler->jobs, &id);
    return job && job->halt == HALT_CANCEL;
}

bool scheduler_is_live(Scheduler *scheduler, int64_t id)
{
    LOCK(&scheduler->lock);
    const Job *job = g_hash_table_lookup(scheduler->jobs, &id);
    return job && !job->halt;
}

bool scheduler_recall(Scheduler *scheduler, int64_t id)
{
    LOCK(&scheduler->lock);
    Job *job = g_hash_table_lookup(scheduler->jobs, &id);
    if (job)
        job->comes_back = true;
    return job;
}

void scheduler_set_priority(Scheduler *scheduler, int64_t id, int priority)
{
    LOCK(&scheduler->lock);
    Job *job = g_hash_table_lookup(scheduler->jobs, &id);
    if (job)
        queue_set_priority(job, priority);
}

void scheduler_announce(Scheduler *scheduler, int64_t id)
{
    scheduler->listener.changed(scheduler->listener.context, id);
}

void scheduler_note_waiting(Scheduler *scheduler, int64_t id, const char *sentence)
{
    LOCK(&scheduler->lock);
    Job *job = g_hash_table_lookup(scheduler->jobs, &id);
    if (job) {
        g_free(job->waiting_for);
        job->waiting_for =
            sentence ? g_utf8_make_valid(sentence, (gssize)strnlen(sentence, MOST_SENTENCE_BYTES - 4)) : NULL;
    }
}

bool scheduler_progress(Scheduler *scheduler, int64_t id, Progress *progress)
{
    LOCK(&scheduler->lock);
    const Job *job = g_hash_table_lookup(scheduler->jobs, &id);
    if (job)
        *progress = job_progress(job);
    const char *sentence = !job                          ? NULL
                           : job->phase == PHASE_WAITING ? queue_waits_for(&scheduler->queue, job)
                                                         : job_waits_for(job);
    if (sentence)
        g_strlcpy(progress->waiting_for, sentence, sizeof progress->waiting_for);
    return job;
}

Load scheduler_load(Scheduler *scheduler)
{
    LOCK(&scheduler->lock);
    Load load = scheduler->load;
    load.queued = scheduler->queue.waiting_count;
    load.running = scheduler->queue.open_count;
    load.used_memory =
        ledger_memory(scheduler->queue.ledger, FOR_JOBS) + ledger_memory(scheduler->queue.ledger, FOR_REQUESTS);
    return load;
}

uint64_t scheduler_count_of(Scheduler *scheduler, const char *owner)
{
    LOCK(&scheduler->lock);
    return queue_count_of(&scheduler->queue, owner);
}

Door *scheduler_door(Scheduler *scheduler) { return scheduler->door; }

Ledger *scheduler_ledger(Scheduler *scheduler) { return scheduler->queue.ledger; }

static void shared_parallel_for(void *scheduler, size_t count, DynpgTask *task, void *argument)
{
    workers_parallel_for(((Scheduler *)scheduler)->context.workers, count, task, argument);
}

static bool is_interrupted(void *scheduler)
{
    return ((Scheduler *)scheduler)->context.is_stopping || !cost_go_on(NULL);
}

DynpgHost scheduler_host(Scheduler *scheduler)
{
    return (DynpgHost){scheduler, shared_parallel_for, is_interrupted};
}
