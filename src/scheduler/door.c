#include "scheduler/door.h"

#include "scheduler/workers.h"
#include "support/sync.h"

/* Of one user. Slow requests leave some of the threads to the user's quick ones. */
enum { MOST_WAITING = 512, MOST_SLOW = 4 };
static const unsigned most_of_user[WORK_KINDS] = {8, MOST_SLOW + 2, UINT_MAX},
                      most_in_all[WORK_KINDS] = {64, 64, UINT_MAX};

/* What any work may use without declaring it. */
static const double first_bytes = 2 << 20;
static const double slice_seconds = 0.005, short_seconds = 0.02, patrol_seconds = 0.01, patience_seconds = 120;
static const double slow_seconds = 0.25, most_delay_seconds = 5;
/* A client that shuts its sending side looks as if it had gone, so quick work is finished without asking. */
static const double asking_seconds = 0.1;

/* One user's running and waiting work. */
typedef struct {
    double service; /* seconds of long work */
    unsigned running[WORK_KINDS], running_slow, waiting;
} Guest;

typedef struct {
    Payer payer; /* first, so that its functions can find the rest */
    Errand errand;
    Door *door;
    Guest *guest;
    GList link;
    Claim body;   /* what it held when it came */
    Claim wanted; /* what it is known to need */
    double came, not_before, next_asking, lacks_since;
    double seconds, slice_began; /* of this run */
    double seen;                 /* when long work last asked for a turn; 0 for short work */
    bool is_slow;
} Work;

struct Door {
    Ledger *ledger;
    unsigned places;
    void (*look_at_disk)(void *argument);
    void *argument;
    pthread_t patrol;
    pthread_mutex_t lock;
    pthread_cond_t has_waiting, has_changed;
    GHashTable *guests; /* by Account */
    GQueue waiting, running;
    unsigned threads[WORK_KINDS], unended[WORK_KINDS];
    double clock; /* the service of the user who went last */
    bool is_closed;
};

static bool is_closed(const Door *door, GError **error)
{
    return door->is_closed && !fail(error, PROBLEM_UNAVAILABLE, "the server is shutting down");
}

/* With the lock. */
static bool goes_on(Work *work, double now, GError **error)
{
    if (work->payer.is_committed || now < work->next_asking)
        return !is_closed(work->door, error);
    work->next_asking = now + asking_seconds;
    return !is_closed(work->door, error) && (work->errand.is_wanted(work->errand.argument) ||
                                             fail(error, PROBLEM_ABANDONED, "nobody waits for it any more"));
}

static Claim held_for(const Work *work, Claim claim)
{
    return work->payer.scratch_is_memory ? (Claim){claim.memory + claim.scratch, 0} : claim;
}

/* With the lock. Where the disk is full, scratch files that do not exist yet can be in memory. */
static Lack take(Work *work, Claim wanted)
{
    Holding *holding = work->errand.holding;
    Lack lack =
        work->errand.kind == WORK_PLANNING ? LACKS_NOTHING : holding_change(holding, held_for(work, wanted));
    if (lack == LACKS_DISK && holding->amount.scratch == 0) {
        work->payer.scratch_is_memory = true;
        lack = holding_change(holding, held_for(work, wanted));
    }
    if (!lack)
        work->payer.covered = wanted;
    return lack;
}

static bool check_ever_fits(const Work *work, Claim wanted, GError **error)
{
    double most = ledger_largest_request(work->door->ledger), needed = held_for(work, wanted).memory;
    if (needed <= most || work->errand.kind == WORK_PLANNING)
        return true;
    if (wanted.memory <= most)
        return fail(error, PROBLEM_DISK_FULL,
                    "the disk is full, and the answer is too large for memory; ask for less at once");
    return invalid(
        error, "the request would need %.4g MB of memory or more, and the server has %.4g MB; ask for less at once",
        needed / 1e6, most / 1e6);
}

static bool cover(Payer *payer, GError **error)
{
    Work *work = (Work *)payer;
    Claim needed = {MAX(payer->used.memory, payer->covered.memory),
                    MAX(payer->used.scratch, payer->covered.scratch)};
    /* A little more, so that work that grows does not ask at every step. */
    Claim ample = {payer->used.memory > payer->covered.memory ? 1.0625 * needed.memory : needed.memory,
                   needed.scratch};
    LOCK(&work->door->lock);
    Lack lack = take(work, ample) ? take(work, needed) : LACKS_NOTHING;
    if (!lack || !check_ever_fits(work, needed, error))
        return !lack;
    if (payer->is_committed || (lack == LACKS_DISK && work->body.scratch > 0))
        return refuse_for_lack(lack, error);
    work->wanted = needed;
    return fail(error, PROBLEM_LATER, "it waits for room");
}

static bool may_store(Payer *payer, double bytes, GError **error)
{
    const Work *work = (Work *)payer;
    work->door->look_at_disk(work->door->argument);
    Lack lack = account_storage_lack(work->errand.holding->account, 0, bytes);
    if (lack == LACKS_DISK_SHARE)
        return fail(error, PROBLEM_DISK_FULL, "your models and results take your share of the disk; delete some");
    return !lack || refuse_for_lack(lack, error);
}

