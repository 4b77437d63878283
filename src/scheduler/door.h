/* Admission control for all work other than training: requests that wait or compute, and solving a job's MDP.
 *
 * Each user may have a few pieces of work running, on a thread each; the rest are queued without a thread. Work
 * declares its costs through support/cost.h. If they cannot be met yet, it is aborted, and run again once they can.
 * Long work is time-sliced: as many pieces compute at once as there are workers, and the user who has had the least
 * time goes first. It is aborted when nobody waits for it. */
#ifndef SCHEDULER_DOOR_H
#define SCHEDULER_DOOR_H

#include "scheduler/holding.h"

typedef struct Door Door;

/* Each kind has its own limit on threads. */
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
    /* Called on a thread of its own; perhaps more than once, or never. */
    void (*run)(void *argument);
    /* Called on any thread, perhaps with the door's lock held. */
    bool (*is_wanted)(void *argument);
    /* Called once, on any thread. After a failure, it must discard whatever run has made. */
    void (*end)(void *argument, const GError *failure);
    void *argument;
} Errand;

/* The ledger must outlive the door. places is how many pieces of long work compute at once, and look_at_disk
 * updates the ledger's view of the disk. */
Door *door_new(Ledger *ledger, unsigned places, void (*look_at_disk)(void *argument), void *argument);

/* Any thread may call. It refuses a user who has too much waiting, and everyone once the door is closed. */
bool door_add(Door *door, Errand errand, GError **error);

/* Ends what waits, and interrupts what runs. */
void door_close(Door *door);

/* Call it after door_close. Waits until no work of this kind is left. */
void door_await(Door *door, WorkKind kind);

void door_free(Door *door);

#endif
