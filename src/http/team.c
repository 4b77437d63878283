/* Tokens, invitations, share links and the dashboard's sessions. */
#include <string.h>

#include "http/routes.h"

enum { SECRET_DIGITS = 64 };
static const double invitation_seconds = 7 * 24 * 3600;

const Field acceptance_fields[] = {
    {"token", FIELD_TEXT, 0,
     "The token to make: 64 random hexadecimal digits. One that is kept beforehand outlives a lost answer. "
     "Default: the server chooses.",
     .max = SECRET_DIGITS},
    {0},
};

static bool is_secure(const Request *request) { return g_str_has_prefix(request->base_url, "https:"); }

/* The browser's earlier session has ended, and its waits and streams are woken to find that out. */
static bool reply_cookie(Request *request, const char *cookie)
{
    parking_wake_all(request->services->parking);
    return reply_empty(request) && MHD_add_response_header(request->response, MHD_HTTP_HEADER_SET_COOKIE, cookie);
}

bool post_session(Request *request, GError **error)
{
    /* Or a copy of a cookie could open a session that outlives signing out. */
    if (request->principal.came_by_cookie)
        return fail(error, PROBLEM_FORBIDDEN, "signing in takes a token, and not a cookie");
    g_autofree char *cookie =
        access_sign_in(request->services->access, &request->principal, is_secure(request), error);
    return cookie && reply_cookie(request, cookie);
}

bool delete_session(Request *request, GError **error)
{
    g_autofree char *cookie =
        access_sign_out(request->services->access, &request->principal, is_secure(request), error);
    return cookie && reply_cookie(request, cookie);
}

/* Without a chosen secret, it makes one. The link has the secret after #, which browsers send to nobody. */
static bool reply_secret(Request *request, NewToken token, const char *chosen, GError **error)
{
    Digest random = random_secret();
    Origin origin = request_origin(request, NULL);
    json_t *row = access_issue(request->services->access, &origin, token, chosen ? chosen : random.text, error);
    if (row)
        json_object_set_new(row, "url",
                            json_sprintf("%s#%s=%s", request->base_url, token.kind, json_text_at(row, "token")));
    return reply_json(request, MHD_HTTP_CREATED, row);
}

static bool is_plain_name(const char *user)
{
    for (const char *letter = user; *letter; letter = g_utf8_next_char(letter))
        if (!g_unichar_isprint(g_utf8_get_char(letter)))
            return false;
    return *user && *user != ' ' && user[strlen(user) - 1] != ' ';
}

static bool issue(Request *request, const char *kind, double usual_seconds, GError **error)
{
    TokenRequest wanted = {0};
    g_autoptr(json_t) body = request_json(request, error);
    if (!body || !fields_read(token_fields, body, &wanted, error))
        return false;
    if (!is_plain_name(wanted.user))
        return invalid_field(error, "user", "must be a name of printable characters, without spaces around it");
    return reply_secret(request,
                        (NewToken){kind, wanted.user, role_names[wanted.role],
                                   .seconds = wanted.seconds > 0 ? wanted.seconds : usual_seconds,
                                   .is_only_for_new_user = wanted.is_only_new},
                        NULL, error);
}

bool post_token(Request *request, GError **error) { return issue(request, "token", 0, error); }

bool post_invitation(Request *request, GError **error)
{
    return issue(request, "invitation", invitation_seconds, error);
}

/* NULL without an error if there is none. */
static json_t *stored_token(const Request *request, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot ? tokens_get(snapshot, id, error) : NULL;
}

static json_t *optional_json(const Request *request, GError **error)
{
    return request->body->len ? request_json(request, error) : json_object();
}

bool accept_invitation(Request *request, GError **error)
{
    const char *chosen = NULL;
    g_autoptr(json_t) body = optional_json(request, error);
    if (!body || !fields_read(acceptance_fields, body, &chosen, error))
        return false;
    if (chosen && strspn(chosen, "0123456789abcdef") != SECRET_DIGITS)
        return invalid_field(error, "token", "must be %d random hexadecimal digits, in lower case", SECRET_DIGITS);
    g_autoptr(json_t) invitation = stored_token(request, request->principal.token, error);
    if (!invitation)
        return !*error && fail(error, PROBLEM_UNAUTHORISED, "the invitation has been used");
    return reply_secret(request,
                        (NewToken){"token", request->principal.user, json_text_at(invitation, "role"),
                                   .invitation = request->principal.token},
                        chosen, error);
}

bool post_share(Request *request, GError **error)
{
    TokenRequest wanted = {0};
    g_autoptr(json_t) body = optional_json(request, error);
    return body && fields_read(share_fields, body, &wanted, error) &&
           reply_secret(request,
                        (NewToken){"share", request->principal.user, "viewer", request->id, wanted.seconds}, NULL,
                        error);
}

static bool reply_tokens(Request *request, json_t *page)
{
    return reply_json(request, MHD_HTTP_OK, last_uses_update(access_last_uses(request->services->access), page));
}

bool list_shares(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    g_autofree char *owner = snapshot ? records_owner(snapshot, RECORD_EXPERIMENT, request->id, error) : NULL;
    return owner && reply_tokens(request, tokens_list(snapshot, NULL, request->id, request->query.page, error));
}

bool list_tokens(Request *request, GError **error)
{
    const Principal *you = &request->principal;
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot && reply_tokens(request, tokens_list(snapshot, you->role == ROLE_ADMIN ? NULL : you->user, 0,
                                                         request->query.page, error));
}

/* A token does not revoke one of the same user that can do more. */
static bool may_revoke(const Request *request, const json_t *token)
{
    const Principal *you = &request->principal;
    if (json_member(token, "experiment"))
        return access_permit(request->services->access, you, NEED_OWNER, RECORD_EXPERIMENT,
                             json_integer_at(token, "experiment"), NULL);
    const char *role = json_text_at(token, "role");
    return you->role == ROLE_ADMIN ||
           (strcmp(json_text_at(token, "user"), you->user) == 0 &&
            (strcmp(role, "viewer") == 0 || strcmp(role, role_names[you->role - ROLE_VIEWER]) == 0));
}

bool delete_token(Request *request, GError **error)
{
    g_autoptr(json_t) token = stored_token(request, request->id, error);
    if (!token || !may_revoke(request, token))
        return !*error && fail(error, PROBLEM_NOT_FOUND,
                               "there is no token %" G_GINT64_FORMAT " that is yours to revoke", request->id);
    if (!tokens_delete(request->services->store, request->id, error))
        return false;
    parking_wake_all(request->services->parking);
    return reply_empty(request);
}
