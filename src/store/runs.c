#include "store/runs.h"

#include "store/writes.h"

/* An external run that has sent no seconds is stored with 0. */
#define IS_UNTIMED "seconds = 0 AND (SELECT " IS_EXTERNAL " FROM jobs WHERE id = job)"
#define SELECT_RUNS \
    "SELECT seed, value, gap, gap_max, steps, interactions, epochs, iif(" IS_UNTIMED \
    ", NULL, seconds) AS seconds, stop_reason FROM runs"

typedef struct {
    RunRecord record;
    Blob policy, checkpoint;
} Recording;

void run_write(Db *db, const RunRecord *run, Blob policy, Blob checkpoint)
{
    blob_publish(db, policy);
    blob_publish(db, checkpoint);
    size_t closing_size = run->closing_point ? g_bytes_get_size(run->closing_point) : 0;
    /* SQLite takes a blob without an address for NULL. */
    const void *closing = closing_size         ? g_bytes_get_data(run->closing_point, NULL)
                          : run->closing_point ? ""
                                               : NULL;
    /* It stores NAN as NULL. */
    db_run(db,
           "INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16) ON "
           "CONFLICT "
           "DO UPDATE SET (steps, interactions, epochs, seconds, value, gap, gap_max, stop_reason, generation, "
           "points, policy, checkpoint, closing_point, bytes) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, "
           "?14, ?15, ?16)",
           INT(run->key.job), INT(run->key.seed), INT(run->point[DYNPG_STEPS]), INT(run->point[DYNPG_INTERACTIONS]),
           INT(run->point[DYNPG_EPOCHS]), REAL(run->point[DYNPG_SECONDS]), REAL(run->point[DYNPG_VALUE]),
           REAL(run->point[DYNPG_GAP]), REAL(run->point[DYNPG_GAP_MAX]), TEXT(run->stop_reason),
           INT(run->generation), INT(run->points), ID(policy.id), ID(checkpoint.id), BYTES(closing, closing_size),
           INT(run_record_size(run)));
}

static void write_record(Db *db, void *argument)
{
    const Recording *recording = argument;
    if (record_exists(db, RECORD_JOB, recording->record.key.job))
        run_write(db, &recording->record, recording->policy, recording->checkpoint);
}

static void free_recording(void *argument)
{
    Recording *recording = argument;
    g_bytes_unref(recording->record.policy);
    g_bytes_unref(recording->record.checkpoint);
    g_bytes_unref(recording->record.closing_point);
    g_free(recording);
}

void runs_record(Store *store, const RunRecord *record)
{
    Recording *recording = g_new(Recording, 1);
    *recording = (Recording){*record, blob_new(store, record->policy), blob_new(store, record->checkpoint)};
    blob_stage_later(store, recording->policy, record->key.job);
    blob_stage_later(store, recording->checkpoint, record->key.job);
    size_t size = blob_published_size(recording->policy) + blob_published_size(recording->checkpoint);
    writer_queue(store->writer,
                 (Change){write_record, recording, size, .release = free_recording, record->key.job});
}

json_t *runs_list(Snapshot *snapshot, int64_t job, Page page, GError **error)
{
    Db *db = snapshot->db;
    json_t *rows = db_rows(db, db_query(db, SELECT_RUNS " WHERE job = ? ORDER BY seed LIMIT ? OFFSET ?", INT(job),
                                        INT(page.limit), INT(page.offset)));
    return page_of(db, "runs", rows, db_run(db, "SELECT count(*) FROM runs WHERE job = ?", INT(job)), page, error);
}

json_t *runs_get(Snapshot *snapshot, RunKey key, GError **error)
{
    Db *db = snapshot->db;
    json_t *run = db_row(db, db_query(db, SELECT_RUNS " WHERE job = ? AND seed = ?", INT(key.job), INT(key.seed)));
    if (!run)
        db_refuse(db, PROBLEM_CONFLICT, "seed %" G_GUINT64_FORMAT " has no result, because it has not run yet",
                  key.seed);
    return checked(db, run, error);
}

