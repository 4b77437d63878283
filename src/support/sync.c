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

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, run, argument);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    pthread_setname_np(thread, name);
    return thread;
}

bool thread_start_detached(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, run, argument) == 0 && pthread_detach(thread) == 0;
}
