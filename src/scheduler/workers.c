#include "scheduler/workers.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "scheduler/blame.h"
#include "support/sync.h"

enum { NICENESS = 5, MOST_SEATS = 64 };

/* Loops follow each other within microseconds, and waking a sleeping thread takes longer than that. */
static const double spin_seconds = 200e-6;

/* Each thread at a loop has a seat, whose share of the tasks it does first. From loop to loop it keeps the seat, so
 * the data that it needs is still in its cache. */
typedef struct {
    _Alignas(64) atomic_size_t next;
    size_t end;
} Share;

typedef struct {
    DynpgTask *task;
    void *argument;
    Share *shares;
    unsigned seats;
    uint64_t taken_seats;
    int64_t job; /* to blame for a crash */
    atomic_uint helpers;
    GList link;
} Loop;

struct Workers {
    WorkFunction *work;
    void *context;
    unsigned count;
    pthread_t *threads;

    pthread_mutex_t lock;
    pthread_cond_t has_news;
    GQueue loops;
    atomic_ulong wakes, news; /* news counts wakes and new loops */
    atomic_uint idle, asleep;
    atomic_bool is_stopping;
};

static void drain(Loop *loop, unsigned seat)
{
    for (unsigned turn = 0; turn < loop->seats; turn++) {
        Share *share = loop->shares + (seat + turn) % loop->seats;
        for (size_t i; share->next < share->end && (i = share->next++) < share->end;)
            loop->task(loop->argument, i);
    }
}

static Loop *join_loop(Workers *workers, unsigned *seat)
{
    LOCK(&workers->lock);
    for (GList *link = workers->loops.head; link; link = link->next) {
        Loop *loop = link->data;
        uint64_t free_seats = ~loop->taken_seats & UINT64_MAX >> (MOST_SEATS - loop->seats);
        if (free_seats) {
            *seat = free_seats >> *seat & 1 ? *seat : (unsigned)__builtin_ctzll(free_seats);
            loop->taken_seats |= UINT64_C(1) << *seat;
            loop->helpers++;
            return loop;
        }
    }
    return NULL;
}

/* Helps with loops, and sleeps, until the next workers_wake. */
static void stand_by(Workers *workers, unsigned long wakes)
{
    double spin_until = 0;
    for (unsigned seat = 0;;) {
        unsigned long news = workers->news;
        if (workers->wakes != wakes)
            return;
        Loop *loop = join_loop(workers, &seat);
        if (loop) {
            blamed_job = loop->job;
            drain(loop, seat);
            blamed_job = 0;
            loop->helpers--;
            spin_until = monotonic_seconds() + spin_seconds;
            continue;
        }
        while (workers->news == news && monotonic_seconds() < spin_until)
            continue;
        if (workers->news != news)
            continue;
        LOCK(&workers->lock);
        workers->asleep++;
        while (workers->news == news)
            pthread_cond_wait(&workers->has_news, &workers->lock);
        workers->asleep--;
        spin_until = monotonic_seconds() + spin_seconds;
    }
}

void workers_yield_to_requests(void)
{
    /* On Linux each thread has a niceness of its own, and the process's id stands for the first thread. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)getpid()) + NICENESS);
}

static void *work_until_stopped(void *argument)
{
    Workers *workers = argument;
    workers_yield_to_requests();
    for (;;) {
        unsigned long wakes = workers->wakes;
        if (workers->is_stopping)
            return NULL;
        if (workers->work(workers->context))
            continue;
        workers->idle++;
        stand_by(workers, wakes);
        workers->idle--;
    }
}

void workers_wake(Workers *workers)
{
    LOCK(&workers->lock);
    workers->wakes++;
    workers->news++;
    pthread_cond_broadcast(&workers->has_news);
}

void workers_parallel_for(Workers *workers, size_t count, DynpgTask *task, void *argument)
{
    Share shares[MOST_SEATS];
    /* Seat 0 is the caller's. Even if it is no worker, no more threads compute than there are workers. */
    unsigned idle = workers->idle, seats = (unsigned)MIN(MIN(workers->count, idle + 1), MIN(count, MOST_SEATS));
    Loop loop = {task, argument, shares, seats, 1, blamed_job, .link.data = &loop};
    for (unsigned seat = 0; seat < seats; seat++) {
        atomic_init(&shares[seat].next, count * seat / seats);
        shares[seat].end = count * (seat + 1) / seats;
    }
    bool is_shared = seats > 1;
    if (is_shared) {
        LOCK(&workers->lock);
        g_queue_push_tail_link(&workers->loops, &loop.link);
        workers->news++;
        for (unsigned awake = workers->idle - workers->asleep; awake + 1 < seats; awake++)
            pthread_cond_signal(&workers->has_news);
    }
    drain(&loop, 0);
    if (is_shared) {
        LOCK(&workers->lock);
        g_queue_unlink(&workers->loops, &loop.link);
    }
    /* Yielding at once would hand the core to another program for its whole time slice. */
    for (double spin_until = monotonic_seconds() + spin_seconds; loop.helpers;)
        if (monotonic_seconds() > spin_until)
            sched_yield();
}

Workers *workers_new(unsigned count, WorkFunction *work, void *context)
{
    Workers *workers = g_new(Workers, 1);
    *workers = (Workers){.work = work, .context = context, .count = count, .threads = g_new(pthread_t, count)};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->has_news, NULL);
    return workers;
}

void workers_start(Workers *workers)
{
    for (unsigned i = 0; i < workers->count; i++)
        workers->threads[i] = thread_start("worker", work_until_stopped, workers);
}

void workers_stop(Workers *workers)
{
    workers->is_stopping = true;
    workers_wake(workers);
    for (unsigned i = 0; i < workers->count; i++)
        pthread_join(workers->threads[i], NULL);
}

void workers_free(Workers *workers)
{
    g_free(workers->threads);
    g_free(workers);
}
