#include "store/tokens.h"

#include "store/internal.h"

#define COLUMNS "id, kind, user, role, experiment, created, expires"
#define SELECT_TOKENS "SELECT " COLUMNS " FROM tokens"
#define IS_VALID "(expires IS NULL OR expires > " NOW ")"

typedef struct {
    const Origin *origin;
    const NewToken *token;
    json_t *row;
} Insertion;

static void insert(Db *db, void *argument)
{
    Insertion *insertion = argument;
    const NewToken *token = insertion->token;
    int64_t earlier = origin_recall(db, insertion->origin);
    if (earlier)
        db_refuse(db, PROBLEM_CONFLICT,
                  "this request has made token %" G_GINT64_FORMAT
                  " already, whose secret is shown only once; revoke it and ask again",
                  earlier);
    if (token->invitation && !db_run(db, "DELETE FROM tokens WHERE id = ? RETURNING id", INT(token->invitation)))
        db_refuse(db, PROBLEM_UNAUTHORISED, "the invitation has been used");
    if (db_run(db, "SELECT id FROM tokens WHERE digest = ?", TEXT(token->digest)))
        db_refuse(db, PROBLEM_CONFLICT, "token: it is in use; choose a new one at random");
    if (token->experiment && !record_exists(db, RECORD_EXPERIMENT, token->experiment))
        refuse_absent(db, RECORD_EXPERIMENT, token->experiment);
    json_decref(insertion->row);
    insertion->row =
        db_row(db, db_query(db,
                            "INSERT INTO tokens (kind, user, role, experiment, digest, expires) VALUES "
                            "(?1, ?2, ?3, ?4, ?5, iif(?6 > 0, strftime('%Y-%m-%dT%H:%M:%fZ', julianday() + ?6 / "
                            "86400), NULL)) RETURNING " COLUMNS,
                            TEXT(token->kind), TEXT(token->user), TEXT(token->role), ID(token->experiment),
                            TEXT(token->digest), REAL(token->seconds)));
    origin_remember(db, insertion->origin, json_integer_at(insertion->row, "id"));
}

json_t *tokens_insert(Store *store, const Origin *origin, const NewToken *token, GError **error)
{
    Insertion insertion = {origin, token};
    if (!writer_commit(store->writer, (Change){insert, &insertion}, error))
        g_clear_pointer(&insertion.row, json_decref);
    return insertion.row;
}

json_t *tokens_find(Snapshot *snapshot, const char *digest, GError **error)
{
    Db *db = snapshot->db;
    const char *sql = SELECT_TOKENS " WHERE digest = ? AND " IS_VALID;
    return checked(db, db_row(db, db_query(db, sql, TEXT(digest))), error);
}

json_t *tokens_get(Snapshot *snapshot, int64_t id, GError **error)
{
    Db *db = snapshot->db;
    return checked(db, db_row(db, db_query(db, SELECT_TOKENS " WHERE id = ?", INT(id))), error);
}

json_t *tokens_list(Snapshot *snapshot, const char *user, int64_t experiment, Page page, GError **error)
{
#define CHOSEN " WHERE (?1 IS NULL OR user = ?1) AND (?2 IS NULL OR experiment = ?2)"
    Db *db = snapshot->db;
    json_t *rows = db_rows(db, db_query(db, SELECT_TOKENS CHOSEN " ORDER BY id DESC LIMIT ?3 OFFSET ?4", TEXT(user),
                                        ID(experiment), INT(page.limit), INT(page.offset)));
    return page_of(db, experiment ? "shares" : "tokens", rows,
                   db_run(db, "SELECT count(*) FROM tokens" CHOSEN, TEXT(user), ID(experiment)), page, error);
}

static void delete_token(Db *db, void *id)
{
    db_run(db, "DELETE FROM sessions WHERE token_digest = (SELECT digest FROM tokens WHERE id = ?)",
           INT(*(const int64_t *)id));
    db_run(db, "DELETE FROM tokens WHERE id = ?", INT(*(const int64_t *)id));
}

bool tokens_delete(Store *store, int64_t id, GError **error)
{
    return store_commit_deletion(store, (Change){delete_token, &id}, error);
}
