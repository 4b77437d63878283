#include "store/writer.h"

#include "support/cost.h"
#include "support/log.h"
#include "support/sync.h"

enum { GROUP_BYTES = 2 << 20, QUEUE_BYTES = 64 << 20, EXPRESS_BYTES = 1 << 20, BYTES_PER_CHANGE = 256 };
static const double gather_seconds = 0.02, retry_seconds = 0.5, chore_seconds = 1;

typedef struct {
    GQueue entries;
    size_t bytes; /* not yet settled */
    uint64_t queued_count, settled_count;
} Lane;

typedef struct {
    Change change;
    Lane *lane; /* NULL if a caller waits for is_done, and owns this entry */
    bool is_done;
    GError *error;
} Entry;

struct Writer {
    Db *db;
    Space *space;
    ChoreFunction *chore;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t has_work, has_written;
    GQueue direct;
    Lane express, ordinary; /* a group takes all of the first before any of the second */
    GHashTable *backlog;    /* how many ordinary changes each job has */
    unsigned awaited;
    double due;   /* when the queued changes stop waiting for company */
    double retry; /* after a failure of the disk, nothing queued is tried before this */
    double chores_due;
    bool has_chores, is_unblocked, is_stopping;
    uint64_t commits;
};

static size_t size_of(const Entry *entry) { return entry->change.size + BYTES_PER_CHANGE; }

static bool has_queued(const Writer *writer)
{
    return writer->express.entries.length || writer->ordinary.entries.length;
}

static size_t count_backlog(Writer *writer, int64_t job, int change)
{
    void *key = GSIZE_TO_POINTER((size_t)job);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->backlog, key)) + (size_t)change;
    if (count)
        g_hash_table_insert(writer->backlog, key, GSIZE_TO_POINTER(count));
    else
        g_hash_table_remove(writer->backlog, key);
    return count;
}

static void take_some(GQueue *entries, GPtrArray *group)
{
    for (size_t size = 0; size < GROUP_BYTES && entries->length;) {
        size += size_of(g_queue_peek_head(entries));
        g_ptr_array_add(group, g_queue_pop_head(entries));
    }
}

typedef struct {
    Entry **entries;
    guint count;
} Group;

static void apply_group(Db *db, void *argument)
{
    const Group *group = argument;
    for (guint i = 0; i < group->count && !db->error; i++)
        group->entries[i]->change.apply(db, group->entries[i]->change.argument);
}

static bool transact(Writer *writer, Entry **entries, guint count, GError **error)
{
    Urgency urgency = count == 1 && entries[0]->change.is_essential ? URGENCY_ESSENTIAL : URGENCY_ORDINARY;
    return space_transact(writer->space, writer->db, urgency, apply_group, &(Group){entries, count}, error);
}

static bool may_pass(const GError *error)
{
    return error->code == PROBLEM_DISK_FULL || error->code == PROBLEM_UNAVAILABLE;
}

/* Returns how many entries are settled. The others are queued changes that the disk did not take. */
static guint write_group(Writer *writer, Entry **entries, guint count)
{
    if (count > 1 && transact(writer, entries, count, NULL))
        return count;
    for (guint i = 0; i < count; i++)
        if (!transact(writer, &entries[i], 1, &entries[i]->error) && entries[i]->lane &&
            may_pass(entries[i]->error))
            return i;
    return count;
}

static GPtrArray *take_group(Writer *writer, double now)
{
    GPtrArray *group = g_ptr_array_new();
    take_some(&writer->direct, group);
    bool is_time = group->len || writer->awaited || writer->ordinary.bytes >= GROUP_BYTES / 2 || now >= writer->due;
    if (writer->is_stopping || (now >= writer->retry && is_time)) {
        take_some(&writer->express.entries, group);
        take_some(&writer->ordinary.entries, group);
    }
    return group;
}

