/* What the files of the store share. */
#ifndef STORE_INTERNAL_H
#define STORE_INTERNAL_H

#include <pthread.h>
#include <stdatomic.h>

#include "store/store.h"
#include "store/writer.h"

struct Store {
    char *folder, *path;
    int folder_lock;
    Writer *writer;
    _Atomic int64_t last_blob;
    pthread_mutex_t lock;
    GQueue idle_snapshots;
};

struct Snapshot {
    Store *store;
    Db *db;
};

/* The value, or NULL if reading it failed. Takes the reference. */
json_t *checked(Db *db, json_t *value, GError **error);

/* The same for a row that must exist: "there is no <kind> <id>". */
json_t *found(Db *db, json_t *row, const char *kind, int64_t id, GError **error);

/* {<name>: rows, total, limit, offset}. Takes the reference. */
json_t *page_of(Db *db, const char *name, json_t *rows, int64_t total, Page page, GError **error);

#endif
