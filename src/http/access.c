#include "http/access.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/sessions.h"
#include "store/users.h"
#include "support/sync.h"

enum { SHORTEST_TOKEN = 16 };

struct Access {
    Store *store;
    char *path;
    char *cookie_name;
    LastUses *last_uses;

    /* admin.token, as it was when the file last changed. */
    pthread_mutex_t lock;
    struct stat seen;
    char *token;
    Digest digest;
};

static Digest stored_form(const char *secret) { return digest_of_texts("secret", secret); }

bool access_replace_admin_token(const char *folder, Digest *token, GError **error)
{
    *token = random_secret();
    g_autofree char *path = g_build_filename(folder, "admin.token", NULL),
                    *line = g_strconcat(token->text, "\n", NULL);
    struct stat owner;
    if (stat(folder, &owner) != 0)
        return fail_io(error, "find the data folder");
    /* Written by root, it must still be the daemon's to read. */
    return g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error) &&
           (geteuid() != 0 || chown(path, owner.st_uid, owner.st_gid) == 0 ||
            fail_io(error, "hand the token to the folder's owner"));
}

/* With the lock. Without a file that holds a token, there is none. */
static void follow_file(Access *access)
{
    struct stat now = {0};
    stat(access->path, &now);
    if (now.st_ino == access->seen.st_ino && memcmp(&now.st_ctim, &access->seen.st_ctim, sizeof now.st_ctim) == 0 &&
        access->token)
        return;
    access->seen = now;
    g_clear_pointer(&access->token, g_free);
    if (g_file_get_contents(access->path, &access->token, NULL, NULL) &&
        strlen(g_strstrip(access->token)) < SHORTEST_TOKEN)
        g_clear_pointer(&access->token, g_free);
    if (access->token)
        access->digest = stored_form(access->token);
}

char *access_admin_token(Access *access)
{
    LOCK(&access->lock);
    follow_file(access);
    return g_strdup(access->token);
}

Access *access_open(Store *store, GError **error)
{
    g_autofree char *installation = sessions_installation(store, error);
    if (!installation)
        return NULL;
    /* All ports of a host share their cookies, so each installation names its own. The path tells a backup that is
     * served from its original. */
    Digest name = digest_of_texts(installation, store_folder(store));
    Access *access = g_new(Access, 1);
    *access = (Access){store, g_build_filename(store_folder(store), "admin.token", NULL),
                       g_strdup_printf("dynpg_%.8s", name.text), last_uses_start(store)};
    pthread_mutex_init(&access->lock, NULL);
    if (g_file_test(access->path, G_FILE_TEST_EXISTS) ||
        access_replace_admin_token(store_folder(store), &(Digest){0}, error)) {
        follow_file(access);
        if (access->token)
            return access;
        (void)invalid(error, "%s holds no token of at least %d characters; \"dynpg token\" writes a new one",
                      access->path, SHORTEST_TOKEN);
    }
    access_free(access);
    return NULL;
}

void access_free(Access *access)
{
    last_uses_stop(access->last_uses);
    g_free(access->path);
    g_free(access->cookie_name);
    g_free(access->token);
    g_free(access);
}

LastUses *access_last_uses(Access *access) { return access->last_uses; }

/* Only digests are compared, so the time that it takes tells nothing of a secret. */
static bool is_admin_token(Access *access, const Principal *principal)
{
    LOCK(&access->lock);
    follow_file(access);
    return access->token && strcmp(principal->digest.text, access->digest.text) == 0;
}

static Role role_of(const json_t *token)
{
    if (strcmp(json_text_at(token, "kind"), "token") != 0)
        return json_member(token, "experiment") ? ROLE_SHARE : ROLE_INVITED;
    Role role = ROLE_ADMIN;
    while (role > ROLE_VIEWER && strcmp(role_names[role - ROLE_VIEWER], json_text_at(token, "role")) != 0)
        role--;
    return role;
}

static bool follow_session(Access *access, Principal *principal, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Snapshot) snapshot = snapshot_take(access->store, &failure);
    g_autoptr(json_t) session = snapshot ? sessions_find(snapshot, principal->session.text, &failure) : NULL;
    if (!session)
        return fail(error, failure ? failure->code : PROBLEM_UNAUTHORISED, "%s",
                    failure ? failure->message
                            : "the session is over: it was signed out, has expired, or its token was revoked");
    g_strlcpy(principal->digest.text, json_text_at(session, "token_digest"), sizeof principal->digest.text);
    return true;
}

