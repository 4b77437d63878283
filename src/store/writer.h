/* The one thread that writes. It commits changes in groups, so that many share the wait for the disk. */
#ifndef STORE_WRITER_H
#define STORE_WRITER_H

#include "store/space.h"

typedef struct Writer Writer;

typedef struct {
    ChangeFunction *apply;
    void *argument;
    size_t size;            /* about how many bytes it writes */
    bool is_awaited;        /* somebody waits for it, so it is not delayed to fill a group */
    GDestroyNotify release; /* called with the argument once the change is on disk, or is given up */
    int64_t job;            /* whose it is, or 0 */
    bool is_essential;      /* small, and part of the way out of a full disk, so it may use the reserve */
} Change;

typedef enum { CHORES_DONE, CHORES_GO_ON, CHORES_LATER } Chores;
typedef Chores ChoreFunction(Db *db, Space *space);

/* Owns the connection, and borrows the space. The chore runs when there is time. */
Writer *writer_start(Db *db, Space *space, ChoreFunction *chore);

/* Writes what is queued, as far as the disk allows. */
void writer_stop(Writer *writer);

/* Returns once the change is on disk, or has failed. */
bool writer_commit(Writer *writer, Change change, GError **error);

/* A job's changes reach the disk in order, and small ones overtake other jobs' backlog. While the disk fails they
 * wait, and a long queue blocks the caller. */
void writer_queue(Writer *writer, Change change);

/* Lets go of callers that a long queue blocks, now and from now on. */
void writer_unblock(Writer *writer);

/* Waits for the changes that are queued now, unless the disk fails. */
bool writer_flush(Writer *writer, GError **error);

uint64_t writer_commits(Writer *writer);
bool writer_is_failing(Writer *writer);

#endif
