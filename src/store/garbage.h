#ifndef STORE_GARBAGE_H
#define STORE_GARBAGE_H

#include "store/writer.h"

/* Deletes a little of what nothing refers to, and gives the space back. The writer calls it when it has time. */
Chores collect_garbage(Db *db, Space *space);

#endif
