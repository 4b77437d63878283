/* What the files of the store share. */
#ifndef STORE_INTERNAL_H
#define STORE_INTERNAL_H

#include <stdatomic.h>

#include "store/folder_lock.h"
#include "store/readers.h"
#include "store/records.h"
#include "store/writer.h"

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"
#define UNIX_TIME "((julianday() - julianday('1970-01-01')) * 86400)"
#define RECORD_COLUMNS "owner, name, notes, tags AS 'tags:json', created, revision"

struct Store {
    char *folder, *path;
    FolderLock *folder_lock;
    Space *space;
    Writer *writer;
    _Atomic int64_t last_blob;
    Readers *readers;
};

struct Snapshot {
    Store *store;
    Db *db;
    bool may_be_long;
};

/* The value, or NULL if reading it failed. Takes the reference. */
json_t *checked(Db *db, json_t *value, GError **error);

/* The same for a row that must exist. */
json_t *found(Db *db, json_t *row, RecordKind kind, int64_t id, GError **error);

bool record_exists(Db *db, RecordKind kind, int64_t id);
bool refuse_absent(Db *db, RecordKind kind, int64_t id);

void details_write(Db *db, RecordKind kind, int64_t id, const Details *details);

/* The first returns the id that the origin's idempotency key has made, or 0. The second records it. */
int64_t origin_recall(Db *db, const Origin *origin);
void origin_remember(Db *db, const Origin *origin, int64_t made);

/* The statement selects the columns from the kind's table. */
json_t *records_list(Db *db, RecordKind kind, const char *select, const Filter *filter, Page page, GError **error);

/* writer_commit, of a change that is essential. */
bool store_commit_deletion(Store *store, Change change, GError **error);

/* {<name>: rows, total, limit, offset}. Takes the reference. */
json_t *page_of(Db *db, const char *name, json_t *rows, int64_t total, Page page, GError **error);

#endif
