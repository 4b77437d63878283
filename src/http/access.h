/* Who is asking, and what they may do. Any thread may call. */
#ifndef HTTP_ACCESS_H
#define HTTP_ACCESS_H

#include <microhttpd.h>

#include "http/last_uses.h"
#include "store/tokens.h"
#include "support/digest.h"

typedef struct {
    Role role;
    char user[MAX_USER_BYTES + 1];
    int64_t token;      /* 0 for the one in admin.token */
    int64_t experiment; /* of a share link */
    Digest digest;      /* of the token, which came itself or through a session */
    Digest session;     /* the digest of the cookie, even beside a bearer token; empty without one */
    bool came_by_cookie;
} Principal;

typedef enum {
    NEED_NOTHING,
    NEED_ANY_TOKEN,
    NEED_INVITATION,
    NEED_SHARE, /* a viewer; or a share link, if the path's record belongs to its experiment */
    NEED_VIEWER,
    NEED_MEMBER,
    NEED_OWNER, /* a member who owns the path's record, or an admin */
    NEED_ADMIN,
} Need;

typedef struct Access Access;

/* Makes admin.token in the store's folder if it is absent. */
Access *access_open(Store *store, GError **error);

/* Before the store is closed. */
void access_free(Access *access);

/* When tokens and users were last seen, as access_identify records it. */
LastUses *access_last_uses(Access *access);

/* Writes a new admin.token. A daemon that runs on the folder drops the old one at once. */
bool access_replace_admin_token(const char *folder, Digest *token, GError **error);

/* The caller frees it. */
char *access_admin_token(Access *access);

bool access_identify(Access *access, struct MHD_Connection *connection, const char *method, Principal *principal,
                     GError **error);

/* Whether the token, and the session that stands for it, are still valid. */
bool access_recheck(Access *access, Principal *principal, GError **error);

bool access_permit(Access *access, const Principal *principal, Need need, RecordKind kind, int64_t id,
                   GError **error);

/* Returns the stored row, with the secret under "token". */
json_t *access_issue(Access *access, const Origin *origin, NewToken token, const char *secret, GError **error);

/* The first opens a session for the principal's token, in place of the one that the browser had. The second ends
 * the session. Both wait for the disk, and return the value of a Set-Cookie header, which the caller frees. */
char *access_sign_in(Access *access, const Principal *principal, bool is_secure, GError **error);
char *access_sign_out(Access *access, const Principal *principal, bool is_secure, GError **error);

#endif
