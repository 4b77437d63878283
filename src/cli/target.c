#include "cli/target.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/local.h"
#include "daemon/settings.h"
#include "support/json_out.h"

/* Of a host's name. A token that is given in a server's place is longer. */
enum { LONGEST_LABEL = 63 };
enum { SERVER, TOKEN, CA_FILE, DATA };

static const Field fields[] = {
    [SERVER] = {"server", FIELD_TEXT,
                .help = "The server's URL. Default: $DYNPG_SERVER, the login, or your daemon on this machine."},
    [TOKEN] = {"token", FIELD_TEXT,
               .help = "Default: $DYNPG_TOKEN or the login, which unlike this option stay out of process lists."},
    [CA_FILE] = {"ca-file", FIELD_TEXT,
                 .help = "A PEM file with a private CA. Default: $DYNPG_CA_FILE or the login."},
    [DATA] = {"data", FIELD_TEXT, .help = "Chooses among your daemons on this machine, by its data folder."},
    {0},
};

void target_clear(Target *target)
{
    g_free(target->url);
    g_free(target->token);
    g_free(target->ca_file);
    g_free(target->folder);
}

void target_add_options(Options *options) { options_add_fields(options, fields); }

static void replace(char **slot, char *text)
{
    g_free(*slot);
    *slot = text;
}

static bool is_loopback(const char *host)
{
    return g_strcmp0(host, "localhost") == 0 || g_strcmp0(host, "::1") == 0 ||
           (host && g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host));
}

/* The message does not repeat the text, which may hold a secret. */
bool target_set_url(Target *target, const char *text, GError **error)
{
    bool has_scheme = strstr(text, "://");
    g_autofree char *whole = g_strconcat(has_scheme ? "" : "https://", text, NULL);
    g_autoptr(GUri) uri = g_str_is_ascii(whole) ? g_uri_parse(whole, G_URI_FLAGS_ENCODED, NULL) : NULL;
    const char *host = uri ? g_uri_get_host(uri) : NULL, *scheme = host ? g_uri_get_scheme(uri) : "";
    if (!host || !host[0] || strcspn(host, ".") > LONGEST_LABEL ||
        !g_strv_contains((const char *[]){"http", "https", NULL}, scheme) || g_uri_get_userinfo(uri) ||
        g_uri_get_query(uri))
        return invalid(error,
                       "the server must be a URL such as https://HOST:PORT/PREFIX, without a user or a query");
    replace(&target->url, g_uri_join(G_URI_FLAGS_ENCODED, !has_scheme && is_loopback(host) ? "http" : scheme, NULL,
                                     host, g_uri_get_port(uri), g_uri_get_path(uri), NULL, NULL));
    while (g_str_has_suffix(target->url, "/"))
        target->url[strlen(target->url) - 1] = '\0';
    return true;
}

bool target_is_on_this_machine(const Target *target)
{
    g_autoptr(GUri) uri = g_uri_parse(target->url, G_URI_FLAGS_ENCODED, NULL);
    return target->folder || (uri && is_loopback(g_uri_get_host(uri)));
}

static const char *given(const Options *options, size_t field, const char *variable)
{
    const char *flag = options_text(options, &fields[field]), *inherited = getenv(variable);
    return flag ? flag : inherited && inherited[0] ? inherited : NULL;
}

bool target_read_given(Target *target, const Options *options, GError **error)
{
    const char *server = given(options, SERVER, "DYNPG_SERVER"),
               *ca_file = given(options, CA_FILE, "DYNPG_CA_FILE");
    target->token = g_strdup(given(options, TOKEN, "DYNPG_TOKEN"));
    target->has_own_token = target->token;
    target->ca_file = ca_file ? g_canonicalize_filename(ca_file, NULL) : NULL;
    target->folder = g_strdup(options_text(options, &fields[DATA]));
    if (target->folder && options_text(options, &fields[SERVER]))
        return invalid(error, "give either --server or --data");
    return !server || target->folder || target_set_url(target, server, error);
}

static char *login_path(void) { return g_build_filename(g_get_user_config_dir(), "dynpg", "login.json", NULL); }

/* Its token goes to its own server only. */
static bool apply_login(Target *target, GError **error)
{
    g_autofree char *path = login_path();
    g_autoptr(json_t) login = json_load_file(path, 0, NULL);
    const char *server = json_text_at(login, "server");
    if (!server)
        return (target->url && target->token) || !g_file_test(path, G_FILE_TEST_EXISTS) ||
               fail(error, PROBLEM_INTERNAL, "%s cannot be read; \"dynpg login\" writes it again", path);
    if (!target->url)
        target->url = g_strdup(server);
    if (strcmp(target->url, server) == 0 && !target->token)
        target->token = g_strdup(json_text_at(login, "token"));
    if (strcmp(target->url, server) == 0 && !target->ca_file)
        target->ca_file = g_strdup(json_text_at(login, "ca_file"));
    return true;
}

static bool is_address_of(const char *url, const char *folder)
{
    g_autofree char *local = folder ? local_url(folder) : NULL;
    g_autoptr(GString) numeric = g_string_new(url);
    g_string_replace(numeric, "://localhost:", "://127.0.0.1:", 1);
    return g_strcmp0(numeric->str, local) == 0;
}

bool target_choose(Target *target, const Options *options, GError **error)
{
    if (!target_read_given(target, options, error) || (!target->folder && !apply_login(target, error)))
        return false;
    if (target->folder || (target->url && target->token))
        return true;
    g_autofree char *folder = local_folder();
    if (!target->url || is_address_of(target->url, folder))
        target->folder = g_steal_pointer(&folder);
    if (!target->url && !target->folder && target->token)
        target->url = g_strdup("http://" USUAL_ADDRESS);
    return target->url || target->folder ||
           fail(error, PROBLEM_UNAVAILABLE,
                "no daemon of yours runs on this machine; start one with \"dynpg serve\", or name a server with "
                "\"dynpg login\" or --server");
}

bool target_refresh(Target *target, GError **error)
{
    if (target->folder) {
        char *url = local_url(target->folder);
        if (!url)
            return fail(error, PROBLEM_UNAVAILABLE, "no daemon serves %s on this machine", target->folder);
        replace(&target->url, url);
        if (!target->has_own_token)
            replace(&target->token, local_token(target->folder, error));
    }
    if (!target->token)
        return !*error && fail(error, PROBLEM_UNAUTHORISED,
                               "there is no token for %s; use \"dynpg login\" or set DYNPG_TOKEN", target->url);
    const char *token = g_strstrip(target->token);
    return (token[0] && !token[strspn(token, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._~+/=")]) ||
           invalid(error, "the token is empty, or has characters that no token has");
}

bool target_save_login(const Target *target, GError **error)
{
    g_autofree char *path = login_path(), *folder = g_path_get_dirname(path);
    g_autoptr(json_t) login =
        json_pack("{ss ss ss*}", "server", target->url, "token", target->token, "ca_file", target->ca_file);
    if (!login)
        return invalid(error, "--ca-file: its path must be UTF-8");
    g_autofree char *text = json_to_text(login);
    /* GLib keeps the mode of a file that it replaces. */
    g_chmod(path, 0600);
    return (g_mkdir_with_parents(folder, 0700) == 0 || fail_io(error, "make the folder for the login")) &&
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

bool target_forget_login(GError **error)
{
    g_autofree char *path = login_path();
    return g_unlink(path) == 0 || errno == ENOENT || fail_io(error, "remove the login");
}
