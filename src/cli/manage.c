/* The commands that are one request each: reproduce, share and import. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "cli/watch.h"
#include "protocol/token_request.h"

static json_t *post_to(Client *client, const Subject *subject, const char *action, const json_t *body,
                       GError **error)
{
    g_autofree char *path = g_strconcat(subject->path, action, NULL);
    return client_send(client, "POST", path, body, error);
}

int reproduce_command(int argc, char **argv)
{
    gboolean watches = false;
    g_autoptr(Client) client = client_new((GOptionEntry[]){WATCH_OPTION(&watches), {0}});
    g_autoptr(GError) error = NULL;
    Subject original;
    if (!client_parse(client, &argc, &argv, "experiment ID",
                      "Runs an experiment's jobs again as a new one, which is compared with it bit for bit. "
                      "External jobs are left out.\n"
                      "Examples:\n"
                      "  dynpg reproduce experiment 3 --watch"))
        return EXIT_MISUSE;
    bool is_ready = subject_read_experiment(&original, argc, argv, "reproduced", &error);
    g_autoptr(json_t) made = is_ready ? post_to(client, &original, "/reproduce", NULL, &error) : NULL;
    if (!made)
        return report_by_cause(error);
    Subject subject = subject_of(SUBJECT_EXPERIMENT, json_integer_at(made, "id"));
    subject_mention_notes(made);
    if (watches)
        return watch(client, &subject, made);
    subject_announce(client, &subject, made);
    return EXIT_SUCCESS;
}

static json_t *share(Client *client, const Subject *subject, GError **error)
{
    /* An id alone is a job's everywhere else, and a guess here could publish the wrong thing. */
    if (subject->kind != SUBJECT_EXPERIMENT) {
        (void)invalid(error, "only experiments can be shared, as in \"dynpg share experiment 3\"; \"dynpg submit "
                             "--experiment\" makes one of a single job");
        return NULL;
    }
    g_autoptr(json_t) body = options_values(client->options, share_fields);
    return post_to(client, subject, "/shares", body, error);
}

int share_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    Subject subject;
    options_add_fields(client->options, share_fields);
    if (!client_parse(client, &argc, &argv, "experiment ID",
                      "Prints a link with which anyone can read the experiment, and nothing else.\n"
                      "Examples:\n"
                      "  dynpg share experiment 3 --expires-in 86400"))
        return EXIT_MISUSE;
    g_autoptr(json_t) link =
        subject_read(&subject, argc, argv, SUBJECT_EXPERIMENT, &error) ? share(client, &subject, &error) : NULL;
    if (!link)
        return report_by_cause(error);
    if (client->wants_json)
        display_json(link);
    else
        print_line(stdout, "%s", text_or_dash(link, "url"));
    return EXIT_SUCCESS;
}

/* What a bundle brought: the remarks on its MDPs, and its jobs' warnings. */
static bool describe_import(Client *client, const Subject *experiment, GError **error)
{
    g_autoptr(json_t) jobs = subject_jobs(client, experiment, error);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(jobs) && !*error; i++) {
        Subject mdp =
            subject_of(SUBJECT_MDP, json_integer_value(json_at_path(json_array_get(jobs, i), "spec.mdp")));
        g_autoptr(json_t) document =
            g_hash_table_add(seen, g_strdup(mdp.path)) ? client_get(client, mdp.path, NULL, error) : NULL;
        g_autofree char *opening = g_strconcat("Read ", mdp.name, NULL);
        if (json_array_size(json_object_get(document, "remarks")))
            describe_mdp(opening, document, json_number_at(document, "gamma"));
    }
    notices_warn(client->notices, jobs, NULL);
    return !*error;
}

int import_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    if (!client_parse(client, &argc, &argv, "BUNDLE",
                      "Stores a bundle from \"dynpg run\" or \"dynpg export\" as a new experiment.\n"
                      "Examples:\n"
                      "  dynpg import experiment-3-bundle.npz"))
        return EXIT_MISUSE;
    g_autoptr(FILE) file = argc == 2 ? fopen(argv[1], "re") : NULL;
    if (argc != 2)
        (void)invalid(&error, "name one bundle, as in \"dynpg import bundle.npz\"");
    else if (!file)
        (void)invalid(&error, "%s: %s", argv[1], g_strerror(errno));
    g_autoptr(json_t) made =
        file ? client_upload(client, "/experiments/import", file, argv[1], NULL, &error) : NULL;
    if (!made)
        return report_by_cause(error);
    Subject subject = subject_of(SUBJECT_EXPERIMENT, json_integer_at(made, "id"));
    subject_announce(client, &subject, made);
    /* The import itself has succeeded, and a script must not repeat it. */
    if (!describe_import(client, &subject, &error))
        report(error);
    return EXIT_SUCCESS;
}
