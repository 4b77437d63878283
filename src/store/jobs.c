#include "store/jobs.h"

#include <string.h>

#include "store/users.h"
#include "store/writes.h"
#include "support/number.h"

#define SELECT_JOB(more) \
    "SELECT id, state, " RECORD_COLUMNS ", experiment, priority, gap, without_value, optimal_value, uniform_gap, " \
    "resolution, error, warnings AS 'warnings:json', " \
    "numerics, generation, seeds, finished_seeds, seeds_done, points, started, ended" more \
    " FROM jobs JOIN specs ON job = id WHERE id = ?"
#define GIVEN_FIELDS \
    "iif(posted IS NULL, NULL, (SELECT json_group_array(key) FROM json_each(posted))) AS 'given:json'"
#define HAS_NOT_ENDED "ended IS NULL"
static void write_spec(Db *db, const NewJob *job)
{
    db_run(db,
           "INSERT INTO specs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT DO UPDATE SET "
           "(seconds, "
           "run_bytes, study_bytes, disk_bytes, spec, posted, warnings, abridged) = (?2, ?3, ?4, ?5, ?7, ?9, ?10, "
           "?11)",
           INT(job->id), REAL(job->cost.seconds), REAL(job->cost.run_bytes), REAL(job->cost.study_bytes),
           REAL(job->cost.disk_bytes), ID(job->original), TEXT(job->spec), TEXT(job->layout), TEXT(job->posted),
           TEXT(job->warnings), TEXT(job->abridged), TEXT(job->tuning));
}

static void insert_job(Db *db, const Submission *submission, int64_t experiment, NewJob *job)
{
    if (!record_exists(db, RECORD_MDP, job->mdp))
        db_refuse(db, PROBLEM_INVALID, "mdp: MDP %" G_GINT64_FORMAT " has just been deleted", job->mdp);
    db_run(db,
           "INSERT INTO jobs (owner, mdp, experiment, algorithm, priority, seeds, error, state, ended) "
           "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?7 IS NULL, 'queued', 'failed'), iif(?7 IS NULL, NULL, " NOW
           "))",
           TEXT(submission->origin.owner), INT(job->mdp), ID(experiment), TEXT(job->algorithm), INT(job->priority),
           INT(job->seeds), TEXT(submission->error));
    job->id = sqlite3_last_insert_rowid(db->connection);
    write_spec(db, job);
    if (job->is_external)
        db_run(db,
               "UPDATE jobs SET points = 0, heard = " UNIX_TIME ", started = iif(" HAS_NOT_ENDED
               ", created, NULL), "
               "state = iif(" HAS_NOT_ENDED ", 'running', state) WHERE id = ?",
               INT(job->id));
    if (job->details.name || job->details.notes || job->details.tags || job->is_external)
        details_write(db, RECORD_JOB, job->id, &job->details);
}

typedef struct {
    Submission *submission;
    int64_t made;
} Insertion;

static void insert(Db *db, void *argument)
{
    Insertion *insertion = argument;
    Submission *submission = insertion->submission;
    int64_t experiment = submission->experiment;
    if ((submission->was_repeated = (insertion->made = origin_recall(db, &submission->origin))))
        return;
    users_refuse_removed(db, submission->origin.owner);
    if (submission->new_experiment) {
        db_run(db, "INSERT INTO experiments (owner, reproduces, confirms, confirmed_by) VALUES (?, ?, ?, ?)",
               TEXT(submission->origin.owner), ID(submission->reproduces), ID(submission->confirms),
               TEXT(submission->confirmed_by));
        details_write(db, RECORD_EXPERIMENT, experiment = sqlite3_last_insert_rowid(db->connection),
                      submission->new_experiment);
    } else if (experiment && !record_exists(db, RECORD_EXPERIMENT, experiment)) {
        refuse_absent(db, RECORD_EXPERIMENT, experiment);
    }
    for (size_t i = 0; i < submission->count; i++)
        insert_job(db, submission, experiment, &submission->jobs[i]);
    insertion->made = experiment ? experiment : submission->jobs[0].id;
    origin_remember(db, &submission->origin, insertion->made);
    if (submission->origin.key && submission->count)
        db_run(db, "UPDATE requests SET first_job = ?, jobs = ? WHERE owner = ? AND key = ?",
               INT(submission->jobs[0].id), INT(submission->count), TEXT(submission->origin.owner),
               TEXT(submission->origin.key));
}

