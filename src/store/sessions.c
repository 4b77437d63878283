#include "store/sessions.h"

#include "store/internal.h"

static void delete_session(Db *db, void *digest)
{
    db_run(db, "DELETE FROM sessions WHERE digest = ?", TEXT(digest));
}

static void insert(Db *db, void *argument)
{
    const NewSession *session = argument;
    db_run(db, "DELETE FROM sessions WHERE digest = ? OR expires <= unixepoch()", TEXT(session->replaced));
    db_run(db, "INSERT INTO sessions (digest, token_digest, expires) VALUES (?, ?, unixepoch() + ?)",
           TEXT(session->digest), TEXT(session->token_digest), INT(SESSION_SECONDS));
    db_run(db,
           "DELETE FROM sessions WHERE id IN "
           "(SELECT id FROM sessions WHERE token_digest = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
           TEXT(session->token_digest), INT(MOST_SESSIONS_PER_TOKEN));
}

bool sessions_insert(Store *store, NewSession session, GError **error)
{
    return writer_commit(store->writer, (Change){insert, &session, .is_essential = true}, error);
}

json_t *sessions_find(Snapshot *snapshot, const char *digest, GError **error)
{
    Db *db = snapshot->db;
    const char *sql = "SELECT token_digest FROM sessions WHERE digest = ? AND expires > unixepoch()";
    return checked(db, db_row(db, db_query(db, sql, TEXT(digest))), error);
}

bool sessions_delete(Store *store, const char *digest, GError **error)
{
    return store_commit_deletion(store, (Change){delete_session, (char *)digest}, error);
}

char *sessions_installation(Store *store, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    if (!snapshot)
        return NULL;
    Db *db = snapshot->db;
    g_autoptr(json_t) row = db_row(db, db_query(db, "SELECT id FROM installation"));
    if (!row)
        db_refuse(db, PROBLEM_INTERNAL, "dynpg.db is damaged: its table \"installation\" is empty");
    return db_check(db, error) ? g_strdup(json_text_at(row, "id")) : NULL;
}
