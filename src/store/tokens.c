#include "store/tokens.h"

#include "store/internal.h"
#include "store/users.h"

#define IDENTITY "id, kind, user, role, experiment"
#define COLUMNS IDENTITY ", created, expires, iif(" TOKEN_IS_VALID ", 'false', 'true') AS 'expired:json', last_used"
#define SELECT_TOKENS "SELECT " COLUMNS " FROM tokens"

typedef struct {
    const Origin *origin;
    const NewToken *token;
    json_t *row;
} Insertion;

/* Makes the token's user, or takes them back in. Returns a warning if the name is taken, or else NULL. */
static json_t *enrol(Db *db, const NewToken *token)
{
    g_autoptr(json_t) user = users_enrol(db, token->user);
    if (!user)
        return NULL;
    const char *role = json_text_at(user, "role");
    g_autofree char *exists = g_strdup_printf("%s exists already (%s%s%s)", token->user, role ? role : "",
                                              role ? ", " : "", json_text_at(user, "status"));
    if (token->is_only_for_new_user && !db->error) {
        db_refuse(db, PROBLEM_CONFLICT, "the user %s", exists);
        problem_point_at(&db->error, "user");
    }
    return json_sprintf("The user %s. Whoever gets this %s owns all that was made in that name.", exists,
                        token->kind);
}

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
    users_refuse_removed(db, insertion->origin->owner);
    json_t *warning = token->invitation || token->experiment ? NULL : enrol(db, token);
    json_decref(insertion->row);
    insertion->row = db_row(
        db, db_query(db,
                     "INSERT INTO tokens (kind, user, role, experiment, digest, issuer, expires) VALUES "
                     "(?1, ?2, ?3, ?4, ?5, ?7, iif(?6 > 0, strftime('%Y-%m-%dT%H:%M:%fZ', julianday() + ?6 / "
                     "86400), NULL)) RETURNING " COLUMNS,
                     TEXT(token->kind), TEXT(token->user), TEXT(token->role), ID(token->experiment),
                     TEXT(token->digest), REAL(token->seconds), TEXT(insertion->origin->owner)));
    json_object_set_new(insertion->row, "warnings", json_pack("[o*]", warning));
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
    const char *sql = "SELECT " IDENTITY " FROM tokens WHERE digest = ? AND " TOKEN_IS_VALID;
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
