/* The read-only connections. There are only so many, since each takes two descriptors. Any thread may call. */
#ifndef STORE_READERS_H
#define STORE_READERS_H

#include "store/db.h"

typedef struct Readers Readers;

/* Keeps the pointer. Connections are opened when they are needed. */
Readers *readers_new(const char *path, unsigned most);
void readers_free(Readers *readers);

/* Waits for a free connection. Work that may be long leaves some connections to others, and after a short wait is
 * requeued (cost_wait_elsewhere). The same thread puts the connection back, with the same flag. */
Db *readers_take(Readers *readers, bool may_be_long, GError **error);
void readers_put_back(Readers *readers, Db *db, bool may_be_long);

#endif
