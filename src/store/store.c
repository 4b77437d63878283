#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "store/blobs.h"
#include "store/migrate.h"
#include "store/sweep.h"
#include "support/sync.h"

enum {
    IDLE_SNAPSHOTS = 8,
    RESERVE_BYTES = 8 << 20,  /* deleting needs room too */
    CHECKED_BYTES = 16 << 20, /* a database up to this size is read whole at each start */
};

static bool claim_folder(Store *store, GError **error)
{
    if (g_mkdir_with_parents(store->folder, 0700) != 0)
        return fail_io(error, "make the data folder");
    g_autofree char *path = g_build_filename(store->folder, "lock", NULL);
    store->folder_lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->folder_lock < 0)
        return fail_io(error, "write to the data folder");
    if (flock(store->folder_lock, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? fail(error, PROBLEM_CONFLICT, "another dynpg is using this data folder")
                                    : fail_io(error, "lock the data folder");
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
    return (StoreUsage){size_of(store, "dynpg.db"), size_of(store, "dynpg.db-wal"),
                        (double)disk.f_bavail * (double)disk.f_frsize,
                        (double)disk.f_blocks * (double)disk.f_frsize};
}

void store_keep_reserve(const Store *store)
{
    g_autofree char *path = g_build_filename(store->folder, "reserve", NULL);
    bool is_due = size_of(store, "reserve") < RESERVE_BYTES && store_usage(store).free_bytes > 3.0 * RESERVE_BYTES;
    int descriptor = is_due ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (descriptor >= 0) {
        fallocate(descriptor, 0, 0, RESERVE_BYTES);
        close(descriptor);
    }
}

bool store_commit_deletion(Store *store, Change change, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *path = g_build_filename(store->folder, "reserve", NULL);
    if (writer_commit(store->writer, change, &failure))
        return true;
    if (failure->code == PROBLEM_DISK_FULL && g_unlink(path) == 0)
        return writer_commit(store->writer, change, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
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
        if (db_check(db, error)) {
            store->writer = writer_start(db, sweep);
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
    store->folder_lock = -1;
    pthread_mutex_init(&store->lock, NULL);
    if (claim_folder(store, error) && start_writing(store, error))
        return store;
    (void)fail_at(error, "%s: ", store->folder);
    store_close(store);
    return NULL;
}

static void snapshot_free(void *snapshot)
{
    db_close(((Snapshot *)snapshot)->db);
    g_free(snapshot);
}

void store_close(Store *store)
{
    /* The writer closes last, so that it can fold the log into the database. */
    g_queue_clear_full(&store->idle_snapshots, snapshot_free);
    if (store->writer)
        writer_stop(store->writer);
    if (store->folder_lock >= 0)
        close(store->folder_lock);
    g_free(store->folder);
    g_free(store->path);
    g_free(store);
}

void store_unblock(Store *store) { writer_unblock(store->writer); }

const char *store_folder(const Store *store) { return store->folder; }

Snapshot *snapshot_take(Store *store, GError **error)
{
    pthread_mutex_lock(&store->lock);
    Snapshot *snapshot = g_queue_pop_head(&store->idle_snapshots);
    pthread_mutex_unlock(&store->lock);
    if (!snapshot) {
        /* Read-only, because SQLite 3.40 can lose data if two connections checkpoint. */
        Db *db = db_open(store->path, SQLITE_OPEN_READONLY, error);
        if (!db)
            return NULL;
        db_script(db, "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1024");
        snapshot = g_new(Snapshot, 1);
        *snapshot = (Snapshot){store, db};
    }
    db_run(snapshot->db, "BEGIN");
    return snapshot;
}

void snapshot_release(Snapshot *snapshot)
{
    Store *store = snapshot->store;
    g_clear_error(&snapshot->db->error);
    db_run(snapshot->db, "ROLLBACK");
    LOCK(&store->lock);
    if (db_check(snapshot->db, NULL) && store->idle_snapshots.length < IDLE_SNAPSHOTS)
        g_queue_push_head(&store->idle_snapshots, snapshot);
    else
        snapshot_free(snapshot);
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
