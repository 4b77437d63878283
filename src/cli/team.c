/* The commands that let people in and out: invite, remove and revoke. */
#include <stdlib.h>
#include <string.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/terminal.h"
#include "protocol/terms.h"

/* clang-format off */
static const Field invitation_options[] = {
    {"role", FIELD_CHOICE, .help = "What the person may do. Default: member.", .choices = role_names},
    {"expires_in", FIELD_NUMBER, .help = "Seconds until the link stops working. Default: a week."},
    {0},
};
/* clang-format on */

static json_t *name_of(const char *argument, GError **error)
{
    json_t *name = json_string(argument);
    if (!name)
        (void)invalid(error, "the name is not UTF-8");
    return name;
}

static json_t *invite(Client *client, const char *argument, bool is_again, GError **error)
{
    json_t *name = name_of(argument, error);
    if (!name)
        return NULL;
    g_autoptr(json_t) body = json_pack("{so ss sb}", "user", name, "role", "member", "only_new", !is_again);
    json_object_update_new(body, options_values(client->options, invitation_options));
    json_t *invitation = client_send(client, "POST", "/invitations", body, error);
    if (g_error_matches(*error, PROBLEM, PROBLEM_CONFLICT)) {
        g_autoptr(GError) conflict = g_steal_pointer(error);
        (void)invalid(error, "%s; for the same person, give --again", conflict->message);
    }
    return invitation;
}

int invite_command(int argc, char **argv)
{
    gboolean is_again = false;
    const GOptionEntry entries[] = {
        {"again", 0, 0, G_OPTION_ARG_NONE, &is_again, "Invites a user who exists, as after a lost token."}, {0}};
    g_autoptr(Client) client = client_new(entries);
    g_autoptr(GError) error = NULL;
    options_add_fields(client->options, invitation_options);
    if (!client_parse(client, &argc, &argv, "NAME",
                      "Prints a link that works once, and gives its reader a token with this user's name.\n"
                      "Examples:\n"
                      "  dynpg invite viewer-a --role viewer"))
        return EXIT_MISUSE;
    if (argc != 2)
        (void)invalid(&error, "name one person, as in \"dynpg invite member-a\"");
    g_autoptr(json_t) invitation = error ? NULL : invite(client, argv[1], is_again, &error);
    if (!invitation)
        return report_by_cause(error);
    size_t i;
    json_t *warning;
    json_array_foreach (json_object_get(invitation, "warnings"), i, warning)
        if (json_is_string(warning))
            print_line(stderr, "%s", json_string_value(warning));
    if (client->wants_json)
        display_json(invitation);
    else
        print_line(stdout, "%s", text_or_dash(invitation, "url"));
    return EXIT_SUCCESS;
}

static json_t *remove_user(Client *client, const char *argument, GError **error)
{
    g_autoptr(json_t) query = json_pack("{so}", "name", name_of(argument, error));
    g_autoptr(json_t) page = query ? client_get(client, "/users", query, error) : NULL;
    const json_t *user = json_array_get(json_object_get(page, "users"), 0);
    if (page && !user)
        (void)fail(error, PROBLEM_NOT_FOUND, "there is no user \"%s\"; see \"dynpg list users\"", argument);
    g_autofree char *path = g_strdup_printf("/users/%" JSON_INTEGER_FORMAT, json_integer_at(user, "id"));
    return user ? client_send(client, "DELETE", path, NULL, error) : NULL;
}

int remove_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    if (!client_parse(client, &argc, &argv, "user NAME",
                      "Ends a person's tokens, sessions, invitations, share links and unfinished jobs.\n"
                      "Their results stay.\n"
                      "Examples:\n"
                      "  dynpg remove user member-a"))
        return EXIT_MISUSE;
    if (argc != 3 || strcmp(argv[1], "user") != 0)
        (void)invalid(&error, "name one user, as in \"dynpg remove user member-a\"");
    g_autoptr(json_t) removal = error ? NULL : remove_user(client, argv[2], &error);
    if (!removal)
        return report_by_cause(error);
    if (client->wants_json)
        display_json(removal);
    else
        print_line(
            stdout,
            "Removed %s, whose results stay. Ended: tokens %.0f, invitations %.0f, share links %.0f, jobs %.0f",
            text_or_dash(removal, "name"), json_number_at(removal, "tokens"),
            json_number_at(removal, "invitations"), json_number_at(removal, "shares"),
            json_number_at(removal, "jobs"));
    return EXIT_SUCCESS;
}

int revoke_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    if (!client_parse(client, &argc, &argv, "token ID",
                      "Ends one token, invitation or share link, by its id in \"dynpg list tokens\".\n"
                      "Examples:\n"
                      "  dynpg revoke token 4"))
        return EXIT_MISUSE;
    guint64 id = 0;
    if (argc != 3 || strcmp(argv[1], "token") != 0 ||
        !g_ascii_string_to_unsigned(argv[2], 10, 1, (guint64)MAX_COUNT, &id, NULL))
        (void)invalid(&error, "give one id of \"dynpg list tokens\", as in \"dynpg revoke token 4\"");
    g_autofree char *path = g_strdup_printf("/tokens/%" G_GUINT64_FORMAT, id);
    g_autoptr(json_t) answer = error ? NULL : client_send(client, "DELETE", path, NULL, &error);
    if (!answer)
        return report_by_cause(error);
    if (client->wants_json)
        display_json(answer);
    else
        print_line(stdout, "Revoked token %" G_GUINT64_FORMAT, id);
    return EXIT_SUCCESS;
}
