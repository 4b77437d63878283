#include "jobs/workers.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "jobs/blame.h"
#include "support/sync.h"

enum { NICENESS = 5 };

/* Loops follow each other within microseconds, and waking a sleeping thread takes longer than that. */
static const double spin_seconds = 200e-6;

typedef struct {
    DynpgTask *task;
    void *argument;
    size_t count;
    int64_t job; /* to blame for a crash */
    atomic_size_t next;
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
    atomic_uint idle;
    atomic_bool is_stopping;
};

static void drain(Loop *loop)
{
    for (size_t i; (i = loop->next++) < loop->count;)
        loop->task(loop->argument, i);
}

static Loop *join_loop(Workers *workers)
{
    LOCK(&workers->lock);
    for (GList *link = workers->loops.head; link; link = link->next) {
        Loop *loop = link->data;
        if (loop->next < loop->count) {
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
    for (;;) {
        unsigned long news = workers->news;
        if (workers->wakes != wakes)
            return;
        Loop *loop = join_loop(workers);
        if (loop) {
            blamed_job = loop->job;
            drain(loop);
            blamed_job = 0;
            loop->helpers--;
        }
        while (workers->news == news && monotonic_seconds() < spin_until)
            continue;
        LOCK(&workers->lock);
        while (workers->news == news && !loop)
            pthread_cond_wait(&workers->has_news, &workers->lock);
        spin_until = monotonic_seconds() + spin_seconds;
    }
}

static void *work_until_stopped(void *argument)
{
    Workers *workers = argument;
    /* Requests and the writer go first. On Linux this changes only the calling thread. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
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
    Loop loop = {task, argument, count, blamed_job, .link.data = &loop};
    bool is_shared = workers->idle > 0;
    if (is_shared) {
        LOCK(&workers->lock);
        g_queue_push_tail_link(&workers->loops, &loop.link);
        workers->news++;
        pthread_cond_broadcast(&workers->has_news);
    }
    drain(&loop);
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
