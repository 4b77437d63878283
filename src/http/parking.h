/* Suspended connections that wait for a job to change, or for a deadline. Any thread may call. */
#ifndef HTTP_PARKING_H
#define HTTP_PARKING_H

#include <microhttpd.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Parking Parking;

/* In place of a job's id; 0 stands for none. */
enum { ANY_JOB = -1 };

Parking *parking_new(void);

/* Take one before looking at the job, so that no change between the look and parking_park is missed. */
uint64_t parking_ticket(Parking *parking, int64_t job);

/* From a callback of the connection. Suspends it, and it is called again when there is news: at once, if there was
 * some since the ticket. False, with nothing done, once the parking is closed. */
bool parking_park(Parking *parking, struct MHD_Connection *connection, int64_t job, uint64_t ticket,
                  double deadline);

/* A Listener for the scheduler, whose argument is the parking. */
void parking_wake(void *argument, int64_t job);

/* Has all look again, since a token was revoked. */
void parking_wake_all(Parking *parking);

/* Resumes all. */
void parking_close(Parking *parking);
void parking_free(Parking *parking);

#endif