bool access_recheck(Access *access, Principal *principal, GError **error)
{
    if (principal->came_by_cookie && !follow_session(access, principal, error))
        return false;
    if (is_admin_token(access, principal)) {
        principal->role = ROLE_ADMIN;
        return g_strlcpy(principal->user, FIRST_USER, sizeof principal->user);
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(Snapshot) snapshot = snapshot_take(access->store, &failure);
    g_autoptr(json_t) token = snapshot ? tokens_find(snapshot, principal->digest.text, &failure) : NULL;
    if (!token)
        return fail(error, failure ? failure->code : PROBLEM_UNAUTHORISED, "%s",
                    failure ? failure->message
                            : "the token is not valid: it is wrong, has expired, or was revoked");
    principal->role = role_of(token);
    principal->token = json_integer_at(token, "id");
    principal->experiment = json_integer_at(token, "experiment");
    g_strlcpy(principal->user, json_text_at(token, "user"), sizeof principal->user);
    return true;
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

/* A browser's tabs share its cookie, so one may still show a user whom another has replaced. */
static bool check_expected_user(struct MHD_Connection *connection, const Principal *principal, GError **error)
{
    const char *expected = header(connection, "Dynpg-User");
    g_autofree char *user = g_uri_unescape_string(expected, NULL);
    return !expected || g_strcmp0(user, principal->user) == 0 ||
           fail(error, PROBLEM_UNAUTHORISED, "nothing was done, because this browser is now signed in as %s",
                principal->user);
}

bool access_identify(Access *access, struct MHD_Connection *connection, const char *method, Principal *principal,
                     GError **error)
{
    const char *authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *cookie = MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, access->cookie_name);
    /* Another scheme is a proxy's own sign-in, and none of our business. */
    bool is_bearer = authorization && g_ascii_strncasecmp(authorization, "Bearer ", 7) == 0;
    if (!is_bearer && !cookie)
        return fail(error, PROBLEM_UNAUTHORISED,
                    "send the header \"Authorization: Bearer TOKEN\"; the first token is in admin.token in the "
                    "data folder");
    *principal = (Principal){.came_by_cookie = !is_bearer};
    if (cookie)
        principal->session = stored_form(cookie);
    if (is_bearer)
        principal->digest = stored_form(authorization + 7 + strspn(authorization + 7, " "));
    if (!access_recheck(access, principal, error))
        return false;
    last_uses_note(access->last_uses, principal->token, principal->role >= ROLE_VIEWER ? principal->user : NULL);
    return is_bearer || (check_expected_user(connection, principal, error) &&
                         (strcmp(method, MHD_HTTP_METHOD_GET) == 0 || is_from_own_page(connection) ||
                          fail(error, PROBLEM_FORBIDDEN,
                               "the cookie can only write from the dashboard's own origin; send a token instead")));
}

static bool check_record(Access *access, const Principal *principal, RecordKind kind, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(access->store, error);
    if (!snapshot || principal->role == ROLE_SHARE)
        return snapshot && records_belong(snapshot, kind, id, principal->experiment, error);
    g_autofree char *owner = records_owner(snapshot, kind, id, error);
    return owner && (strcmp(owner, principal->user) == 0 ||
                     fail(error, PROBLEM_FORBIDDEN, "only its owner, %s, or an admin can change it", owner));
}

bool access_permit(Access *access, const Principal *principal, Need need, RecordKind kind, int64_t id,
                   GError **error)
{
    static const Role least[] = {[NEED_SHARE] = ROLE_SHARE, ROLE_VIEWER, ROLE_MEMBER, ROLE_MEMBER, ROLE_ADMIN};
    Role role = principal->role;
    if (need == NEED_INVITATION)
        return role == ROLE_INVITED || fail(error, PROBLEM_FORBIDDEN, "this takes an invitation's token");
    if (role < least[need] && role <= ROLE_SHARE)
        return fail(error, PROBLEM_FORBIDDEN,
                    role == ROLE_SHARE ? "a share link reads one experiment, and nothing else"
                                       : "an invitation must be accepted first");
    if (role < least[need])
        return fail(error, PROBLEM_FORBIDDEN, "this needs the role %s", role_names[least[need] - ROLE_VIEWER]);
    bool depends_on_record =
        (need == NEED_SHARE && role == ROLE_SHARE) || (need == NEED_OWNER && role == ROLE_MEMBER);
    return !depends_on_record || check_record(access, principal, kind, id, error);
}

json_t *access_issue(Access *access, const Origin *origin, NewToken token, const char *secret, GError **error)
{
    Digest digest = stored_form(secret);
    token.digest = digest.text;
    json_t *row = tokens_insert(access->store, origin, &token, error);
    json_object_set_new(row, "token", json_string(secret));
    return row;
}

static char *cookie_header(const Access *access, const char *value, int seconds, bool is_secure)
{
    /* Without a Path, browsers send it to the API alone, wherever a proxy has put that. */
    return g_strdup_printf("%s=%s; Max-Age=%d; HttpOnly; SameSite=Strict%s", access->cookie_name, value, seconds,
                           is_secure ? "; Secure" : "");
}

char *access_sign_in(Access *access, const Principal *principal, bool is_secure, GError **error)
{
    Digest cookie = random_secret(), digest = stored_form(cookie.text);
    NewSession session = {digest.text, principal->digest.text, .replaced = principal->session.text};
    return sessions_insert(access->store, session, error)
               ? cookie_header(access, cookie.text, SESSION_SECONDS, is_secure)
               : NULL;
}

char *access_sign_out(Access *access, const Principal *principal, bool is_secure, GError **error)
{
    return sessions_delete(access->store, principal->session.text, error) ? cookie_header(access, "", 0, is_secure)
                                                                          : NULL;
}