bool jobs_recall_added(Snapshot *snapshot, const Origin *origin, IdRange *added, GError **error)
{
    Db *db = snapshot->db;
    g_autoptr(json_t) row =
        db_row(db, db_query(db, "SELECT first_job, jobs FROM requests WHERE owner = ? AND key = ?",
                            TEXT(origin->owner), TEXT(origin->key)));
    *added = (IdRange){json_integer_at(row, "first_job"), json_integer_at(row, "jobs")};
    return db_check(db, error);
}

int64_t jobs_insert(Store *store, Submission *submission, GError **error)
{
    Insertion insertion = {submission};
    return writer_commit(store->writer, (Change){insert, &insertion, .size = 1024 * submission->count}, error)
               ? insertion.made
               : 0;
}

json_t *jobs_get(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    return found(db, db_row(db, db_query(db, SELECT_JOB(", spec, " GIVEN_FIELDS), INT(id))), RECORD_JOB, id, error);
}

json_t *jobs_get_abridged(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    const char *sql = SELECT_JOB(", coalesce(abridged, spec) AS spec, " GIVEN_FIELDS);
    return found(db, db_row(db, db_query(db, sql, INT(id))), RECORD_JOB, id, error);
}

json_t *jobs_get_without_spec(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    return found(db, db_row(db, db_query(db, SELECT_JOB(""), INT(id))), RECORD_JOB, id, error);
}

bool jobs_was_deleted(Snapshot *snapshot, int64_t id)
{
    return !record_exists(snapshot->db, RECORD_JOB, id) &&
           db_run(snapshot->db, "SELECT seq >= ? FROM sqlite_sequence WHERE name = 'jobs'", INT(id));
}

json_t *jobs_description(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    const char *sql =
        "SELECT layout AS 'layout:json', posted AS 'posted:json', tuning AS 'tuning:json' FROM specs WHERE job = ?";
    return found(db, db_row(db, db_query(db, sql, INT(id))), RECORD_JOB, id, error);
}

bool jobs_seeds_done(Snapshot *snapshot, int64_t id, double *seeds_done, GError **error)
{
    Db *db = snapshot->db;
    const char *sql = "SELECT (SELECT " SEEDS_DONE " FROM runs WHERE job = ?1) AS done FROM jobs WHERE id = ?1";
    g_autoptr(json_t) row = db_row(db, db_query(db, sql, INT(id)));
    *seeds_done = json_number_at(row, "done");
    return db_check(db, error);
}

bool jobs_visit_unfinished(Snapshot *snapshot, int64_t id, QueueEntryVisitor *visit, void *argument, GError **error)
{
#define SELECT_ENTRIES \
    "SELECT id, owner, priority, seeds, seconds, run_bytes, study_bytes, disk_bytes, " \
    "bytes, (SELECT total(length(data)) FROM trace_chunks WHERE job = id), " \
    "(SELECT count(*) FROM runs WHERE job = id AND " IS_FINAL "), " \
    "json_extract(spec, '$.executor'), seeds_done " \
    "FROM jobs JOIN specs ON job = id WHERE state IN ('queued', 'running') AND NOT " IS_EXTERNAL
    Db *db = snapshot->db;
    sqlite3_stmt *rows =
        id ? db_query(db, SELECT_ENTRIES " AND id = ?", INT(id)) : db_query(db, SELECT_ENTRIES " ORDER BY +id");
    while (db_next(db, rows)) {
        JobCost cost = {sqlite3_column_double(rows, 4), sqlite3_column_double(rows, 5),
                        sqlite3_column_double(rows, 6), sqlite3_column_double(rows, 7)};
        visit(argument,
              &(QueueEntry){sqlite3_column_int64(rows, 0), (const char *)sqlite3_column_text(rows, 1),
                            sqlite3_column_int(rows, 2), (uint64_t)sqlite3_column_int64(rows, 3), cost,
                            MAX(sqlite3_column_double(rows, 8), sqlite3_column_double(rows, 9)),
                            (uint64_t)sqlite3_column_int64(rows, 10), (const char *)sqlite3_column_text(rows, 11),
                            sqlite3_column_double(rows, 12)});
    }
    return db_check(db, error);
}

