#include "store/mdps.h"

#include "store/blobs.h"

#define SELECT_MDPS "SELECT id, " RECORD_COLUMNS ", gamma, facts AS ':json' FROM mdps"

typedef struct {
    const NewMdp *mdp;
    Blob transitions, start;
    bool was_known, was_repeated;
    int64_t id;
} Insertion;

static bool is_known(Db *db, const char *digest)
{
    return db_run(db, "SELECT blob FROM models WHERE digest = ?", TEXT(digest));
}

static void insert(Db *db, void *argument)
{
    Insertion *insertion = argument;
    const NewMdp *mdp = insertion->mdp;
    if ((insertion->was_repeated = (insertion->id = origin_recall(db, &mdp->origin))))
        return;
    insertion->was_known = is_known(db, mdp->digest);
    /* Its twin was deleted since it was looked up. */
    if (!insertion->was_known && !insertion->transitions.id)
        db_refuse(db, PROBLEM_UNAVAILABLE, "an equal MDP was deleted at this moment; send it again");
    if (!insertion->was_known) {
        blob_publish(db, insertion->transitions);
        db_run(db, "INSERT INTO models VALUES (?, ?)", TEXT(mdp->digest), ID(insertion->transitions.id));
    }
    blob_publish(db, insertion->start);
    db_run(db, "INSERT INTO mdps (owner, gamma, digest, start, facts) VALUES (?, ?, ?, ?, ?)",
           TEXT(mdp->origin.owner), REAL(mdp->gamma), TEXT(mdp->digest), INT(insertion->start.id),
           TEXT(mdp->facts));
    insertion->id = sqlite3_last_insert_rowid(db->connection);
    db_run(db, "UPDATE mdps SET bytes = ? WHERE id = ?",
           INT(g_bytes_get_size(mdp->transitions) + g_bytes_get_size(mdp->start)), INT(insertion->id));
    details_write(db, RECORD_MDP, insertion->id, &mdp->details);
    origin_remember(db, &mdp->origin, insertion->id);
}

int64_t mdps_insert(Store *store, const NewMdp *mdp, GError **error)
{
    Snapshot *snapshot = snapshot_take(store, error);
    if (!snapshot)
        return 0;
    Insertion insertion = {.mdp = mdp, .start = blob_new(store, mdp->start)};
    insertion.transitions = blob_new(store, is_known(snapshot->db, mdp->digest) ? NULL : mdp->transitions);
    snapshot_release(snapshot);

    size_t size = blob_published_size(insertion.transitions) + blob_published_size(insertion.start);
    bool is_stored = blob_stage(store, insertion.transitions, error) && blob_stage(store, insertion.start, error) &&
                     writer_commit(store->writer, (Change){insert, &insertion, .size = size}, error);
    if (!is_stored || insertion.was_known || insertion.was_repeated)
        blob_abandon(store, insertion.transitions);
    if (!is_stored || insertion.was_repeated)
        blob_abandon(store, insertion.start);
    return is_stored ? insertion.id : 0;
}

json_t *mdps_get(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    return found(db, db_row(db, db_query(db, SELECT_MDPS " WHERE id = ?", INT(id))), RECORD_MDP, id, error);
}

json_t *mdps_list(Snapshot *snapshot, const Filter *filter, Page page, GError **error)
{
    return records_list(snapshot->db, RECORD_MDP, SELECT_MDPS, filter, page, error);
}

bool mdps_find_equal(Snapshot *snapshot, const char *owner, const char *digest, const char *hash, double gamma,
                     int64_t *id, GError **error)
{
    *id = db_run(snapshot->db,
                 "SELECT min(id) FROM mdps WHERE digest = ? AND owner = ? AND gamma = ? AND json_extract(facts, "
                 "'$.hash') = ?",
                 TEXT(digest), TEXT(owner), REAL(gamma), TEXT(hash));
    return db_check(snapshot->db, error);
}

bool mdps_load(Snapshot *snapshot, int64_t id, GBytes **transitions, GBytes **start, GError **error)
{
    Db *db = snapshot->db;
    g_autoptr(json_t) row = found(
        db,
        db_row(db, db_query(db, "SELECT blob, start FROM mdps JOIN models USING (digest) WHERE id = ?", INT(id))),
        RECORD_MDP, id, error);
    if (!row)
        return false;
    *transitions = blob_read_all(db, json_integer_at(row, "blob"));
    *start = blob_read_all(db, json_integer_at(row, "start"));
    return db_check(db, error);
}

static bool exists(Db *db, int64_t id)
{
    return record_exists(db, RECORD_MDP, id) || refuse_absent(db, RECORD_MDP, id);
}

bool mdps_exists(Snapshot *snapshot, int64_t id, GError **error)
{
    return exists(snapshot->db, id) || db_check(snapshot->db, error);
}

json_t *mdps_users(Snapshot *snapshot, int64_t id, const char *user, GError **error)
{
    Db *db = snapshot->db;
    json_t *users = db_row(
        db,
        db_query(db,
                 "SELECT count(*) AS total, count(*) FILTER (WHERE owner != ?2) AS others FROM jobs WHERE mdp = ?1",
                 INT(id), TEXT(user)));
    json_object_set_new(
        users, "jobs",
        db_rows(db, db_query(db,
                             "SELECT id, name, owner, experiment, iif(owner = ?2, 'true', 'false') AS 'yours:json' "
                             "FROM jobs WHERE mdp = ?1 ORDER BY owner = ?2, id LIMIT 100",
                             INT(id), TEXT(user))));
    return checked(db, users, error);
}

static void delete_mdp(Db *db, void *argument)
{
    int64_t id = *(const int64_t *)argument;
    int64_t users = exists(db, id) ? db_run(db, "SELECT count(*) FROM jobs WHERE mdp = ?", INT(id)) : 0;
    if (users) {
        g_autoptr(json_t) row = db_row(db, db_query(db,
                                                    "SELECT group_concat(id, ', ') AS ids FROM (SELECT id FROM "
                                                    "jobs WHERE mdp = ? ORDER BY id LIMIT 100)",
                                                    INT(id)));
        db_refuse(db, PROBLEM_CONFLICT, "MDP %" G_GINT64_FORMAT " is used by the jobs %s%s; delete them first", id,
                  json_text_at(row, "ids"), users > 100 ? " and more" : "");
    }
    db_run(db, "DELETE FROM mdps WHERE id = ?", INT(id));
}

bool mdps_delete(Store *store, int64_t id, GError **error)
{
    return store_commit_deletion(store, (Change){delete_mdp, &id}, error);
}