bool runs_lack_seconds(Snapshot *snapshot, int64_t job, uint64_t first_seed, uint64_t last_seed)
{
    return db_run(snapshot->db,
                  "SELECT 1 FROM runs WHERE job = ? AND seed BETWEEN ? AND ? AND " IS_UNTIMED " LIMIT 1", INT(job),
                  INT(first_seed), INT(last_seed));
}

static double number_or_nan(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN : sqlite3_column_double(row, column);
}

bool runs_visit(Snapshot *snapshot, int64_t job, RunVisitor *visit, void *argument, GError **error)
{
    Db *db = snapshot->db;
    sqlite3_stmt *runs = db_query(
        db,
        "SELECT seed, steps, interactions, gap, gap_max, stop_reason, checkpoint IS NOT NULL, stop_reason != "
        "'cancelled' AND generation = (SELECT generation FROM jobs WHERE id = ?1) FROM runs WHERE job = ?1 "
        "ORDER BY seed",
        INT(job));
    while (db_next(db, runs))
        visit(argument, &(RunStanding){(uint64_t)sqlite3_column_int64(runs, 0), sqlite3_column_double(runs, 1),
                                       sqlite3_column_double(runs, 2), number_or_nan(runs, 3),
                                       number_or_nan(runs, 4), (const char *)sqlite3_column_text(runs, 5),
                                       sqlite3_column_int(runs, 6), sqlite3_column_int(runs, 7)});
    return db_check(db, error);
}

json_t *runs_furthest(Snapshot *snapshot, int64_t job, GError **error)
{
    Db *db = snapshot->db;
    return checked(
        db,
        db_row(db, db_query(db,
                            "SELECT max(steps) AS steps, max(interactions) AS interactions, max(epochs) AS epochs, "
                            "max(seconds) AS seconds FROM runs WHERE job = ?",
                            INT(job))),
        error);
}

static int64_t policy_of(Db *db, RunKey key)
{
    return db_run(db, "SELECT policy FROM runs WHERE job = ? AND seed = ?", INT(key.job), INT(key.seed));
}

GBytes *runs_whole_policy(Snapshot *snapshot, RunKey key, GError **error)
{
    GBytes *policy = blob_read_all(snapshot->db, policy_of(snapshot->db, key));
    db_check(snapshot->db, error);
    return policy;
}

typedef struct {
    RunKey key;
    uint64_t points;
} Reopening;

static void reopen(Db *db, void *argument)
{
    const Reopening *run = argument;
    db_run(db, "DELETE FROM trace_chunks WHERE job = ? AND seed = ? AND first_point >= ?", INT(run->key.job),
           INT(run->key.seed), INT(run->points));
    db_run(db,
           run->points ? "UPDATE runs SET stop_reason = NULL WHERE job = ? AND seed = ?"
                       : "DELETE FROM runs WHERE job = ? AND seed = ?",
           INT(run->key.job), INT(run->key.seed));
}

void runs_reopen(Store *store, RunKey key, uint64_t points)
{
    writer_queue(store->writer, (Change){reopen, g_memdup2(&(Reopening){key, points}, sizeof(Reopening)),
                                         .release = g_free, key.job});
}

GBytes *runs_checkpoint(Snapshot *snapshot, RunKey key, uint64_t *points, GError **error)
{
    Db *db = snapshot->db;
    g_autoptr(json_t) run =
        db_row(db, db_query(db, "SELECT points, checkpoint FROM runs WHERE job = ? AND seed = ?", INT(key.job),
                            INT(key.seed)));
    *points = (uint64_t)json_integer_at(run, "points");
    GBytes *checkpoint = blob_read_all(db, json_integer_at(run, "checkpoint"));
    db_check(db, error);
    return checkpoint;
}

