/* Tokens, invitations and share links, by the digests of their secrets. */
#ifndef STORE_TOKENS_H
#define STORE_TOKENS_H

#include "store/records.h"

typedef struct {
    const char *kind, *user, *role;
    int64_t experiment;
    double seconds; /* until it expires, or 0 */
    const char *digest;
    int64_t invitation; /* that is used up by it, or 0 */
} NewToken;

/* Returns its row. A repeated request is refused, since the secret cannot be shown again. */
json_t *tokens_insert(Store *store, const Origin *origin, const NewToken *token, GError **error);

/* {id, kind, user, role, experiment, created, expires}. NULL without an error if it is unknown or has expired. */
json_t *tokens_find(Snapshot *snapshot, const char *digest, GError **error);
json_t *tokens_get(Snapshot *snapshot, int64_t id, GError **error);

/* Of one user unless that is NULL; one experiment's share links unless that is 0. */
json_t *tokens_list(Snapshot *snapshot, const char *user, int64_t experiment, Page page, GError **error);

bool tokens_delete(Store *store, int64_t id, GError **error);

#endif
