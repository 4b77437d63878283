/* The read-only connections. There are only so many, since each takes two descriptors. Any thread may call. */
#ifndef STORE_READERS_H
#define STORE_READERS_H

#include "store/db.h"

typedef struct Readers Readers;

/* Keeps the pointer. Connections are opened when they are needed. */
Readers *readers_new(const char *path, unsigned most);
void readers_free(Readers *readers);

/* Waits for one that is free. Work that may be long leaves some to the others, and soon waits elsewhere instead
 * (support/cost.h). The same thread puts it back, with the same flag. */
Db *readers_take(Readers *readers, bool may_be_long, GError **error);
void readers_put_back(Readers *readers, Db *db, bool may_be_long);

#endif
