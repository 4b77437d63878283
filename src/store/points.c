#include "store/points.h"

#include <string.h>

#include "store/writes.h"

static bool read_run_end(Db *db, RunKey key, RunEnd *end)
{
    g_autoptr(json_t) row = db_row(
        db, db_query(db,
                     "SELECT state, runs.points, steps, interactions, epochs, seconds, stop_reason FROM jobs "
                     "LEFT JOIN runs ON job = id AND seed = ?2 WHERE id = ?1",
                     INT(key.job), INT(key.seed)));
    *end =
        (RunEnd){job_state_of(row), (uint64_t)json_integer_at(row, "points"),
                 .is_finished = g_strcmp0(json_text_at(row, "stop_reason"), stop_reason_names[STOP_FINISHED]) == 0};
    for (size_t column = 0; column <= DYNPG_SECONDS; column++)
        end->last[column] = json_number_at(row, column_names[column]);
    return row || refuse_absent(db, RECORD_JOB, key.job);
}

bool points_run_end(Snapshot *snapshot, RunKey key, RunEnd *end, GError **error)
{
    read_run_end(snapshot->db, key, end);
    return db_check(snapshot->db, error);
}

/* SQLite does not align a small blob. */
static bool visit_chunk(sqlite3_stmt *chunk, PointVisitor *visit, void *argument)
{
    const char *columns = sqlite3_column_blob(chunk, 0), *digests = sqlite3_column_blob(chunk, 1);
    size_t points = (size_t)sqlite3_column_bytes(chunk, 1) / sizeof(uint64_t);
    bool goes_on = (size_t)sqlite3_column_bytes(chunk, 0) >= points * DYNPG_SECONDS * sizeof(double);
    for (size_t i = 0; goes_on && i < points; i++) {
        double counts[DYNPG_SECONDS];
        uint64_t digest;
        for (size_t column = 0; column < DYNPG_SECONDS; column++)
            memcpy(&counts[column], columns + (column * points + i) * sizeof(double), sizeof(double));
        memcpy(&digest, digests + i * sizeof digest, sizeof digest);
        goes_on = visit(argument, counts, digest);
    }
    return goes_on;
}

bool points_visit(Snapshot *snapshot, RunKey key, double place, PointVisitor *visit, void *argument, GError **error)
{
    Db *db = snapshot->db;
    /* What is sent again is mostly recent, so its start is sought from the end. */
    sqlite3_stmt *chunks = db_query(
        db,
        "SELECT data, digests FROM trace_chunks WHERE job = ?1 AND seed = ?2 AND first_point > coalesce((SELECT "
        "first_point FROM trace_chunks WHERE job = ?1 AND seed = ?2 AND last_place < ?3 ORDER BY first_point DESC "
        "LIMIT 1), -1) ORDER BY first_point",
        INT(key.job), INT(key.seed), INT(place));
    while (db_next(db, chunks) && visit_chunk(chunks, visit, argument))
        continue;
    sqlite3_reset(chunks);
    return db_check(db, error);
}

/* Adds a run to its job's sums, or with a sign of −1 takes it out. To sum up all runs each time would take ever
 * longer. */
static void count_run(Db *db, RunKey key, int sign)
{
    db_run(db,
           "UPDATE jobs SET (finished_seeds, seeds_done, bytes, points) = (SELECT jobs.finished_seeds + ?3 * "
           "count(*) FILTER (WHERE " IS_FINAL "), jobs.seeds_done + ?3 * " SEEDS_DONE ", jobs.bytes + ?3 * "
           "total(runs.bytes), jobs.points + ?3 * total(runs.points) FROM runs WHERE job = ?1 AND seed = ?2) WHERE "
           "id = ?1",
           INT(key.job), INT(key.seed), INT(sign));
}

static size_t trace_bytes(const NewPoints *points)
{
    return points->count * (points->layout->width * sizeof(double) + sizeof *points->digests);
}

