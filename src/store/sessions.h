/* Browsers that are signed in, by the digests of their cookies. A session stands for the token that opened it. */
#ifndef STORE_SESSIONS_H
#define STORE_SESSIONS_H

#include "store/store.h"

enum { SESSION_SECONDS = 30 * 24 * 3600, MOST_SESSIONS_PER_TOKEN = 100 };

typedef struct {
    const char *digest, *token_digest;
    const char *replaced; /* the digest of the browser's earlier cookie, whose session ends */
} NewSession;

/* Also removes those that have expired, and the token's oldest if it has too many. */
bool sessions_insert(Store *store, NewSession session, GError **error);

/* {token_digest}. NULL without an error if it is unknown or has expired. */
json_t *sessions_find(Snapshot *snapshot, const char *digest, GError **error);

bool sessions_delete(Store *store, const char *digest, GError **error);

/* A random text that was made with the database. The caller frees it. */
char *sessions_installation(Store *store, GError **error);

#endif
