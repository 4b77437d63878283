/* Who may use the API: the holder of the administrator's token, or a browser that traded it for a cookie. */
#ifndef HTTP_ACCESS_H
#define HTTP_ACCESS_H

#include <microhttpd.h>

#include "support/problem.h"

/* Read-only once opened. */
typedef struct Access Access;

/* Reads admin.token in the folder, after making it if it is absent. */
Access *access_open(const char *folder, GError **error);
void access_free(Access *access);

const char *access_admin_token(const Access *access);

bool access_check(const Access *access, struct MHD_Connection *connection, const char *method, GError **error);

/* The value of a Set-Cookie header that signs a browser in or out. The caller frees it. */
char *access_cookie(const Access *access, bool signs_in);

#endif
