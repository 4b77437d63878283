#include "store/experiments.h"

#include "store/internal.h"

#define SELECT_EXPERIMENTS "SELECT id, " RECORD_COLUMNS ", reproduces FROM experiments"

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
                                        "SELECT id, state, seeds, finished_seeds, ended, original FROM jobs JOIN "
                                        "specs ON job = id WHERE experiment = ? ORDER BY id",
                                        INT(id))),
                   error);
}

static void delete_experiment(Db *db, void *id)
{
    if (!db_run(db, "DELETE FROM experiments WHERE id = ? RETURNING id", INT(*(const int64_t *)id)))
        refuse_absent(db, RECORD_EXPERIMENT, *(const int64_t *)id);
}

bool experiments_delete(Store *store, int64_t id, GError **error)
{
    return store_commit_deletion(store, (Change){delete_experiment, &id}, error);
}
