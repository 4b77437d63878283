#include "store/experiments.h"

#include "store/internal.h"
#include "store/users.h"

#define SELECT_EXPERIMENTS \
    "SELECT id, " RECORD_COLUMNS ", reproduces, confirms, confirmed_by, view AS 'view:json' FROM experiments"

json_t *experiments_get(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    return found(db, db_row(db, db_query(db, SELECT_EXPERIMENTS " WHERE id = ?", INT(id))), RECORD_EXPERIMENT, id,
                 error);
}

json_t *experiments_list(Snapshot *snapshot, const Filter *filter, Page page, GError **error)
{
    return records_list(snapshot->db, RECORD_EXPERIMENT, SELECT_EXPERIMENTS, filter, page, error);
}

json_t *experiments_jobs(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    if (!record_exists(db, RECORD_EXPERIMENT, id))
        refuse_absent(db, RECORD_EXPERIMENT, id);
    return checked(db,
                   db_rows(db, db_query(db,
                                        "SELECT id, owner, name, ended, original, points FROM jobs JOIN "
                                        "specs ON job = id WHERE experiment = ? ORDER BY id",
                                        INT(id))),
                   error);
}

bool experiments_bytes(Snapshot *snapshot, int64_t id, double *bytes, GError **error)
{
    *bytes =
        (double)db_run(snapshot->db,
                       "SELECT (SELECT total(bytes) FROM jobs WHERE experiment = ?1) + 2 * total(bytes) FROM mdps "
                       "WHERE id IN (SELECT mdp FROM jobs WHERE experiment = ?1)",
                       INT(id));
    return db_check(snapshot->db, error);
}

bool experiments_next_seed(Snapshot *snapshot, int64_t id, int64_t *seed, GError **error)
{
    *seed =
        db_run(snapshot->db,
               "SELECT max(seeds + coalesce(json_extract(coalesce(abridged, spec), '$.first_seed'), 0)) FROM jobs "
               "JOIN specs ON job = id WHERE experiment = ?",
               INT(id));
    return db_check(snapshot->db, error);
}

bool experiments_tally(Snapshot *snapshot, int64_t id, Tally *tally, GError **error)
{
#define IN_STATE " FROM jobs INDEXED BY jobs_to_tally WHERE experiment = ? AND state = ?"
    Db *db = snapshot->db;
    *tally = (Tally){0};
    for (JobState state = 0; state < JOB_STATES; state++) {
        const char *name = job_state_names[state];
        tally->counts[state] = db_run(db, "SELECT count(*)" IN_STATE, INT(id), TEXT(name));
        g_autoptr(json_t) last =
            state > JOB_PAUSED && tally->counts[state]
                ? db_row(db, db_query(db, "SELECT max(ended) AS ended" IN_STATE, INT(id), TEXT(name)))
                : NULL;
        if (g_strcmp0(json_text_at(last, "ended"), tally->last_end) > 0)
            g_strlcpy(tally->last_end, json_text_at(last, "ended"), sizeof tally->last_end);
    }
    const char *sql =
        "SELECT id, state, seeds, finished_seeds, seeds_done, points FROM jobs INDEXED BY jobs_under_way WHERE "
        "experiment = ? AND started IS NOT NULL AND ended IS NULL";
    return (tally->under_way = checked(db, db_rows(db, db_query(db, sql, INT(id))), error));
}

static void move_jobs(Db *db, void *argument)
{
    Move *move = argument;
    int64_t made = move->new_experiment ? origin_recall(db, &move->origin) : 0;
    if (made) {
        move->experiment = made;
        return;
    }
    if (move->new_experiment) {
        users_refuse_removed(db, move->origin.owner);
        move->experiment =
            db_run(db, "INSERT INTO experiments (owner) VALUES (?) RETURNING id", TEXT(move->origin.owner));
        details_write(db, RECORD_EXPERIMENT, move->experiment, move->new_experiment);
        origin_remember(db, &move->origin, move->experiment);
    } else if (move->experiment && !record_exists(db, RECORD_EXPERIMENT, move->experiment)) {
        refuse_absent(db, RECORD_EXPERIMENT, move->experiment);
    }
    for (size_t i = 0; i < move->count; i++)
        db_run(db, "UPDATE jobs SET experiment = ? WHERE id = ?", ID(move->experiment), INT(move->jobs[i]));
}

bool experiments_move_jobs(Store *store, Move *move, GError **error)
{
    return writer_commit(store->writer, (Change){move_jobs, move, .size = 256 * move->count}, error);
}

typedef struct {
    int64_t id;
    const char *owner;
    int64_t most_jobs; /* of one transaction */
    bool is_done;
} Deletion;

static void delete_experiment(Db *db, void *argument)
{
    Deletion *deletion = argument;
    db_run(db,
           "DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE experiment = ?1 AND (?2 IS NULL OR owner = ?2) "
           "LIMIT ?3)",
           INT(deletion->id), TEXT(deletion->owner), INT(deletion->most_jobs));
    deletion->is_done = sqlite3_changes64(db->connection) < deletion->most_jobs;
    if (!deletion->is_done)
        return;
    db_run(db, "UPDATE jobs SET experiment = NULL WHERE experiment = ? AND owner != ?", INT(deletion->id),
           TEXT(deletion->owner));
    if (!db_run(db, "DELETE FROM experiments WHERE id = ? RETURNING id", INT(deletion->id)))
        refuse_absent(db, RECORD_EXPERIMENT, deletion->id);
}

/* All at once, unless the log of that does not fit on the disk. Then its jobs go in ever smaller parts. */
bool experiments_delete(Store *store, int64_t id, const char *owner, GError **error)
{
    enum { FIRST_PART = 512 };
    for (Deletion deletion = {id, owner, INT64_MAX};;) {
        g_autoptr(GError) failure = NULL;
        if (store_commit_deletion(store, (Change){delete_experiment, &deletion}, &failure)) {
            if (deletion.is_done)
                return true;
        } else if (failure->code == PROBLEM_DISK_FULL && deletion.most_jobs > 1) {
            deletion.most_jobs = MIN(deletion.most_jobs / 8, FIRST_PART);
        } else {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
}
