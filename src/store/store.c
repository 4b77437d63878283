#include <glib/gstdio.h>
#include <sys/statvfs.h>

#include "store/blobs.h"
#include "store/garbage.h"
#include "store/migrate.h"
#include "support/cost.h"
#include "support/descriptors.h"

enum { CHECKED_BYTES = 16 << 20 }; /* a database up to this size is read whole at each start */

static bool claim_folder(Store *store, GError **error)
{
    if (g_mkdir_with_parents(store->folder, 0700) != 0)
        return fail_io(error, "make the data folder");
    if (!(store->folder_lock = folder_lock_take(store->folder, error)))
        return false;
    store->space = space_new(store->folder);
    if (!folder_lock_name_host(store->folder_lock, error))
        return false;
    /* A folder that was made for us beforehand becomes as private as one of our own. */
    return g_file_test(store->path, G_FILE_TEST_EXISTS) || g_chmod(store->folder, 0700) == 0 ||
           fail_io(error, "make the data folder private");
}

static double size_of(const Store *store, const char *name)
{
    g_autofree char *path = g_build_filename(store->folder, name, NULL);
    GStatBuf status;
    return g_stat(path, &status) == 0 ? (double)status.st_size : 0;
}

/* Through a connection that cannot write, so that what is refused stays untouched. */
static bool inspect(const Store *store, GError **error)
{
    double size = size_of(store, "dynpg.db");
    g_autoptr(Db) db = size > 0 ? db_open(store->path, SQLITE_OPEN_READONLY, error) : NULL;
    if (!db)
        return size == 0;
    /* A crash in the very first transaction leaves a journal, which only a writer can roll back. */
    if (size_of(store, "dynpg.db-journal") > 0)
        return true;
    if (!migrate_inspect(db, error))
        return false;
    if (size <= CHECKED_BYTES && !db_run(db, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)"))
        db_refuse(db, PROBLEM_INTERNAL, "it is damaged; \"dynpg check\" tells more");
    return db_check(db, error);
}

StoreUsage store_usage(const Store *store)
{
    struct statvfs disk = {0};
    statvfs(store->folder, &disk);
    return (StoreUsage){size_of(store, "dynpg.db"), size_of(store, "dynpg.db-wal"), space_free_bytes(store->space),
                        (double)disk.f_blocks * (double)disk.f_frsize};
}

bool store_commit_deletion(Store *store, Change change, GError **error)
{
    change.is_essential = true;
    return writer_commit(store->writer, change, error);
}

uint64_t store_revision(const Store *store) { return writer_commits(store->writer); }

bool store_is_failing(const Store *store) { return writer_is_failing(store->writer); }

static bool start_writing(Store *store, GError **error)
{
    Db *db = inspect(store, error) ? db_open(store->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error) : NULL;
    if (db && migrate(db, error)) {
        db_script(
            db,
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY;"
            "PRAGMA cache_size = -4096; PRAGMA wal_autocheckpoint = 2048; PRAGMA journal_size_limit = 33554432");
        store->last_blob = blobs_recover(db);
        if (db_check(db, error) && space_attach(store->space, store->path, error)) {
            store->writer = writer_start(db, store->space, collect_garbage);
            return true;
        }
    }
    g_clear_pointer(&db, db_close);
    return fail_at(error, "cannot open dynpg.db: ");
}

Store *store_open(const char *folder, GError **error)
{
    /* Counting memory takes a lock that all connections share. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    Store *store = g_new0(Store, 1);
    store->folder = g_canonicalize_filename(folder, NULL);
    store->path = g_build_filename(store->folder, "dynpg.db", NULL);
    store->readers = readers_new(store->path, descriptor_budget().readers);
    if (claim_folder(store, error) && start_writing(store, error))
        return store;
    (void)fail_at(error, "%s: ", store->folder);
    store_close(store);
    return NULL;
}

void store_close(Store *store)
{
    /* The writer closes last, so that it can fold the log into the database. */
    readers_free(store->readers);
    if (store->writer)
        writer_stop(store->writer);
    g_clear_pointer(&store->space, space_free);
    g_clear_pointer(&store->folder_lock, folder_lock_release);
    g_free(store->folder);
    g_free(store->path);
    g_free(store);
}

void store_unblock(Store *store) { writer_unblock(store->writer); }

const char *store_folder(const Store *store) { return store->folder; }

Snapshot *snapshot_take(Store *store, GError **error)
{
    bool may_be_long = cost_may_be_long();
    Db *db = readers_take(store->readers, may_be_long, error);
    if (!db)
        return NULL;
    db_run(db, "BEGIN");
    return g_memdup2(&(Snapshot){store, db, may_be_long}, sizeof(Snapshot));
}

void snapshot_release(Snapshot *snapshot)
{
    g_clear_error(&snapshot->db->error);
    db_roll_back(snapshot->db);
    readers_put_back(snapshot->store->readers, snapshot->db, snapshot->may_be_long);
    g_free(snapshot);
}

json_t *checked(Db *db, json_t *value, GError **error)
{
    if (db_check(db, error))
        return value;
    json_decref(value);
    return NULL;
}

json_t *page_of(Db *db, const char *name, json_t *rows, int64_t total, Page page, GError **error)
{
    return checked(db,
                   json_pack("{so sI sI sI}", name, rows, "total", (json_int_t)total, "limit",
                             (json_int_t)page.limit, "offset", (json_int_t)page.offset),
                   error);
}
