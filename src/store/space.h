/* Transactions on a disk that may be full. Two rules make sure that space can always be freed:
 *
 * 1. The database's file grows before a commit, so the write-ahead log can always be checkpointed and reused.
 * 2. A file named "reserve" holds some space. Only transactions that lead out of a full disk may use it, and others
 *    are refused until it is whole again.
 *
 * Only the writer's thread calls, except where it says otherwise. */
#ifndef STORE_SPACE_H
#define STORE_SPACE_H

#include "store/db.h"

typedef struct Space Space;

/* Runs inside a transaction. It is rolled back if it leaves db->error set, and may be run again. */
typedef void ChangeFunction(Db *db, void *argument);

/* Lets go of a little of the reserve, since opening a database takes some space. */
Space *space_new(const char *folder);

/* Only after all connections are closed: closing any descriptor of a file ends the process's locks on it. */
void space_free(Space *space);

/* Once the database is open, before the first transaction. It takes the reserve back. */
bool space_attach(Space *space, const char *database, GError **error);

typedef enum {
    URGENCY_ORDINARY,
    URGENCY_COLLECTING, /* may use the reserve, unless a reader keeps the log from being written again */
    URGENCY_ESSENTIAL,  /* may use the reserve, and waits for such a reader once that is spent */
} Urgency;

bool space_transact(Space *space, Db *db, Urgency urgency, ChangeFunction *apply, void *argument, GError **error);

/* Empties the log, cuts the database's file to its pages, and fills the reserve. False if a reader or the disk kept
 * it from any of these. */
bool space_give_back(Space *space, Db *db);

/* Whether so little is free that the log's size matters. */
bool space_is_tight(const Space *space);

/* Of the file system, less what is owed to the reserve. Any thread may call. */
double space_free_bytes(const Space *space);

#endif
