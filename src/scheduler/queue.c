#include "scheduler/queue.h"

#include <string.h>

enum { MOST_PASSED = 100 }; /* how many jobs that lack disk one scan of a lane may skip */
static const double small_seconds = 1, head_start_seconds = 0.1;

typedef enum { LANE_LONG, LANE_SMALL, LANE_ELSEWHERE, LANES } Lane;

struct User {
    char *name;
    Account *account;
    double service; /* seconds of work */
    double clock;   /* the highest service at which one of the user's jobs got a turn */
    GQueue open, waiting[LANES];
};

bool job_is_small(const Job *job) { return job->cost.seconds < small_seconds && job->seconds < small_seconds; }

static Lane lane_of(const Job *job)
{
    return !uses_workers(job->executor) ? LANE_ELSEWHERE : job_is_small(job) ? LANE_SMALL : LANE_LONG;
}

static GQueue *list_of(const Job *job)
{
    return job->phase == PHASE_OPEN ? &job->user->open : &job->user->waiting[lane_of(job)];
}

static void wait_in_order(Job *job)
{
    GList *before = list_of(job)->tail;
    while (before && ((Job *)before->data)->priority < job->priority)
        before = before->prev;
    g_queue_insert_after_link(list_of(job), before, &job->link);
}

static int compare_name(const void *user, const void *name) { return strcmp(((const User *)user)->name, name); }

void queue_add(Queue *queue, Job *job, const char *owner)
{
    GList *known = g_queue_find_custom(&queue->users, owner, compare_name);
    if (!known) {
        g_queue_push_tail(&queue->users,
                          g_memdup2(&(User){g_strdup(owner), ledger_account(queue->ledger, owner)}, sizeof(User)));
        known = queue->users.tail;
    }
    job->user = known->data;
    job->link.data = job;
    wait_in_order(job);
    queue->waiting_count++;
}

static double memory_of(const Job *job)
{
    return !uses_workers(job->executor) ? 0 : job->cost.study_bytes + MAX(job->open_runs, 1) * job->cost.run_bytes;
}

static void hold_memory(Job *job, double bytes)
{
    account_add_memory(job->user->account, FOR_JOBS, ceil(bytes) - job->held_memory);
    job->held_memory = ceil(bytes);
}

void queue_remove(Queue *queue, Job *job)
{
    g_queue_unlink(list_of(job), &job->link);
    if (job->phase == PHASE_OPEN) {
        queue->open_count--;
        hold_memory(job, 0);
        account_add_stored(job->user->account, job->written_bytes);
    } else {
        queue->waiting_count--;
    }
    job->phase = PHASE_CLOSED;
}

const char *job_owner(const Job *job) { return job->user->name; }

Account *job_account(const Job *job) { return job->user->account; }

uint64_t queue_count_of(const Queue *queue, const char *owner)
{
    const GList *known = g_queue_find_custom((GQueue *)&queue->users, owner, compare_name);
    const User *user = known ? known->data : &(User){0};
    uint64_t count = user->open.length;
    for (Lane lane = 0; lane < LANES; lane++)
        count += user->waiting[lane].length;
    return count;
}

void queue_set_priority(Job *job, int priority)
{
    job->priority = priority;
    if (job->phase == PHASE_WAITING) {
        g_queue_unlink(list_of(job), &job->link);
        wait_in_order(job);
    }
}

/* A job of higher priority does not wait for those of lower. */
static bool has_place(const Queue *queue, const Job *job)
{
    unsigned rivals = 0;
    for (const GList *link = job->user->open.head; link; link = link->next)
        rivals += lane_of(link->data) == lane_of(job) && ((Job *)link->data)->priority >= job->priority;
    return rivals < job->executor->capacity(queue->budgets).jobs;
}

/* What it has written is part of the database already. */
static double disk_to_write(const Job *job)
{
    double finished = job->cost.disk_bytes * (double)job->finished_seeds / (double)job->seeds;
    return MAX(job->cost.disk_bytes - MAX(finished, job->stored_bytes + job->written_bytes), 0);
}

static void add_promise(void *job, void *sum) { *(double *)sum += disk_to_write(job); }

double queue_promised_disk(const Queue *queue)
{
    double promised = 0;
    queue_visit_open(queue, add_promise, &promised);
    return promised;
}

static double unpromised_disk(const Queue *queue)
{
    return ledger_free_disk(queue->ledger) - queue_promised_disk(queue);
}

static Lack disk_lack(const Job *job, double more, double unpromised)
{
    /* A job's bytes are added to its user's stored bytes only when it stops. */
    double running = 0;
    for (const GList *link = job->user->open.head; link; link = link->next)
        running += ((Job *)link->data)->written_bytes + disk_to_write(link->data);
    if (account_storage_lack(job->user->account, running, more) == LACKS_DISK_SHARE)
        return LACKS_DISK_SHARE;
    return more > unpromised ? LACKS_DISK : LACKS_NOTHING;
}

static Lack lack_of(const Job *job, double unpromised)
{
    Lack lack = disk_lack(job, disk_to_write(job), unpromised);
    return lack || !uses_workers(job->executor)
               ? lack
               : account_job_lack(job->user->account, 0, memory_of(job), job_is_small(job));
}

static void open_job(Queue *queue, Job *job)
{
    User *user = job->user;
    g_queue_unlink(list_of(job), &job->link);
    job->phase = PHASE_OPEN;
    job->service = user->clock - (job_is_small(job) ? head_start_seconds : 0);
    /* A user cannot save up idle time to spend later. */
    user->service = user->open.length ? user->service : MAX(user->service, queue->clock);
    g_queue_push_tail_link(&user->open, &job->link);
    queue->waiting_count--;
    queue->open_count++;
    hold_memory(job, memory_of(job));
}

