#include "store/blobs.h"

#include <string.h>

#include "support/cost.h"

enum { PART_BITS = 20, PART_SIZE = 1 << 20 };

static int64_t part_id(int64_t blob, size_t offset) { return (blob << PART_BITS) + (int64_t)(offset / PART_SIZE); }

static size_t size_of(Blob blob) { return blob.bytes ? g_bytes_get_size(blob.bytes) : 0; }

static bool needs_staging(Blob blob) { return size_of(blob) > PART_SIZE; }

Blob blob_new(Store *store, GBytes *bytes) { return (Blob){bytes ? ++store->last_blob : 0, bytes}; }

typedef struct {
    Blob blob;
    size_t offset;
    int64_t job; /* whose it is, or 0 */
} Part;

static void insert_part(Db *db, Part part)
{
    const char *data = g_bytes_get_data(part.blob.bytes, NULL);
    db_run(db, "INSERT INTO blob_parts VALUES (?, ?)", INT(part_id(part.blob.id, part.offset)),
           BYTES(data + part.offset, MIN(size_of(part.blob) - part.offset, PART_SIZE)));
}

/* loose_blobs.staged is 1, or minus the job whose blob it is, so that deleting the job frees it at once. */
static void stage_part(Db *db, void *argument)
{
    const Part *part = argument;
    if (part->job && !record_exists(db, RECORD_JOB, part->job))
        return;
    db_run(db, "INSERT OR IGNORE INTO loose_blobs VALUES (?, ?)", INT(part->blob.id),
           INT(part->job ? -part->job : 1));
    insert_part(db, *part);
}

static void free_part(void *part)
{
    g_bytes_unref(((Part *)part)->blob.bytes);
    g_free(part);
}

bool blob_stage(Store *store, Blob blob, GError **error)
{
    for (Part part = {blob, 0}; needs_staging(blob) && part.offset < size_of(blob); part.offset += PART_SIZE)
        if (!writer_commit(store->writer, (Change){stage_part, &part, .size = PART_SIZE}, error))
            return false;
    return true;
}

void blob_stage_later(Store *store, Blob blob, int64_t job)
{
    for (size_t offset = 0; needs_staging(blob) && offset < size_of(blob); offset += PART_SIZE) {
        Part *part = g_new(Part, 1);
        *part = (Part){{blob.id, g_bytes_ref(blob.bytes)}, offset, job};
        writer_queue(store->writer, (Change){stage_part, part, PART_SIZE, .release = free_part, job});
    }
}

void blobs_unstage_job(Db *db, int64_t job)
{
    db_run(db, "UPDATE loose_blobs SET staged = 0 WHERE staged = ?", INT(-job));
}

static void unstage(Db *db, void *id)
{
    db_run(db, "UPDATE loose_blobs SET staged = 0 WHERE blob = ?", INT(*(const int64_t *)id));
}

/* Not through the queue, where it would wait behind results that need its space. */
void blob_abandon(Store *store, Blob blob)
{
    if (needs_staging(blob))
        store_commit_deletion(store, (Change){unstage, &blob.id}, NULL);
}

size_t blob_published_size(Blob blob) { return needs_staging(blob) ? 0 : size_of(blob); }

void blob_publish(Db *db, Blob blob)
{
    if (needs_staging(blob))
        db_run(db, "DELETE FROM loose_blobs WHERE blob = ?", INT(blob.id));
    else if (blob.bytes)
        insert_part(db, (Part){blob, 0});
}

void blob_read(Db *db, int64_t id, size_t offset, size_t size, void *out)
{
    while (size && !db->error) {
        size_t within = offset % PART_SIZE, length = MIN(size, PART_SIZE - within);
        sqlite3_stmt *part = db_query(db, "SELECT data FROM blob_parts WHERE id = ?", INT(part_id(id, offset)));
        if (db_next(db, part) && (size_t)sqlite3_column_bytes(part, 0) >= within + length)
            memcpy(out, (const char *)sqlite3_column_blob(part, 0) + within, length);
        else
            db_refuse(db, PROBLEM_INTERNAL, "database: blob %" G_GINT64_FORMAT " is incomplete", id);
        sqlite3_reset(part);
        out = (char *)out + length;
        offset += length;
        size -= length;
    }
}

static size_t blob_size(Db *db, int64_t id)
{
    return (size_t)db_run(db, "SELECT sum(length(data)) FROM blob_parts WHERE id >= ? AND id < ?",
                          INT(part_id(id, 0)), INT(part_id(id + 1, 0)));
}

GBytes *blob_read_all(Db *db, int64_t id)
{
    size_t size = blob_size(db, id);
    g_autofree void *data =
        !db->error && claim_shared_memory((double)size, &db->error) ? g_try_malloc(MAX(size, 1)) : NULL;
    if (data)
        blob_read(db, id, 0, MAX(size, 1), data);
    else if (!db->error)
        engine_succeeded(DYNPG_NO_MEMORY, &db->error);
    return db->error ? NULL : g_bytes_new_take(g_steal_pointer(&data), size);
}

int64_t blobs_recover(Db *db)
{
    if (db_run(db, "SELECT count(*) FROM loose_blobs WHERE staged"))
        db_run(db, "UPDATE loose_blobs SET staged = 0");
    int64_t stored = db_run(db, "SELECT max(id) FROM blob_parts") >> PART_BITS;
    int64_t loose = db_run(db, "SELECT max(blob) FROM loose_blobs");
    return MAX(stored, loose);
}

int64_t blob_delete_part(Db *db, int64_t blob)
{
    int64_t part = db_run(db, "SELECT id FROM blob_parts WHERE id >= ? AND id < ? LIMIT 1", INT(part_id(blob, 0)),
                          INT(part_id(blob + 1, 0)));
    int64_t size = db_run(db, "SELECT length(data) FROM blob_parts WHERE id = ?", INT(part));
    db_run(db, "DELETE FROM blob_parts WHERE id = ?", INT(part));
    if (size < PART_SIZE)
        db_run(db, "DELETE FROM loose_blobs WHERE blob = ?", INT(blob));
    return size;
}
