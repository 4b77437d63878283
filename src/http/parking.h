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

/* Returns a count of the job's changes, for parking_park. Call it before reading the job, so that no change in
 * between is missed. */
uint64_t parking_ticket(Parking *parking, int64_t job);

/* Call it from the connection's callback. Suspends the connection until the job changes or the deadline passes, and
 * resumes it at once if the job has changed since parking_ticket. False, with nothing done, after parking_close. */
bool parking_park(Parking *parking, struct MHD_Connection *connection, int64_t job, uint64_t ticket,
                  double deadline);

/* A Listener for the scheduler, whose argument is the parking. */
void parking_wake(void *argument, int64_t job);

/* Resumes all connections, so that they notice a revoked token. */
void parking_wake_all(Parking *parking);

/* Resumes all. */
void parking_close(Parking *parking);
void parking_free(Parking *parking);

#endif
