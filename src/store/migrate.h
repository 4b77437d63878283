#ifndef STORE_MIGRATE_H
#define STORE_MIGRATE_H

#include "store/db.h"

/* Brings the database to the newest format: schema/ has one file per version, each applied in one transaction.
 * Another program's database, or one from a newer release, is refused untouched. */
bool migrate(Db *db, GError **error);

#endif
