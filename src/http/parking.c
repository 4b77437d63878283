#include "http/parking.h"

#include "support/sync.h"

enum { COUNTERS = 256 };

typedef struct {
    struct MHD_Connection *connection;
    int64_t job;
    double deadline;
} Parked;

struct Parking {
    pthread_mutex_t lock;
    pthread_cond_t has_earlier_deadline;
    pthread_t timer;
    GArray *parked;
    uint64_t changes[COUNTERS + 2]; /* jobs share these, which at worst wakes someone for nothing */
    double next_deadline;
    bool is_closed;
};

static uint64_t *changes_of(Parking *parking, int64_t job)
{
    return &parking->changes[job > 0 ? job % COUNTERS : COUNTERS - job];
}

/* With the lock: resumes those who wait for this job or whose deadline is over. */
static void resume(Parking *parking, int64_t job, double now)
{
    for (guint i = parking->parked->len; i-- > 0;) {
        const Parked *parked = &g_array_index(parking->parked, Parked, i);
        if ((job && (parked->job == job || parked->job == ANY_JOB)) || parked->deadline <= now) {
            MHD_resume_connection(parked->connection);
            g_array_remove_index_fast(parking->parked, i);
        }
    }
}

static void *watch_deadlines(void *argument)
{
    Parking *parking = argument;
    LOCK(&parking->lock);
    while (!parking->is_closed) {
        double now = monotonic_seconds();
        resume(parking, 0, now);
        parking->next_deadline = now + 3600;
        for (guint i = 0; i < parking->parked->len; i++)
            parking->next_deadline =
                MIN(parking->next_deadline, g_array_index(parking->parked, Parked, i).deadline);
        wait_until(&parking->has_earlier_deadline, &parking->lock, parking->next_deadline);
    }
    resume(parking, 0, G_MAXDOUBLE);
    return NULL;
}

Parking *parking_new(void)
{
    Parking *parking = g_new0(Parking, 1);
    pthread_mutex_init(&parking->lock, NULL);
    condition_init(&parking->has_earlier_deadline);
    parking->parked = g_array_new(false, false, sizeof(Parked));
    parking->timer = thread_start("deadlines", watch_deadlines, parking);
    return parking;
}

uint64_t parking_ticket(Parking *parking, int64_t job)
{
    LOCK(&parking->lock);
    return *changes_of(parking, job);
}

bool parking_park(Parking *parking, struct MHD_Connection *connection, int64_t job, uint64_t ticket,
                  double deadline)
{
    LOCK(&parking->lock);
    if (parking->is_closed)
        return false;
    MHD_suspend_connection(connection);
    if (*changes_of(parking, job) != ticket) {
        MHD_resume_connection(connection);
        return true;
    }
    Parked parked = {connection, job, deadline};
    g_array_append_val(parking->parked, parked);
    if (deadline < parking->next_deadline)
        pthread_cond_signal(&parking->has_earlier_deadline);
    return true;
}

void parking_wake(void *argument, int64_t job)
{
    Parking *parking = argument;
    LOCK(&parking->lock);
    ++*changes_of(parking, job);
    ++*changes_of(parking, ANY_JOB);
    resume(parking, job, 0);
}

void parking_wake_all(Parking *parking)
{
    LOCK(&parking->lock);
    resume(parking, 0, G_MAXDOUBLE);
}

void parking_close(Parking *parking)
{
    {
        LOCK(&parking->lock);
        parking->is_closed = true;
        pthread_cond_signal(&parking->has_earlier_deadline);
    }
    pthread_join(parking->timer, NULL);
}

void parking_free(Parking *parking)
{
    g_array_unref(parking->parked);
    g_free(parking);
}
