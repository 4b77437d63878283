#include "support/sync.h"

#include <time.h>

void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline)
{
    time_t whole = (time_t)deadline;
    struct timespec time = {whole, (long)((deadline - (double)whole) * 1e9)};
    pthread_cond_timedwait(condition, mutex, &time);
}

typedef struct {
    const char *name;
    void *(*run)(void *);
    void *argument;
} Start;

/* A thread names itself first, since those that it starts inherit the name. */
static void *run_named(void *argument)
{
    Start start = *(Start *)argument;
    g_free(argument);
    pthread_setname_np(pthread_self(), start.name);
    return start.run(start.argument);
}

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, run_named, g_memdup2(&(Start){name, run, argument}, sizeof(Start)));
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    return thread;
}

bool thread_start_detached(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, run, argument) == 0 && pthread_detach(thread) == 0;
}
