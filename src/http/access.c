#include "http/access.h"

#include <sodium.h>
#include <string.h>

#include "formats/model.h"

enum { TOKEN_BYTES = 32, SHORTEST_TOKEN = 16, COOKIE_SECONDS = 30 * 24 * 3600 };

struct Access {
    char *token;
    /* Both derive from the token and do not reveal it. Ports share cookies, so each daemon has its own name. */
    char *cookie_name, *cookie_value;
};

static char *derive(const char *token, const char *purpose)
{
    g_autoptr(GBytes) first = g_bytes_new_static(purpose, strlen(purpose) + 1);
    g_autoptr(GBytes) second = g_bytes_new_static(token, strlen(token));
    return digest_of(first, second);
}

static bool write_token(const char *path, GError **error)
{
    unsigned char random[TOKEN_BYTES];
    char hex[2 * TOKEN_BYTES + 1];
    randombytes_buf(random, sizeof random);
    g_autofree char *line = g_strconcat(sodium_bin2hex(hex, sizeof hex, random, sizeof random), "\n", NULL);
    return g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

Access *access_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "admin.token", NULL), *token = NULL;
    if ((!g_file_test(path, G_FILE_TEST_EXISTS) && !write_token(path, error)) ||
        !g_file_get_contents(path, &token, NULL, error))
        return NULL;
    if (strlen(g_strstrip(token)) < SHORTEST_TOKEN) {
        (void)invalid(error, "%s holds no token of at least %d characters; delete it to get a new one", path,
                      SHORTEST_TOKEN);
        return NULL;
    }
    g_autofree char *suffix = derive(token, "cookie name");
    Access *access = g_new(Access, 1);
    *access = (Access){g_strdup(token), g_strdup_printf("dynpg_%.8s", suffix), derive(token, "cookie value")};
    return access;
}

void access_free(Access *access)
{
    g_free(access->token);
    g_free(access->cookie_name);
    g_free(access->cookie_value);
    g_free(access);
}

const char *access_admin_token(const Access *access) { return access->token; }

static bool is_secret(const char *given, const char *secret)
{
    return given && strlen(given) == strlen(secret) && sodium_memcmp(given, secret, strlen(secret)) == 0;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* SameSite does not tell ports or sibling hosts apart. Pages cannot forge either of these headers. */
static bool is_from_own_page(struct MHD_Connection *connection)
{
    const char *site = header(connection, "Sec-Fetch-Site"), *origin = header(connection, MHD_HTTP_HEADER_ORIGIN);
    if (site)
        return strcmp(site, "same-origin") == 0;
    const char *host = origin ? strstr(origin, "://") : NULL;
    return host && g_strcmp0(host + 3, header(connection, MHD_HTTP_HEADER_HOST)) == 0;
}

bool access_check(const Access *access, struct MHD_Connection *connection, const char *method, GError **error)
{
    const char *authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    if (authorization) {
        bool is_bearer = g_ascii_strncasecmp(authorization, "Bearer ", 7) == 0;
        return (is_bearer && is_secret(authorization + 7 + strspn(authorization + 7, " "), access->token)) ||
               fail(error, PROBLEM_UNAUTHORISED, "the token is not valid");
    }
    if (!is_secret(MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, access->cookie_name),
                   access->cookie_value))
        return fail(error, PROBLEM_UNAUTHORISED,
                    "send the header \"Authorization: Bearer TOKEN\"; the first token is in admin.token in the "
                    "data folder");
    return strcmp(method, MHD_HTTP_METHOD_GET) == 0 || is_from_own_page(connection) ||
           fail(error, PROBLEM_FORBIDDEN,
                "the cookie can only write from the dashboard's own origin; send a token instead");
}

char *access_cookie(const Access *access, bool signs_in)
{
    /* Without a Path, browsers send it to the API alone, wherever a proxy has put that. */
    return g_strdup_printf("%s=%s; Max-Age=%d; HttpOnly; SameSite=Strict", access->cookie_name,
                           signs_in ? access->cookie_value : "", signs_in ? COOKIE_SECONDS : 0);
}
