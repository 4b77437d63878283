/* The data folder and its database. Any thread may call; readers never wait for the writer. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "protocol/terms.h"
#include "support/json.h"
#include "support/problem.h"

typedef struct Store Store;

/* A consistent view of the database, for one thread. */
typedef struct Snapshot Snapshot;

/* Makes the folder if need be, and keeps other daemons out of it until store_close. */
Store *store_open(const char *folder, GError **error);
void store_close(Store *store);

/* Before shutting down: no caller waits any longer for a disk that does not keep up. */
void store_unblock(Store *store);

const char *store_folder(const Store *store);

typedef struct {
    double database_bytes, log_bytes;
    double free_bytes, disk_bytes; /* of the file system; what is owed to the reserve is not free */
} StoreUsage;

StoreUsage store_usage(const Store *store);

/* Grows with every change. */
uint64_t store_revision(const Store *store);

/* Whether results are waiting because the disk does not take them. */
bool store_is_failing(const Store *store);

/* Waits while all read connections are in use. Work that may be long is requeued instead (cost_wait_elsewhere). */
Snapshot *snapshot_take(Store *store, GError **error);
void snapshot_release(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_release)

#endif
