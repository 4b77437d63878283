#include "store/jobs.h"

#include "store/internal.h"

#define SELECT_JOBS \
    "SELECT id, state, spec AS 'spec:json', error, numerics, seeds, finished_seeds, created, started, ended FROM " \
    "jobs"
#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"

typedef struct {
    int64_t id, mdp;
    const char *spec;
    uint64_t seeds;
} Insertion;

static void insert(Db *db, void *argument)
{
    Insertion *job = argument;
    if (!db_run(db, "SELECT id FROM mdps WHERE id = ?", INT(job->mdp)) && !db->error)
        (void)invalid(&db->error, "mdp: MDP %" G_GINT64_FORMAT " has just been deleted", job->mdp);
    db_run(db, "INSERT INTO jobs (mdp, spec, seeds) VALUES (?, ?, ?)", INT(job->mdp), TEXT(job->spec),
           INT(job->seeds));
    job->id = sqlite3_last_insert_rowid(db->connection);
}

int64_t jobs_insert(Store *store, int64_t mdp, const char *spec, uint64_t seeds, GError **error)
{
    Insertion job = {0, mdp, spec, seeds};
    return writer_commit(store->writer, (Change){insert, &job, .size = strlen(spec)}, error) ? job.id : 0;
}

json_t *jobs_get(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    return found(db, db_row(db, db_query(db, SELECT_JOBS " WHERE id = ?", INT(id))), "job", id, error);
}

json_t *jobs_list(Snapshot *snapshot, Page page, GError **error)
{
    Db *db = snapshot->db;
    json_t *rows = db_rows(
        db, db_query(db, SELECT_JOBS " ORDER BY id DESC LIMIT ? OFFSET ?", INT(page.limit), INT(page.offset)));
    return page_of(db, "jobs", rows, db_run(db, "SELECT count(*) FROM jobs"), page, error);
}

json_t *jobs_unfinished(Snapshot *snapshot, GError **error)
{
    Db *db = snapshot->db;
    return checked(
        db, db_rows(db, db_query(db, "SELECT id FROM jobs WHERE state IN ('queued', 'running') ORDER BY id")),
        error);
}

static void drop_points_after_checkpoints(Db *db, int64_t job)
{
    db_run(db,
           "DELETE FROM trace_chunks AS chunk WHERE job = ?1 AND first_point >= "
           "coalesce((SELECT points FROM runs WHERE job = ?1 AND seed = chunk.seed), 0)",
           INT(job));
}

typedef struct {
    int64_t id;
    int numerics;
} Start;

static void start(Db *db, void *argument)
{
    const Start *job = argument;
    if (db_run(db, "SELECT numerics != ? FROM jobs WHERE id = ?", INT(job->numerics), INT(job->id)))
        db_run(db, "DELETE FROM runs WHERE job = ?", INT(job->id));
    drop_points_after_checkpoints(db, job->id);
    db_run(db, "UPDATE jobs SET state = 'running', numerics = ?, started = coalesce(started, " NOW ") WHERE id = ?",
           INT(job->numerics), INT(job->id));
}

void jobs_record_start(Store *store, int64_t id, int numerics)
{
    writer_queue(store->writer,
                 (Change){start, g_memdup2(&(Start){id, numerics}, sizeof(Start)), .release = g_free});
}

typedef struct {
    int64_t id;
    const char *state;
    char *error;
    GDestroyNotify done;
    void *argument;
} End;

static void end(Db *db, void *argument)
{
    const End *job = argument;
    bool has_succeeded = strcmp(job->state, "succeeded") == 0;
    if (!has_succeeded) {
        drop_points_after_checkpoints(db, job->id);
        db_run(db, "UPDATE runs SET stop_reason = 'cancelled' WHERE job = ? AND stop_reason IS NULL", INT(job->id));
    }
    db_run(
        db,
        "UPDATE jobs SET state = ?2, error = ?3, ended = " NOW ", finished_seeds = "
        "iif(?4, seeds, (SELECT count(*) FROM runs WHERE job = ?1 AND stop_reason != 'cancelled')) WHERE id = ?1",
        INT(job->id), TEXT(job->state), TEXT(job->error), INT(has_succeeded));
}

static void finish_end(void *argument)
{
    End *job = argument;
    job->done(job->argument);
    g_free(job->error);
    g_free(job);
}

void jobs_record_end(Store *store, int64_t id, const char *state, const char *error, GDestroyNotify done,
                     void *argument)
{
    End *job = g_new(End, 1);
    *job = (End){id, state, error ? g_utf8_make_valid(error, -1) : NULL, done, argument};
    writer_queue(store->writer, (Change){end, job, .is_awaited = true, .release = finish_end});
}
