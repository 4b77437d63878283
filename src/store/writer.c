#include "store/writer.h"

#include "support/log.h"
#include "support/sync.h"

enum { GROUP_BYTES = 2 << 20, QUEUE_BYTES = 64 << 20, BYTES_PER_CHANGE = 256 };
static const double gather_seconds = 0.02, retry_seconds = 0.5;

typedef struct {
    Change change;
    bool has_caller; /* which waits for is_done, and owns this entry */
    bool is_done;
    GError *error;
} Entry;

struct Writer {
    Db *db;
    bool (*chore)(Db *db);
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t has_work, has_written;
    GQueue direct, queued;
    size_t queued_bytes;
    unsigned awaited;
    double due;   /* when the queued changes stop waiting for company */
    double retry; /* after a failure of the disk, nothing queued is tried before this */
    bool has_chores, is_unblocked, is_stopping;
    uint64_t commits, queued_count, settled_count;
};

static size_t size_of(const Entry *entry) { return entry->change.size + BYTES_PER_CHANGE; }

static bool transact(Db *db, Entry **entries, guint count, GError **error)
{
    db_run(db, "BEGIN IMMEDIATE");
    for (guint i = 0; i < count && !db->error; i++)
        entries[i]->change.apply(db, entries[i]->change.argument);
    db_run(db, "COMMIT");
    db_roll_back(db);
    return db_check(db, error);
}

static bool may_pass(const GError *error)
{
    return error->code == PROBLEM_DISK_FULL || error->code == PROBLEM_UNAVAILABLE;
}

/* Returns how many entries are settled. The others are queued changes that the disk did not take. */
static guint write_group(Db *db, Entry **entries, guint count)
{
    if (count > 1 && transact(db, entries, count, NULL))
        return count;
    for (guint i = 0; i < count; i++)
        if (!transact(db, &entries[i], 1, &entries[i]->error) && !entries[i]->has_caller &&
            may_pass(entries[i]->error))
            return i;
    return count;
}

static GPtrArray *take_group(Writer *writer, double now)
{
    GPtrArray *group = g_ptr_array_new();
    size_t size = 0;
    while (size < GROUP_BYTES && writer->direct.length) {
        size += size_of(g_queue_peek_head(&writer->direct));
        g_ptr_array_add(group, g_queue_pop_head(&writer->direct));
    }
    bool is_time = group->len || writer->awaited || writer->queued_bytes >= GROUP_BYTES / 2 || now >= writer->due;
    if (!writer->is_stopping && (now < writer->retry || !is_time))
        return group;
    for (size = 0; size < GROUP_BYTES && writer->queued.length;) {
        size += size_of(g_queue_peek_head(&writer->queued));
        g_ptr_array_add(group, g_queue_pop_head(&writer->queued));
    }
    return group;
}

/* Without the lock, since releasing may call back into the program. */
static void settle(Writer *writer, Entry *entry)
{
    if (!entry->has_caller) {
        if (entry->error)
            log_line("a result was not stored: %s", entry->error->message);
        if (entry->change.release)
            entry->change.release(entry->change.argument);
    }
    LOCK(&writer->lock);
    entry->is_done = true;
    if (entry->has_caller)
        return;
    writer->settled_count++;
    writer->queued_bytes -= size_of(entry);
    writer->awaited -= entry->change.is_awaited;
    g_clear_error(&entry->error);
    g_free(entry);
}

static void put_back(Writer *writer, GPtrArray *group, guint first)
{
    Entry *failed = group->pdata[first];
    if (writer->retry == 0)
        log_line("results wait until they can be stored: %s", failed->error->message);
    g_clear_error(&failed->error);
    for (guint i = group->len; i-- > first;)
        g_queue_push_head(&writer->queued, group->pdata[i]);
    writer->retry = monotonic_seconds() + retry_seconds;
}

