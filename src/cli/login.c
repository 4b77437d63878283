#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/terminal.h"
#include "support/digest.h"

static char *ask_secret(const char *prompt)
{
    if (isatty(STDIN_FILENO)) {
        const char *typed = getpass(prompt);
        return g_strstrip(g_strdup(typed ? typed : ""));
    }
    char line[4096];
    return g_strstrip(g_strdup(fgets(line, sizeof line, stdin) ? line : ""));
}

/* A link is URL#KIND=TOKEN, and a share link may go on with /PATH. */
static bool take_link(Target *target, const char *link, bool *is_invitation, GError **error)
{
    const char *fragment = strchr(link, '#'),
               *secret = fragment && fragment[1] != '/' ? strchr(fragment, '=') : NULL;
    if (secret) {
        *is_invitation = g_str_has_prefix(fragment, "#invitation=");
        g_free(target->token);
        target->token = g_strndup(secret + 1, strcspn(secret + 1, "/?"));
    }
    return target_set_url(target, link, error);
}

static bool gather(Client *client, const char *argument, bool *is_invitation, GError **error)
{
    Target *target = &client->target;
    if (!target_read_given(target, client->options, error) ||
        (argument && !take_link(target, argument, is_invitation, error)))
        return false;
    if (target->folder)
        return invalid(error, "--data: a daemon of yours on this machine needs no login");
    if (!target->token) {
        g_autofree char *typed = ask_secret(target->url ? "Token or link: " : "Sign-in link or invitation: ");
        if (strchr(typed, '#'))
            return take_link(target, typed, is_invitation, error);
        target->token = g_steal_pointer(&typed);
    }
    return target->url ||
           invalid(error, "name the server, as in \"dynpg login https://HOST\", or give a whole link");
}

/* The token in the file, or else a new one, which is written there. */
static char *keep_token(const char *path, GError **error)
{
    char *token = NULL;
    if (g_file_get_contents(path, &token, NULL, NULL))
        return token;
    g_autofree char *folder = g_path_get_dirname(path);
    Digest made = random_secret();
    bool is_kept =
        (g_mkdir_with_parents(folder, 0700) == 0 || fail_io(error, "make the folder for the login")) &&
        g_file_set_contents_full(path, made.text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                 0600, error);
    return is_kept ? g_strdup(made.text) : NULL;
}

/* Returns who the token is. */
static json_t *check_and_save(Client *client, GError **error)
{
    g_autoptr(json_t) server = client_get(client, "/server", NULL, error);
    return server && target_save_login(&client->target, error) ? g_steal_pointer(&server) : NULL;
}

/* An invitation works once. So its token is chosen here and is on disk before it is sent, and if the answer is
 * lost, the same command finds it there. */
static json_t *accept_invitation(Client *client, GError **error)
{
    Target *target = &client->target;
    g_autofree char *name = g_strdup_printf("invitation-%.16s", digest_of_texts(target->url, target->token).text),
                    *path = g_build_filename(g_get_user_config_dir(), "dynpg", name, NULL),
                    *token = keep_token(path, error);
    if (!token)
        return NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) body = json_pack("{ss}", "token", token),
                      issued = client_send(client, "POST", "/invitations/accept", body, &failure);
    if (!issued && failure->code != PROBLEM_UNAUTHORISED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    g_free(target->token);
    target->token = g_strdup(issued ? text_or_dash(issued, "token") : token);
    json_t *server = check_and_save(client, error);
    if (server || (*error)->code == PROBLEM_UNAUTHORISED)
        g_unlink(path);
    return server;
}

static bool log_in(Client *client, const char *argument, GError **error)
{
    bool is_invitation = false;
    if (!gather(client, argument, &is_invitation, error))
        return false;
    g_autoptr(json_t) server = is_invitation ? accept_invitation(client, error) : check_and_save(client, error);
    if (!server)
        return false;
    g_autoptr(json_t) receipt = json_pack("{ss sO? sO?}", "server", client->target.url, "user",
                                          json_object_get(server, "user"), "role", json_object_get(server, "role"));
    if (client->wants_json)
        display_json(receipt);
    else
        print_line(stdout, "Logged in to %s as %s (%s)", client->target.url,
                   json_text_at(server, "user") ? json_text_at(server, "user") : "a guest",
                   text_or_dash(server, "role"));
    return true;
}

int login_command(int argc, char **argv)
{
    gboolean forgets = false;
    g_autoptr(GError) error = NULL;
    g_autoptr(Client) client =
        client_new((GOptionEntry[]){{"forget", 0, 0, G_OPTION_ARG_NONE, &forgets,
                                     "Removes the login. Its token stays valid until it is revoked."},
                                    {0}});
    if (!client_parse(
            client, &argc, &argv, "[URL]",
            "Checks a token, and keeps it with its server for the other commands. It asks for the token, or "
            "reads it from standard input; a sign-in link or an invitation does as well.\n"
            "Examples:\n"
            "  dynpg login\n"
            "  dynpg login https://lab.example.org/dynpg --ca-file lab-ca.pem <token.txt"))
        return EXIT_MISUSE;
    if (argc > 2)
        (void)invalid(&error, "name only the server; the token is asked for");
    return !error && (forgets ? target_forget_login(&error) : log_in(client, argc > 1 ? argv[1] : NULL, &error))
               ? EXIT_SUCCESS
               : report_by_cause(error);
}
