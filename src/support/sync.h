/* Locks and clocks. They are POSIX's, because ThreadSanitizer cannot see through GLib's. */
#ifndef SUPPORT_SYNC_H
#define SUPPORT_SYNC_H

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

static inline void unlock_held(pthread_mutex_t **held) { pthread_mutex_unlock(*held); }

/* Holds the mutex until the end of the block. */
#define LOCK(mutex) \
    __attribute__((cleanup(unlock_held))) pthread_mutex_t *held = (mutex); \
    pthread_mutex_lock(held)

static inline double monotonic_seconds(void) { return (double)g_get_monotonic_time() / G_USEC_PER_SEC; }

/* For a condition that wait_until is used on. */
void condition_init(pthread_cond_t *condition);

/* The deadline is in monotonic_seconds. */
void wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);

/* Aborts if the system has no thread to give. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

/* One that nobody joins. False if the system has none to give. */
bool thread_start_detached(void *(*run)(void *), void *argument);

#endif