/* avg would leave out the runs without a value. */
static void tally_runs(Db *db, int64_t id)
{
    db_run(db,
           "UPDATE jobs SET (gap, without_value, finished_seeds, seeds_done, bytes) = (SELECT iif(count(gap) = "
           "count(*), avg(gap), NULL), count(*) - count(gap), count(*) FILTER (WHERE " IS_FINAL "), " SEEDS_DONE
           ", total(runs.bytes) + (SELECT total(length(data)) + total(length(digests)) FROM trace_chunks WHERE job "
           "= ?1) + "
           "(SELECT length(spec) FROM specs WHERE job = ?1) FROM runs WHERE job = ?1) WHERE id = ?1",
           INT(id));
    db_run(db,
           "UPDATE jobs SET points = (SELECT coalesce(sum(points), 0) FROM trace_chunks WHERE job = ?1) WHERE id = "
           "?1 AND " IS_EXTERNAL,
           INT(id));
}

/* Runs that will not go on end at their checkpoints, and so must their traces. Only what led to a failure stays
 * beyond that. */
static void close_traces(Db *db, int64_t id)
{
#define LEFT_AT_CHECKPOINT "runs.job = ?1 AND stop_reason = 'cancelled' AND closing_point IS NOT NULL"
    db_run(
        db,
        "DELETE FROM trace_chunks WHERE rowid IN (SELECT chunks.rowid FROM runs JOIN trace_chunks AS chunks USING "
        "(job, seed) WHERE " LEFT_AT_CHECKPOINT " AND first_point >= runs.points) AND (SELECT state = 'cancelled' "
        "FROM jobs WHERE id = ?1)",
        INT(id));
    db_run(db,
           "INSERT OR IGNORE INTO trace_chunks SELECT job, seed, points, 1, iif((SELECT json_extract(layout, "
           "'$.axis') "
           "FROM specs WHERE job = ?1) = 'steps', steps, interactions), closing_point, NULL FROM runs "
           "WHERE " LEFT_AT_CHECKPOINT " AND length(closing_point)",
           INT(id));
}

void job_write_state(Db *db, const JobEnd *job)
{
    bool ends = job->state > JOB_PAUSED;
    db_run(db,
           "UPDATE jobs SET state = ?2, error = ?3, ended = iif(?4, " NOW ", NULL), numerics = iif(" IS_EXTERNAL
           ", NULL, coalesce(?5, numerics)) WHERE id = ?1 AND (?5 OR " HAS_NOT_ENDED ")",
           INT(job->id), TEXT(job_state_names[job->state]), TEXT(job->error), INT(ends),
           ID(job->imported_numerics));
    if (job->state != JOB_SUCCEEDED)
        db_run(db,
               "UPDATE runs SET stop_reason = 'cancelled' WHERE job = ?1 AND stop_reason IS NULL AND (SELECT ended "
               "IS NOT NULL FROM jobs WHERE id = ?1)",
               INT(job->id));
    if (job->state > JOB_SUCCEEDED && !job->has_open_runs)
        close_traces(db, job->id);
    tally_runs(db, job->id);
}

static void write_state(Db *db, void *job) { job_write_state(db, job); }

bool jobs_set_state(Store *store, JobEnd change, GError **error)
{
    bool stops = change.state >= JOB_PAUSED;
    return writer_commit(store->writer, (Change){write_state, &change, .is_essential = stops}, error);
}

typedef struct {
    const NewJob *job;
    JobState state;
    bool has_new_stop;
} Extension;

static void extend(Db *db, void *argument)
{
    const Extension *extension = argument;
    const NewJob *job = extension->job;
    if (!record_exists(db, RECORD_JOB, job->id))
        refuse_absent(db, RECORD_JOB, job->id);
    db_run(db, "UPDATE jobs SET state = ?2, seeds = ?3, generation = generation + ?4, ended = NULL WHERE id = ?1",
           INT(job->id), TEXT(job_state_names[extension->state]), INT(job->seeds), INT(extension->has_new_stop));
    write_spec(db, job);
    tally_runs(db, job->id);
}

