#ifndef STORE_SWEEP_H
#define STORE_SWEEP_H

#include "store/db.h"

/* The writer's chore: deletes a little of what nothing refers to, and gives the space back. True if more is left.
 */
bool sweep(Db *db);

#endif
