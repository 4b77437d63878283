/* When tokens and users were last seen. Requests note it in memory, and a thread stores it once a minute if the
 * disk takes it. Any thread may call. */
#ifndef HTTP_LAST_USES_H
#define HTTP_LAST_USES_H

#include "store/store.h"

typedef struct LastUses LastUses;

LastUses *last_uses_start(Store *store);

/* Stores what is left, so the store must still be open. */
void last_uses_stop(LastUses *uses);

/* The user is NULL if whoever holds the token is not its user. */
void last_uses_note(LastUses *uses, int64_t token, const char *user);

/* Brings last_used up to date in a page of tokens, shares or users, which it returns. The page may be NULL. */
json_t *last_uses_update(LastUses *uses, json_t *page);

#endif