/* With the lock. Whether the work is among those that may compute now. Work that has not ended a slice for some
 * time is taken to be blocked, and does not count. */
static bool has_place(const Work *work, double now)
{
    unsigned ahead = 0;
    for (const GList *link = work->door->running.head; link; link = link->next) {
        const Work *other = link->data;
        bool is_before = other->guest == work->guest ? other->seconds < work->seconds
                                                     : other->guest->service < work->guest->service;
        ahead += is_before && other->seen > now - 10 * slice_seconds;
    }
    return ahead < work->door->places;
}

/* With the lock. */
static void charge(Work *work, double now)
{
    double seconds = now - work->slice_began;
    work->seconds += seconds;
    if (work->errand.kind == WORK_COSTLY)
        account_bill(work->errand.holding->account, seconds);
    /* A user cannot save up idle time to spend later. */
    if (work->seen > 0)
        work->guest->service = MAX(work->guest->service, work->door->clock - short_seconds) + seconds;
}

/* With the lock. Once it turns out to be slow, it needs one of its user's threads for such work. */
static bool may_go_on_slowly(Work *work, GError **error)
{
    if (work->is_slow || work->seconds < slow_seconds || work->errand.kind != WORK_COSTLY)
        return true;
    work->is_slow = true;
    return ++work->guest->running_slow <= MOST_SLOW || work->payer.is_committed ||
           fail(error, PROBLEM_LATER, "it waits for its user's other slow requests");
}

static bool end_slice(Payer *payer, GError **error)
{
    Work *work = (Work *)payer;
    Door *door = work->door;
    if (work->seen == 0)
        workers_yield_to_requests();
    LOCK(&door->lock);
    double now = work->seen = monotonic_seconds();
    charge(work, now);
    if (!may_go_on_slowly(work, error))
        return false;
    if (!has_place(work, now))
        pthread_cond_broadcast(&door->has_changed);
    bool is_alive;
    while ((is_alive = goes_on(work, now, error)) && !has_place(work, now)) {
        wait_until(&door->has_changed, &door->lock, now + 2 * slice_seconds);
        now = work->seen = monotonic_seconds();
    }
    door->clock = MAX(door->clock, work->guest->service);
    work->slice_began = now;
    payer->slice_ends = now + slice_seconds;
    return is_alive;
}

static void end_work(Work *work)
{
    Door *door = work->door;
    WorkKind kind = work->errand.kind;
    /* What was committed has happened, and its answer stands. */
    work->errand.end(work->errand.argument, work->payer.is_committed ? NULL : work->payer.failure);
    g_clear_error(&work->payer.failure);
    g_free(work);
    LOCK(&door->lock);
    door->unended[kind]--;
    pthread_cond_broadcast(&door->has_changed);
}

/* With the lock. */
static void wait_in_line(Work *work)
{
    g_queue_push_tail_link(&work->door->waiting, &work->link);
    work->guest->waiting++;
}

static void start_what_can(Door *door);

/* Returns whether it is to be run again. */
static bool leave_place(Work *work)
{
    Door *door = work->door;
    LOCK(&door->lock);
    double now = monotonic_seconds();
    charge(work, now);
    g_queue_unlink(&door->running, &work->link);
    work->guest->running[work->errand.kind]--;
    work->guest->running_slow -= work->is_slow;
    door->threads[work->errand.kind]--;
    bool is_later = g_error_matches(work->payer.failure, PROBLEM, PROBLEM_LATER);
    if (is_later) {
        g_clear_error(&work->payer.failure);
        holding_set(work->errand.holding, work->body);
        work->payer.scratch_is_memory = work->payer.has_met_full_disk;
        /* Retries should use at most a tenth of the time, and add about a tenth to the time waited so far. */
        work->not_before = now + CLAMP(10 * work->seconds, MIN(0.1 * (now - work->came), 0.5), most_delay_seconds);
        wait_in_line(work);
    }
    start_what_can(door);
    return is_later;
}

static void *run_work(void *argument)
{
    Work *work = argument;
    work->slice_began = monotonic_seconds();
    work->payer.slice_ends = work->errand.kind == WORK_CONTROL ? INFINITY : work->slice_began + short_seconds;
    work->payer.used = (Claim){work->body.memory + first_bytes / 2, work->body.scratch};
    cost_set_payer(&work->payer);
    work->errand.run(work->errand.argument);
    cost_set_payer(NULL);
    if (!leave_place(work))
        end_work(work);
    return NULL;
}

