#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/terminal.h"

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

static bool accept_invitation(Client *client, GError **error)
{
    g_autoptr(json_t) issued = client_send(client, "POST", "/invitations/accept", NULL, error);
    if (issued) {
        g_free(client->target.token);
        client->target.token = g_strdup(text_or_dash(issued, "token"));
    }
    /* Saved at once, since an invitation works only once. */
    return issued && target_save_login(&client->target, error);
}

static bool log_in(Client *client, const char *argument, GError **error)
{
    bool is_invitation = false;
    if (!gather(client, argument, &is_invitation, error) || (is_invitation && !accept_invitation(client, error)))
        return false;
    g_autoptr(json_t) server = client_get(client, "/server", NULL, error);
    if (!server || !target_save_login(&client->target, error))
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