static int compare_service(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (((const User *)a)->service > ((const User *)b)->service) -
           (((const User *)a)->service < ((const User *)b)->service);
}

static void add_overtaking(void *argument, void *sum)
{
    const Job *job = argument;
    *(double *)sum += job->has_overtaken ? job->held_memory : 0;
}

/* One round of admissions. */
typedef struct {
    double disk; /* not promised to any job; NAN until it is needed, which in most rounds it is not */
    /* While a long job waits for memory, others may take only what it does not need. NAN while none waits. */
    double spare_memory;
} Admission;

static void admit_lane(Queue *queue, const GQueue *lane, bool is_long, Admission *admission)
{
    unsigned passed = 0;
    for (GList *place = lane->head, *next; place && passed < MOST_PASSED && has_place(queue, place->data);
         place = next) {
        Job *job = place->data;
        next = place->next;
        admission->disk = isnan(admission->disk) ? unpromised_disk(queue) : admission->disk;
        Lack lack = lack_of(job, admission->disk);
        bool overtakes = is_long && !isnan(admission->spare_memory);
        /* Unlike memory, disk is not freed when jobs end, so this job must not hold up those behind it. */
        if (lack == LACKS_DISK || lack == LACKS_DISK_SHARE) {
            passed++;
            continue;
        }
        if (lack == LACKS_MEMORY && is_long && !overtakes) {
            double taken = memory_of(job);
            queue_visit_open(queue, add_overtaking, &taken);
            admission->spare_memory = queue->budgets->memory_bytes - taken;
        }
        if (lack || (overtakes && memory_of(job) > admission->spare_memory))
            return;
        admission->disk -= disk_to_write(job);
        admission->spare_memory -= overtakes ? memory_of(job) : 0;
        job->has_overtaken = overtakes;
        open_job(queue, job);
    }
}

void queue_admit(Queue *queue)
{
    if (!queue->waiting_count)
        return;
    g_queue_sort(&queue->users, compare_service, NULL);
    Admission admission = {NAN, NAN};
    for (const GList *link = queue->users.head; link; link = link->next)
        for (Lane lane = 0; lane < LANES; lane++)
            admit_lane(queue, &((User *)link->data)->waiting[lane], lane == LANE_LONG, &admission);
}

const char *queue_waits_for(const Queue *queue, const Job *job)
{
    static const char *const sentences[] = {
        [LACKS_NOTHING] = "It waits for its turn, behind other jobs.",
        [LACKS_MEMORY] = "It waits for memory, which other work is using.",
        [LACKS_MEMORY_SHARE] = "It waits for memory, since its owner's other work is using their share.",
        [LACKS_DISK] = "It waits for disk space, since its results would not fit; deleting others makes room.",
        [LACKS_DISK_SHARE] = "It waits for disk space, since its results would exceed its owner's share.",
    };
    return has_place(queue, job) ? sentences[lack_of(job, unpromised_disk(queue))]
                                 : "It waits for its owner's earlier jobs to end.";
}

Job *queue_next(Queue *queue, bool (*is_wanted)(Job *job))
{
    Job *next = NULL;
    for (const GList *user = queue->users.head; user; user = user->next)
        for (const GList *link = ((User *)user->data)->open.head; link; link = link->next) {
            Job *job = link->data;
            bool is_behind = !next || (job->user == next->user ? job->service < next->service
                                                               : job->user->service < next->user->service);
            if (!is_wanted(job))
                continue;
            /* A job that is to stop goes first. */
            if (job->halt)
                return job;
            next = is_behind ? job : next;
        }
    if (next) {
        queue->clock = MAX(queue->clock, next->user->service);
        next->user->clock = MAX(next->user->clock, next->service);
    }
    return next;
}

void queue_charge(Job *job, double seconds)
{
    job->seconds += seconds;
    job->service += ldexp(seconds, -job->priority);
    job->user->service += seconds + account_settle(job->user->account);
}

bool job_has_room_for_run(const Job *job)
{
    return !job->open_runs || !account_job_lack(job->user->account, 0, job->cost.run_bytes, false);
}

void queue_count_runs(Job *job, int change)
{
    job->open_runs += (unsigned)change;
    hold_memory(job, memory_of(job));
}

Lack queue_note_growth(const Queue *queue, Job *job, double written_bytes, double run_bytes)
{
    job->written_bytes += written_bytes;
    if (run_bytes > job->cost.run_bytes) {
        /* With some room to grow, so that it need not ask at every turn. */
        double before = job->held_memory;
        job->cost.run_bytes = 1.125 * run_bytes;
        Lack lack = account_job_lack(job->user->account, before, memory_of(job) - before, false);
        hold_memory(job, memory_of(job));
        if (lack)
            return lack;
    }
    bool is_beyond_forecast =
        written_bytes > 0 && job->stored_bytes + job->written_bytes > 1.1 * job->cost.disk_bytes + 1e6;
    return is_beyond_forecast ? disk_lack(job, 0, unpromised_disk(queue)) : LACKS_NOTHING;
}

void queue_visit_open(const Queue *queue, GFunc visit, void *argument)
{
    for (const GList *user = queue->users.head; user; user = user->next)
        g_queue_foreach(&((User *)user->data)->open, visit, argument);
}

void queue_clear(Queue *queue)
{
    for (User *user; (user = g_queue_pop_head(&queue->users)); g_free(user))
        g_free(user->name);
}
