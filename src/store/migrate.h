#ifndef STORE_MIGRATE_H
#define STORE_MIGRATE_H

#include "store/db.h"

/* Brings the database to the newest format: schema/ has one file per version, each applied in one transaction. */
bool migrate(Db *db, GError **error);

/* Refuses another program's database, or one from a newer release. It only reads. */
bool migrate_inspect(Db *db, GError **error);

#endif
