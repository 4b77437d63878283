#include "store/readers.h"

#include "store/search.h"
#include "support/cost.h"
#include "support/sync.h"

enum { MOST_IDLE = 8, KEPT_FOR_SHORT_WORK = 2 };
static const double long_work_patience_seconds = 0.1, patience_seconds = 30, retry_seconds = 0.05;

struct Readers {
    const char *path;
    unsigned most;
    pthread_mutex_t lock;
    pthread_cond_t has_idle;
    GQueue idle;
    unsigned count; /* of all, also those that are being opened */
    unsigned with_long_work;
};

static _Thread_local unsigned held_by_thread;

Readers *readers_new(const char *path, unsigned most)
{
    Readers *readers = g_new(Readers, 1);
    *readers = (Readers){path, most};
    pthread_mutex_init(&readers->lock, NULL);
    condition_init(&readers->has_idle);
    return readers;
}

void readers_free(Readers *readers)
{
    for (Db *db; (db = g_queue_pop_head(&readers->idle));)
        db_close(db);
    g_free(readers);
}

static Db *open_reader(const char *path, GError **error)
{
    /* Read-only, because SQLite 3.40 can lose data if two connections checkpoint. */
    g_autoptr(Db) db = db_open(path, SQLITE_OPEN_READONLY, error);
    if (!db)
        return NULL;
    search_register(db);
    /* The first read opens the log, after which it needs no more descriptors. */
    db_script(db, "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1024; PRAGMA user_version");
    return db_check(db, error) ? g_steal_pointer(&db) : NULL;
}

/* Called with the lock, which it lets go of meanwhile. */
static bool add_reader(Readers *readers, GError **error)
{
    readers->count++;
    pthread_mutex_unlock(&readers->lock);
    Db *db = open_reader(readers->path, error);
    pthread_mutex_lock(&readers->lock);
    if (db)
        g_queue_push_tail(&readers->idle, db);
    else
        readers->count--;
    return db;
}

static bool has_one_for(const Readers *readers, bool may_be_long)
{
    return readers->idle.length && (!may_be_long || readers->with_long_work + KEPT_FOR_SHORT_WORK < readers->count);
}

Db *readers_take(Readers *readers, bool may_be_long, GError **error)
{
    /* Threads that each hold one and wait for a second would wait for ever. */
    bool may_exceed = held_by_thread && !may_be_long;
    double began = monotonic_seconds();
    LOCK(&readers->lock);
    while (!has_one_for(readers, may_be_long)) {
        g_autoptr(GError) failure = NULL;
        if ((readers->count < readers->most || may_exceed) && add_reader(readers, &failure))
            continue;
        /* Opening fails for a while if files have taken the descriptors. */
        if (failure && (failure->code != PROBLEM_UNAVAILABLE || !readers->count)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        double now = monotonic_seconds();
        if (may_be_long && now > began + long_work_patience_seconds && cost_wait_elsewhere(error))
            return NULL;
        if (now > began + patience_seconds) {
            (void)fail(error, PROBLEM_UNAVAILABLE, "database: all readers are in use");
            return NULL;
        }
        if (!has_one_for(readers, may_be_long))
            wait_until(&readers->has_idle, &readers->lock, now + retry_seconds);
    }
    held_by_thread++;
    readers->with_long_work += may_be_long;
    return g_queue_pop_head(&readers->idle);
}

void readers_put_back(Readers *readers, Db *db, bool may_be_long)
{
    held_by_thread--;
    LOCK(&readers->lock);
    readers->with_long_work -= may_be_long;
    if (sqlite3_get_autocommit(db->connection) && readers->idle.length < MOST_IDLE &&
        readers->count <= readers->most) {
        g_queue_push_head(&readers->idle, db);
    } else {
        db_close(db);
        readers->count--;
    }
    pthread_cond_broadcast(&readers->has_idle);
}