/* Called with the lock, which it lets go of meanwhile. False if there was nothing to write. */
static bool write_some(Writer *writer)
{
    g_autoptr(GPtrArray) group = take_group(writer, monotonic_seconds());
    if (!group->len)
        return false;
    bool has_queued = !((Entry *)group->pdata[group->len - 1])->has_caller;
    pthread_mutex_unlock(&writer->lock);
    guint settled = write_group(writer->db, (Entry **)group->pdata, group->len);
    for (guint i = 0; i < settled; i++)
        settle(writer, group->pdata[i]);
    pthread_mutex_lock(&writer->lock);
    pthread_cond_broadcast(&writer->has_written);
    writer->has_chores = true;
    writer->commits += settled > 0;
    if (settled < group->len)
        put_back(writer, group, settled);
    else if (has_queued && writer->retry != 0) {
        log_line("results are being stored again");
        writer->retry = 0;
    }
    return settled == group->len || !writer->is_stopping;
}

static void *write_until_stopped(void *argument)
{
    Writer *writer = argument;
    double chores_due = 0;
    LOCK(&writer->lock);
    for (;;) {
        bool has_written = write_some(writer);
        double now = monotonic_seconds();
        if (!has_written && writer->is_stopping)
            return NULL;
        if (writer->has_chores && now >= chores_due && !writer->is_stopping) {
            pthread_mutex_unlock(&writer->lock);
            bool has_more = writer->chore(writer->db);
            pthread_mutex_lock(&writer->lock);
            writer->has_chores = has_more;
            chores_due = has_more ? 0 : now + 1;
        } else if (!has_written) {
            double wake = writer->has_chores ? chores_due : now + 3600;
            wake = writer->queued.length ? MIN(wake, MAX(writer->due, writer->retry)) : wake;
            wait_until(&writer->has_work, &writer->lock, wake);
        }
    }
}

Writer *writer_start(Db *db, bool (*chore)(Db *db))
{
    Writer *writer = g_new0(Writer, 1);
    writer->db = db;
    writer->chore = chore;
    writer->has_chores = true;
    pthread_mutex_init(&writer->lock, NULL);
    condition_init(&writer->has_work);
    condition_init(&writer->has_written);
    writer->thread = thread_start("writer", write_until_stopped, writer);
    return writer;
}

void writer_stop(Writer *writer)
{
    {
        LOCK(&writer->lock);
        writer->is_stopping = true;
        pthread_cond_signal(&writer->has_work);
    }
    pthread_join(writer->thread, NULL);
    while (writer->queued.length)
        settle(writer, g_queue_pop_head(&writer->queued));
    db_close(writer->db);
    g_free(writer);
}

bool writer_commit(Writer *writer, Change change, GError **error)
{
    Entry entry = {change, .has_caller = true};
    LOCK(&writer->lock);
    g_queue_push_tail(&writer->direct, &entry);
    pthread_cond_signal(&writer->has_work);
    while (!entry.is_done)
        pthread_cond_wait(&writer->has_written, &writer->lock);
    if (entry.error)
        g_propagate_error(error, entry.error);
    return !entry.error;
}

void writer_queue(Writer *writer, Change change)
{
    Entry *entry = g_new0(Entry, 1);
    entry->change = change;
    LOCK(&writer->lock);
    while (change.size && writer->queued_bytes > QUEUE_BYTES && !writer->is_unblocked)
        pthread_cond_wait(&writer->has_written, &writer->lock);
    bool is_first = !writer->queued.length;
    if (is_first)
        writer->due = monotonic_seconds() + gather_seconds;
    g_queue_push_tail(&writer->queued, entry);
    writer->queued_count++;
    writer->queued_bytes += size_of(entry);
    writer->awaited += change.is_awaited;
    if (is_first || change.is_awaited || writer->queued_bytes >= GROUP_BYTES / 2)
        pthread_cond_signal(&writer->has_work);
}

void writer_unblock(Writer *writer)
{
    LOCK(&writer->lock);
    writer->is_unblocked = true;
    pthread_cond_broadcast(&writer->has_written);
}

bool writer_flush(Writer *writer, GError **error)
{
    LOCK(&writer->lock);
    for (uint64_t due = writer->queued_count; writer->settled_count < due;
         pthread_cond_wait(&writer->has_written, &writer->lock))
        if (writer->retry != 0)
            return fail(error, PROBLEM_UNAVAILABLE,
                        "the disk does not take the results; they are kept until it does");
    return true;
}

uint64_t writer_commits(Writer *writer)
{
    LOCK(&writer->lock);
    return writer->commits;
}

bool writer_is_failing(Writer *writer)
{
    LOCK(&writer->lock);
    return writer->retry != 0;
}