/* With the lock. */
static Lack try_to_start(Work *work)
{
    Door *door = work->door;
    WorkKind kind = work->errand.kind;
    /* Control requests need almost no memory, and must never wait for it. */
    Lack lack = kind == WORK_CONTROL ? LACKS_NOTHING : take(work, work->wanted);
    if (kind == WORK_CONTROL)
        work->payer.covered = (Claim){INFINITY, INFINITY};
    work->seen = work->seconds = 0;
    if (!lack && !thread_start_detached(run_work, work))
        lack = LACKS_MEMORY;
    if (lack)
        return lack;
    g_queue_unlink(&door->waiting, &work->link);
    g_queue_push_tail_link(&door->running, &work->link);
    work->guest->waiting--;
    work->guest->running[kind]++;
    work->guest->running_slow += work->is_slow;
    door->threads[kind]++;
    work->lacks_since = 0;
    return LACKS_NOTHING;
}

/* With the lock. */
static void start_what_can(Door *door)
{
    double now = monotonic_seconds();
    for (GList *link = door->waiting.head, *next; link && !door->is_closed; link = next) {
        Work *work = link->data;
        WorkKind kind = work->errand.kind;
        next = link->next;
        if (work->payer.failure || now < work->not_before || work->guest->running[kind] >= most_of_user[kind] ||
            door->threads[kind] >= most_in_all[kind] || (work->is_slow && work->guest->running_slow >= MOST_SLOW))
            continue;
        Lack lack = try_to_start(work);
        if (!lack)
            continue;
        work->lacks_since = work->lacks_since > 0 ? work->lacks_since : now;
        if (check_ever_fits(work, work->wanted, &work->payer.failure) && now > work->lacks_since + patience_seconds)
            refuse_for_lack(lack, &work->payer.failure);
    }
    if (door->waiting.length)
        pthread_cond_signal(&door->has_waiting);
}

/* Starts what can start, and moves failed or abandoned work from the queue to ended. False once the door is closed
 * and all work has ended. */
static bool look_at_line(Door *door, GQueue *ended)
{
    LOCK(&door->lock);
    while (!door->waiting.length && !(door->is_closed && !door->running.length))
        wait_until(&door->has_waiting, &door->lock,
                   monotonic_seconds() + (door->is_closed ? patrol_seconds : 3600));
    start_what_can(door);
    double now = monotonic_seconds();
    for (GList *link = door->waiting.head, *next; link; link = next) {
        Work *work = link->data;
        next = link->next;
        if (!work->payer.failure && goes_on(work, now, &work->payer.failure))
            continue;
        g_queue_unlink(&door->waiting, link);
        g_queue_push_tail_link(ended, link);
        work->guest->waiting--;
    }
    return !door->is_closed || door->running.length || ended->length;
}

static void *patrol(void *door)
{
    for (GQueue ended = G_QUEUE_INIT; look_at_line(door, &ended);
         g_usleep((gulong)(patrol_seconds * G_USEC_PER_SEC)))
        for (GList *link; (link = g_queue_pop_head_link(&ended));)
            end_work(link->data);
    return NULL;
}

Door *door_new(Ledger *ledger, unsigned places, void (*look_at_disk)(void *argument), void *argument)
{
    Door *door = g_new(Door, 1);
    *door =
        (Door){ledger, places, look_at_disk, argument, .guests = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    pthread_mutex_init(&door->lock, NULL);
    condition_init(&door->has_waiting);
    condition_init(&door->has_changed);
    door->patrol = thread_start("door", patrol, door);
    return door;
}

bool door_add(Door *door, Errand errand, GError **error)
{
    LOCK(&door->lock);
    Guest *guest = g_hash_table_lookup(door->guests, errand.holding->account);
    if (!guest)
        g_hash_table_insert(door->guests, errand.holding->account, guest = g_new0(Guest, 1));
    if (is_closed(door, error))
        return false;
    if (errand.kind == WORK_COSTLY && guest->waiting >= MOST_WAITING)
        return fail(error, PROBLEM_BUSY, "%d of your requests are waiting already; send fewer at once",
                    MOST_WAITING);
    Work *work = g_new(Work, 1);
    Claim body = errand.holding->amount;
    double now = monotonic_seconds();
    *work = (Work){{cover, end_slice, may_store, ledger_largest_request(door->ledger)},
                   errand,
                   door,
                   guest,
                   {work},
                   body,
                   {body.memory + first_bytes, body.scratch},
                   .came = now,
                   .next_asking = now + asking_seconds};
    door->unended[errand.kind]++;
    wait_in_line(work);
    start_what_can(door);
    return true;
}

void door_close(Door *door)
{
    LOCK(&door->lock);
    door->is_closed = true;
    pthread_cond_signal(&door->has_waiting);
    pthread_cond_broadcast(&door->has_changed);
}

void door_await(Door *door, WorkKind kind)
{
    LOCK(&door->lock);
    while (door->unended[kind])
        pthread_cond_wait(&door->has_changed, &door->lock);
}

void door_free(Door *door)
{
    door_close(door);
    for (WorkKind kind = 0; kind < WORK_KINDS; kind++)
        door_await(door, kind);
    pthread_join(door->patrol, NULL);
    g_hash_table_unref(door->guests);
    g_free(door);
}