/* Without the lock, since releasing may call back into the program. */
static void settle(Writer *writer, Entry *entry)
{
    if (entry->lane) {
        if (entry->error)
            log_line("a result was not stored: %s", entry->error->message);
        if (entry->change.release)
            entry->change.release(entry->change.argument);
    }
    LOCK(&writer->lock);
    entry->is_done = true;
    /* Somebody may be waiting for the space that it has freed or borrowed. */
    if (entry->change.is_essential)
        writer->chores_due = 0;
    if (!entry->lane)
        return;
    entry->lane->settled_count++;
    entry->lane->bytes -= size_of(entry);
    if (entry->lane == &writer->ordinary)
        count_backlog(writer, entry->change.job, -1);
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
        g_queue_push_head(&((Entry *)group->pdata[i])->lane->entries, group->pdata[i]);
    writer->retry = monotonic_seconds() + retry_seconds;
}

/* Called with the lock, which it lets go of meanwhile. False if there was nothing to write. */
static bool write_some(Writer *writer)
{
    g_autoptr(GPtrArray) group = take_group(writer, monotonic_seconds());
    if (!group->len)
        return false;
    bool took_queued = ((Entry *)group->pdata[group->len - 1])->lane;
    pthread_mutex_unlock(&writer->lock);
    guint settled = write_group(writer, (Entry **)group->pdata, group->len);
    for (guint i = 0; i < settled; i++)
        settle(writer, group->pdata[i]);
    pthread_mutex_lock(&writer->lock);
    pthread_cond_broadcast(&writer->has_written);
    writer->has_chores = true;
    writer->commits += settled > 0;
    if (settled < group->len)
        put_back(writer, group, settled);
    else if (took_queued && writer->retry != 0) {
        log_line("results are being stored again");
        writer->retry = 0;
    }
    return settled == group->len || !writer->is_stopping;
}

static void *write_until_stopped(void *argument)
{
    Writer *writer = argument;
    LOCK(&writer->lock);
    for (;;) {
        bool has_written = write_some(writer);
        double now = monotonic_seconds();
        if (!has_written && writer->is_stopping)
            return NULL;
        if (writer->has_chores && now >= writer->chores_due && !writer->is_stopping) {
            pthread_mutex_unlock(&writer->lock);
            Chores left = writer->chore(writer->db, writer->space);
            pthread_mutex_lock(&writer->lock);
            writer->has_chores = left != CHORES_DONE;
            writer->chores_due = left == CHORES_GO_ON ? 0 : now + chore_seconds;
        } else if (!has_written) {
            double wake = writer->has_chores ? writer->chores_due : now + 3600;
            wake = has_queued(writer) ? MIN(wake, MAX(writer->due, writer->retry)) : wake;
            wait_until(&writer->has_work, &writer->lock, wake);
        }
    }
}

Writer *writer_start(Db *db, Space *space, ChoreFunction *chore)
{
    Writer *writer = g_new0(Writer, 1);
    writer->db = db;
    writer->space = space;
    writer->chore = chore;
    writer->backlog = g_hash_table_new(NULL, NULL);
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
    while (has_queued(writer))
        settle(writer, g_queue_pop_head(writer->express.entries.length ? &writer->express.entries
                                                                       : &writer->ordinary.entries));
    g_hash_table_unref(writer->backlog);
    db_close(writer->db);
    g_free(writer);
}

bool writer_commit(Writer *writer, Change change, GError **error)
{
    Entry entry = {change};
    cost_commit();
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
    bool overtakes = change.job && writer->ordinary.bytes > GROUP_BYTES &&
                     writer->express.bytes + size_of(entry) < EXPRESS_BYTES &&
                     !count_backlog(writer, change.job, 0);
    while (!overtakes && change.size && writer->ordinary.bytes > QUEUE_BYTES && !writer->is_unblocked)
        pthread_cond_wait(&writer->has_written, &writer->lock);
    Lane *lane = entry->lane = overtakes ? &writer->express : &writer->ordinary;
    if (!overtakes)
        count_backlog(writer, change.job, 1);
    bool is_first = !has_queued(writer);
    if (is_first)
        writer->due = monotonic_seconds() + gather_seconds;
    g_queue_push_tail(&lane->entries, entry);
    lane->queued_count++;
    lane->bytes += size_of(entry);
    writer->awaited += change.is_awaited;
    if (is_first || change.is_awaited || lane->bytes >= GROUP_BYTES / 2)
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
    uint64_t express = writer->express.queued_count, ordinary = writer->ordinary.queued_count;
    for (; writer->express.settled_count < express || writer->ordinary.settled_count < ordinary;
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