bool runs_read_policy(Snapshot *snapshot, RunKey key, size_t first, size_t count, double *numbers, GError **error)
{
    Db *db = snapshot->db;
    blob_read(db, policy_of(db, key), first * sizeof *numbers, count * sizeof *numbers, numbers);
    return db_check(db, error);
}

static size_t size_of(const TraceChunk *chunk) { return chunk->points * chunk->columns * sizeof(double); }

void chunk_write(Db *db, const TraceChunk *chunk, const uint64_t *digests)
{
    db_run(db, "INSERT INTO trace_chunks VALUES (?, ?, ?, ?, ?, ?, ?)", INT(chunk->key.job), INT(chunk->key.seed),
           INT(chunk->first_point), INT(chunk->points), INT(chunk->last_place), BYTES(chunk->data, size_of(chunk)),
           BYTES(digests, digests ? chunk->points * sizeof *digests : 0));
}

static void write_chunk(Db *db, void *argument)
{
    const TraceChunk *chunk = argument;
    if (record_exists(db, RECORD_JOB, chunk->key.job))
        chunk_write(db, chunk, NULL);
}

static void free_chunk(void *chunk)
{
    g_free((void *)((TraceChunk *)chunk)->data);
    g_free(chunk);
}

void traces_append(Store *store, const TraceChunk *chunk)
{
    writer_queue(store->writer, (Change){write_chunk, g_memdup2(chunk, sizeof *chunk), size_of(chunk),
                                         .release = free_chunk, chunk->key.job});
}

bool traces_visit(Snapshot *snapshot, TraceRange range, ChunkVisitor *visit, void *argument, GError **error)
{
    Db *db = snapshot->db;
    int64_t job = range.job;
    sqlite3_stmt *chunks = db_query(db,
                                    "SELECT seed, first_point, points, last_place, data FROM trace_chunks "
                                    "WHERE job = ? AND seed BETWEEN ? AND ? ORDER BY seed, first_point",
                                    INT(job), INT(range.first_seed), INT(range.last_seed));
    /* SQLite does not align a small blob. */
    g_autoptr(GByteArray) aligned = g_byte_array_new();
    while (db_next(db, chunks)) {
        const void *data = sqlite3_column_blob(chunks, 4);
        guint size = (guint)sqlite3_column_bytes(chunks, 4);
        if ((uintptr_t)data % sizeof(double))
            data = g_byte_array_append(g_byte_array_set_size(aligned, 0), data, size)->data;
        TraceChunk chunk = {{job, (uint64_t)sqlite3_column_int64(chunks, 0)},
                            (uint64_t)sqlite3_column_int64(chunks, 1),
                            (uint64_t)sqlite3_column_int64(chunks, 2),
                            (uint64_t)sqlite3_column_int64(chunks, 3),
                            .data = data};
        chunk.columns = range.columns;
        if (chunk.points && size_of(&chunk) == size)
            visit(argument, &chunk);
        else
            db_refuse(db, PROBLEM_INTERNAL, "database: a trace of job %" G_GINT64_FORMAT " is damaged", job);
    }
    return db_check(db, error);
}

bool traces_length(Snapshot *snapshot, TraceRange range, size_t *points, GError **error)
{
    *points =
        (size_t)db_run(snapshot->db, "SELECT sum(points) FROM trace_chunks WHERE job = ? AND seed BETWEEN ? AND ?",
                       INT(range.job), INT(range.first_seed), INT(range.last_seed));
    return db_check(snapshot->db, error);
}

bool traces_extent(Snapshot *snapshot, int64_t job, TraceExtent *extent, GError **error)
{
    Db *db = snapshot->db;
    g_autoptr(json_t) row = db_row(
        db,
        db_query(
            db,
            "SELECT sum(first_point = 0) AS runs, seed, max(last_place) AS place FROM trace_chunks WHERE job = ?",
            INT(job)));
    *extent = (TraceExtent){(uint64_t)json_integer_at(row, "runs"), (uint64_t)json_integer_at(row, "seed"),
                            (uint64_t)json_integer_at(row, "place")};
    return db_check(db, error);
}
