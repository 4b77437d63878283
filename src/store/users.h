/* The people behind the tokens. */
#ifndef STORE_USERS_H
#define STORE_USERS_H

#include "store/db.h"
#include "store/store.h"

/* The user of admin.token. */
#define FIRST_USER "admin"

/* By name; only the one with this name unless that is NULL. Each is {id, name, role, status, last_used, removed,
 * stored_bytes, jobs: {running, queued, paused}}, where running is a list of ids. A removed user who owns nothing
 * is left out. */
json_t *users_list(Snapshot *snapshot, const char *name, Page page, GError **error);

/* Within a change: adds the name, or ends its removal. Returns the user as they were listed before, or NULL. */
json_t *users_enrol(Db *db, const char *name);

/* Within a change: a request that was let in before its sender's removal must leave no job or secret behind. */
void users_refuse_removed(Db *db, const char *name);

/* Ends the user's tokens, sessions and share links, and the invitations for them and by them. Returns {name,
 * tokens, invitations, shares}, with how many of each there were. Repeating it does no harm. */
json_t *users_remove(Store *store, int64_t id, const char *remover, GError **error);

/* The ids, as int64_t, of the jobs that are queued, running or paused. */
GArray *users_unfinished_jobs(Snapshot *snapshot, const char *name, GError **error);

/* Takes {tokens: {ID: TIME}, users: {NAME: TIME}}. */
bool users_store_last_uses(Store *store, json_t *times, GError **error);

#endif
