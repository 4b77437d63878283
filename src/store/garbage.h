#ifndef STORE_GARBAGE_H
#define STORE_GARBAGE_H

#include "store/writer.h"

/* The writer's chore: deletes a little of what nothing refers to, and gives the space back. */
Chores collect_garbage(Db *db, Space *space);

#endif