bool jobs_extend(Store *store, const NewJob *job, JobState state, bool has_new_stop, GError **error)
{
    return writer_commit(store->writer, (Change){extend, &(Extension){job, state, has_new_stop}}, error);
}

typedef struct {
    const int64_t *ids;
    size_t count;
} Deletion;

static void delete_jobs(Db *db, void *argument)
{
    const Deletion *deletion = argument;
    for (size_t i = 0; i < deletion->count; i++)
        if (!db_run(db, "DELETE FROM jobs WHERE id = ? RETURNING id", INT(deletion->ids[i])))
            refuse_absent(db, RECORD_JOB, deletion->ids[i]);
}

bool jobs_delete(Store *store, const int64_t *ids, size_t count, GError **error)
{
    return store_commit_deletion(store, (Change){delete_jobs, &(Deletion){ids, count}}, error);
}

typedef struct {
    int64_t id;
    unsigned numerics;
    char layout[];
} Start;

static void start(Db *db, void *argument)
{
    const Start *job = argument;
    if (db_run(db, "SELECT numerics != ? FROM jobs WHERE id = ?", INT(job->numerics), INT(job->id))) {
        db_run(db, "DELETE FROM runs WHERE job = ?", INT(job->id));
        db_run(db, "DELETE FROM trace_chunks WHERE job = ?", INT(job->id));
        db_run(db, "UPDATE specs SET layout = ? WHERE job = ?", TEXT(job->layout), INT(job->id));
    }
    db_run(db,
           "UPDATE jobs SET state = iif(state = 'queued', 'running', state), numerics = ?, started = "
           "coalesce(started, " NOW ") WHERE id = ?",
           INT(job->numerics), INT(job->id));
}

void jobs_record_start(Store *store, int64_t id, unsigned numerics, const char *layout)
{
    size_t size = strlen(layout) + 1;
    Start *job = g_malloc(sizeof *job + size);
    *job = (Start){id, numerics};
    memcpy(job->layout, layout, size);
    writer_queue(store->writer, (Change){start, job, .release = g_free, id});
}

typedef struct {
    int64_t id;
    DynpgGapScale scale;
    char *warnings;
} Scaling;

static void free_scaling(void *scaling)
{
    g_free(((Scaling *)scaling)->warnings);
    g_free(scaling);
}

static void write_scale(Db *db, void *argument)
{
    const Scaling *job = argument;
    db_run(db, "UPDATE jobs SET optimal_value = ?, uniform_gap = ?, resolution = ? WHERE id = ?",
           REAL(job->scale.optimal_value), REAL(job->scale.uniform_gap), REAL(job->scale.resolution), INT(job->id));
    /* ε goes in as text, since SQLite would print only 15 digits. */
#define WITH_EPSILON(column) \
    column " = iif(json_type(" column ", '$.epsilon') = 'null', json_set(" column \
           ", '$.epsilon', json(?2)), " column ")"
    db_run(db,
           "UPDATE specs SET warnings = ?1, " WITH_EPSILON("spec") ", " WITH_EPSILON("abridged") " WHERE job = ?3",
           TEXT(job->warnings), TEXT(number_text(dynpg_default_epsilon(&job->scale)).text), INT(job->id));
}

void jobs_record_scale(Store *store, int64_t id, const DynpgGapScale *scale, char *warnings)
{
    Scaling *job = g_new(Scaling, 1);
    *job = (Scaling){id, *scale, warnings};
    writer_queue(store->writer, (Change){write_scale, job, .release = free_scaling, id});
}

static void finish_end(void *argument)
{
    JobEnd *end = argument;
    if (end->done)
        end->done(end->argument);
    g_free((char *)end->error);
    g_free(end);
}

void jobs_record_end(Store *store, const JobEnd *end)
{
    JobEnd *copy = g_memdup2(end, sizeof *end);
    copy->error = end->error ? g_utf8_make_valid(end->error, -1) : NULL;
    writer_queue(store->writer, (Change){write_state, copy, .is_awaited = true, .release = finish_end, end->id});
}

bool jobs_flush(Store *store, GError **error) { return writer_flush(store->writer, error); }
