/* Tokens, invitations and share links, by the digests of their secrets. */
#ifndef STORE_TOKENS_H
#define STORE_TOKENS_H

#include "store/records.h"

/* For the store's own statements. */
#define TOKEN_IS_VALID "(expires IS NULL OR expires > " NOW ")"

typedef struct {
    const char *kind, *user, *role;
    int64_t experiment;
    double seconds; /* until it expires, or 0 */
    const char *digest;
    int64_t invitation; /* that is used up by it, or 0 */
    bool is_only_for_new_user;
} NewToken;

/* Returns its row, with warnings. A repeated request is refused, since the secret cannot be shown again. */
json_t *tokens_insert(Store *store, const Origin *origin, const NewToken *token, GError **error);

/* {id, kind, user, role, experiment}. NULL without an error if it is unknown or has expired. */
json_t *tokens_find(Snapshot *snapshot, const char *digest, GError **error);

/* The same with {created, expires, expired, last_used}, even if it has expired. */
json_t *tokens_get(Snapshot *snapshot, int64_t id, GError **error);

/* Of one user unless that is NULL; one experiment's share links unless that is 0. */
json_t *tokens_list(Snapshot *snapshot, const char *user, int64_t experiment, Page page, GError **error);

bool tokens_delete(Store *store, int64_t id, GError **error);

#endif