static void write_points(Db *db, const NewPoints *points, Blob policy)
{
    size_t width = points->layout->width;
    for (size_t first = 0; first < points->count; first += CHUNK_POINTS) {
        TraceChunk chunk = trace_chunk_of(points->key, points->layout, points->first_point + first,
                                          points->rows + first * width, MIN(points->count - first, CHUNK_POINTS));
        chunk_write(db, &chunk, points->digests + first);
        g_free((void *)chunk.data);
    }
    RunRecord run = {points->key, .points = points->first_point + points->count, .policy = points->policy};
    memcpy(run.point, points->rows + (points->count - 1) * width, sizeof run.point);
    run_write(db, &run, policy, (Blob){0});
}

typedef struct {
    const NewPoints *points;
    Blob policy;
    bool is_stale;
} Appending;

static void append(Db *db, void *argument)
{
    Appending *appending = argument;
    const NewPoints *points = appending->points;
    RunKey key = points->key;
    RunEnd end;
    if (!read_run_end(db, key, &end) ||
        (appending->is_stale =
             end.state > JOB_PAUSED || end.points != points->first_point || (end.is_finished && points->count)))
        return;
    count_run(db, key, -1);
    if (points->count)
        write_points(db, points, appending->policy);
    if (points->is_last)
        db_run(db, "UPDATE runs SET stop_reason = ? WHERE job = ? AND seed = ?",
               TEXT(stop_reason_names[STOP_FINISHED]), INT(key.job), INT(key.seed));
    count_run(db, key, 1);
    if (db_run(db,
               "UPDATE jobs SET state = 'running', error = NULL, heard = " UNIX_TIME
               ", bytes = bytes + ? WHERE id = ? RETURNING finished_seeds = seeds",
               INT(trace_bytes(points)), INT(key.job)))
        job_write_state(db, &(JobEnd){key.job, JOB_SUCCEEDED});
}

bool points_append(Store *store, const NewPoints *points, bool *is_stale, GError **error)
{
    Appending appending = {points, blob_new(store, points->count ? points->policy : NULL)};
    Change change = {append, &appending, .size = trace_bytes(points) + blob_published_size(appending.policy)};
    bool is_committed = blob_stage(store, appending.policy, error) && writer_commit(store->writer, change, error);
    *is_stale = appending.is_stale;
    if (!is_committed || *is_stale)
        blob_abandon(store, appending.policy);
    return is_committed;
}

#define TIMEOUT "(SELECT json_extract(spec, '$.timeout') FROM specs WHERE job = id)"
#define SILENT_JOBS \
    "SELECT id, printf('its client has been silent for %g s; it goes on if the client posts again', " TIMEOUT \
    ") AS reason " \
    "FROM jobs INDEXED BY jobs_by_state WHERE state = 'running' AND algorithm = '" EXTERNAL "' AND " TIMEOUT \
    " < min(?, " UNIX_TIME " - heard) LIMIT 100"

typedef struct {
    double most_seconds;
    GArray *ids;
} Silence;

static void pause_silent(Db *db, void *argument)
{
    const Silence *silence = argument;
    g_autoptr(json_t) jobs = db_rows(db, db_query(db, SILENT_JOBS, REAL(silence->most_seconds)));
    g_array_set_size(silence->ids, 0);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        JobEnd pause = {json_integer_at(json_array_get(jobs, i), "id"), JOB_PAUSED,
                        json_text_at(json_array_get(jobs, i), "reason")};
        job_write_state(db, &pause);
        g_array_append_val(silence->ids, pause.id);
    }
}

static bool find_silence(Store *store, double most_seconds, bool *is_found, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    *is_found = snapshot && db_run(snapshot->db, SILENT_JOBS, REAL(most_seconds));
    return snapshot && db_check(snapshot->db, error);
}

GArray *points_pause_silent(Store *store, double most_seconds, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t));
    bool is_found;
    return find_silence(store, most_seconds, &is_found, error) &&
                   (!is_found ||
                    writer_commit(store->writer, (Change){pause_silent, &(Silence){most_seconds, ids}}, error))
               ? g_steal_pointer(&ids)
               : NULL;
}
