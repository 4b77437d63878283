#include "store/users.h"

#include <string.h>

#include "store/internal.h"
#include "store/tokens.h"

#define IS_UNFINISHED "state IN ('queued', 'running', 'paused')"
/* The highest among the user's valid secrets of a kind. */
#define ROLE_BY(kind) \
    "(SELECT role FROM tokens WHERE user = name AND kind = '" kind "' AND " TOKEN_IS_VALID \
    " ORDER BY role = 'admin' DESC, role = 'member' DESC LIMIT 1)"
#define OWNS(table) "users.name IN (SELECT owner FROM " table ")"
#define CHOSEN \
    " FROM users WHERE (?1 IS NULL OR name = ?1) AND (removed IS NULL OR " OWNS( \
        "stored_bytes WHERE bytes") " OR EXISTS (SELECT * FROM jobs WHERE owner = users.name) OR " OWNS("experime" \
                                                                                                        "nts") ")"

static sqlite3_stmt *select_users(Db *db, const char *name, Page page)
{
    /* clang-format off */
    const char *sql =
        "WITH chosen AS MATERIALIZED ("
        "    SELECT *, iif(name = '" FIRST_USER "', 'admin', " ROLE_BY("token") ") AS held, "
             ROLE_BY("invitation") " AS offered" CHOSEN " ORDER BY name LIMIT ?2 OFFSET ?3), "
        "work AS MATERIALIZED ("
        "    SELECT owner, json_group_array(id) FILTER (WHERE state = 'running') AS running, "
        "        sum(state = 'queued') AS queued, sum(state = 'paused') AS paused "
        "    FROM jobs INDEXED BY jobs_by_state WHERE " IS_UNFINISHED " GROUP BY owner) "
        "SELECT id, name, coalesce(held, offered) AS role, "
        "    CASE WHEN removed IS NOT NULL THEN 'removed' WHEN held IS NOT NULL THEN 'active' "
        "        WHEN offered IS NOT NULL THEN 'invited' ELSE 'inactive' END AS status, "
        "    last_used, removed, coalesce(bytes, 0) AS stored_bytes, "
        "    json_object('running', json(coalesce(running, '[]')), 'queued', coalesce(queued, 0), "
        "        'paused', coalesce(paused, 0)) AS 'jobs:json' "
        "FROM chosen LEFT JOIN work ON work.owner = name LEFT JOIN stored_bytes ON stored_bytes.owner = name "
        "ORDER BY name";
    /* clang-format on */
    return db_query(db, sql, TEXT(name), INT(page.limit), INT(page.offset));
}

json_t *users_list(Snapshot *snapshot, const char *name, Page page, GError **error)
{
    Db *db = snapshot->db;
    json_t *rows = db_rows(db, select_users(db, name, page));
    return page_of(db, "users", rows, db_run(db, "SELECT count(*)" CHOSEN, TEXT(name)), page, error);
}

json_t *users_enrol(Db *db, const char *name)
{
    json_t *user = db_row(db, select_users(db, name, (Page){1}));
    db_run(db, "INSERT INTO users (name) VALUES (?) ON CONFLICT DO UPDATE SET removed = NULL", TEXT(name));
    return user;
}

void users_refuse_removed(Db *db, const char *name)
{
    if (db_run(db, "SELECT removed IS NOT NULL FROM users WHERE name = ?", TEXT(name)))
        db_refuse(db, PROBLEM_UNAUTHORISED, "the user %s has just been removed", name);
}

typedef struct {
    int64_t id;
    const char *remover;
    json_t *ended;
} Removal;

static void remove_user(Db *db, void *argument)
{
#define THEIRS " FROM tokens WHERE user = ?1 OR (kind = 'invitation' AND issuer = ?1)"
    Removal *removal = argument;
    g_autoptr(json_t) user = db_row(db, db_query(db, "SELECT name FROM users WHERE id = ?", INT(removal->id)));
    const char *name = json_text_at(user, "name");
    if (!name)
        db_refuse(db, PROBLEM_NOT_FOUND, "there is no user %" G_GINT64_FORMAT, removal->id);
    else if (strcmp(name, FIRST_USER) == 0)
        db_refuse(db, PROBLEM_CONFLICT,
                  FIRST_USER " is the user of admin.token, and cannot be removed; \"dynpg token\" replaces that");
    else if (strcmp(name, removal->remover) == 0)
        db_refuse(db, PROBLEM_CONFLICT, "you cannot remove yourself; another admin can");
    json_decref(removal->ended);
    removal->ended = db_row(db, db_query(db,
                                         "SELECT ?1 AS name, count(*) FILTER (WHERE kind = 'token') AS tokens, "
                                         "count(*) FILTER (WHERE kind = 'invitation') AS invitations, "
                                         "count(*) FILTER (WHERE kind = 'share') AS shares" THEIRS,
                                         TEXT(name)));
    db_run(db, "DELETE FROM sessions WHERE token_digest IN (SELECT digest" THEIRS ")", TEXT(name));
    db_run(db, "DELETE" THEIRS, TEXT(name));
    db_run(db, "UPDATE users SET removed = " NOW " WHERE id = ? AND removed IS NULL", INT(removal->id));
}

json_t *users_remove(Store *store, int64_t id, const char *remover, GError **error)
{
    Removal removal = {id, remover};
    if (!store_commit_deletion(store, (Change){remove_user, &removal}, error))
        g_clear_pointer(&removal.ended, json_decref);
    return removal.ended;
}

GArray *users_unfinished_jobs(Snapshot *snapshot, const char *name, GError **error)
{
    Db *db = snapshot->db;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t));
    sqlite3_stmt *rows = db_query(
        db, "SELECT id FROM jobs INDEXED BY jobs_by_state WHERE owner = ? AND " IS_UNFINISHED " ORDER BY id",
        TEXT(name));
    while (db_next(db, rows))
        g_array_append_vals(ids, &(int64_t){sqlite3_column_int64(rows, 0)}, 1);
    return db_check(db, error) ? g_steal_pointer(&ids) : NULL;
}

static void store_last_uses(Db *db, void *times)
{
    const char *key;
    json_t *time;
    json_object_foreach (json_object_get(times, "tokens"), key, time)
        db_run(db, "UPDATE tokens SET last_used = ? WHERE id = ?", TEXT(json_string_value(time)), TEXT(key));
    json_object_foreach (json_object_get(times, "users"), key, time)
        db_run(db, "UPDATE users SET last_used = ? WHERE name = ?", TEXT(json_string_value(time)), TEXT(key));
}

/* Not queued: what waits in the queue for a full disk would hold up the jobs and those who wait for them. */
bool users_store_last_uses(Store *store, json_t *times, GError **error)
{
    return writer_commit(store->writer, (Change){store_last_uses, times}, error);
}
