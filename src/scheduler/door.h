/* The one way in for work other than training: requests that wait or compute, and solving a job's MDP.
 *
 * Each user has a few pieces under way, on a thread each; the others wait without one. Work declares its costs
 * through support/cost.h. If they cannot be met yet, it is ended, and run again once they can. Long work takes
 * turns at as many places as there are workers, the user with the least service first, and ends when nobody waits
 * for it. */
#ifndef SCHEDULER_DOOR_H
#define SCHEDULER_DOOR_H

#include "scheduler/holding.h"

typedef struct Door Door;

/* Each has places of its own. */
typedef enum {
    WORK_CONTROL, /* small changes, which must get through whatever else goes on */
    WORK_COSTLY,
    WORK_PLANNING, /* of a job, whose memory the queue has set aside */
    WORK_KINDS,
} WorkKind;

typedef struct {
    WorkKind kind;
    /* It grows with the work's claims, and the caller gives it back after the end. */
    Holding *holding;
    /* On a thread of its own; perhaps more than once, or never. */
    void (*run)(void *argument);
    /* On any thread, perhaps with the door's lock. */
    bool (*is_wanted)(void *argument);
    /* Once, on any thread. With a failure, whatever run has made is void. */
    void (*end)(void *argument, const GError *failure);
    void *argument;
} Errand;

/* Keeps the pointer. The function brings the ledger's view of the disk up to date. */
Door *door_new(Ledger *ledger, unsigned places, void (*look_at_disk)(void *argument), void *argument);

/* Any thread may call. It refuses a user who has too much waiting, and everyone once the door is closed. */
bool door_add(Door *door, Errand errand, GError **error);

/* Ends what waits, and interrupts what runs. */
void door_close(Door *door);

/* After that: waits until no work of a kind is left. */
void door_await(Door *door, WorkKind kind);

void door_free(Door *door);

#endif
