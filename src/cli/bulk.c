/* The commands that change many jobs at once: cancel, delete and move. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/selection.h"
#include "cli/subject.h"
#include "cli/terminal.h"

#define SELECTION_HELP "Pick jobs by their ids, as in 3 7-12, or by filters, which combine."

/* Whether the arguments are "KIND ID", for another kind than a job. */
static bool names_other_kind(int argc, char **argv)
{
    return argc > 1 && g_ascii_isalpha(argv[1][0]) && !g_str_has_prefix(argv[1], "job");
}

static bool read_subject(const Client *client, Subject *subject, int argc, char **argv, SubjectKind last,
                         GError **error)
{
    return subject_read(subject, argc, argv, last, error) &&
           (!selection_has_filters(client->options) ||
            invalid(error, "filters pick jobs, and do not go with %s", subject->name));
}

/* Those that were done, less the unchanged, which come in the same order. */
static json_t *changed_jobs(const json_t *answer)
{
    json_t *changed = json_array(), *id;
    size_t i, unchanged = 0;
    json_array_foreach (json_member(answer, "done"), i, id)
        if (json_equal(id, json_array_get(json_member(answer, "unchanged"), unchanged)))
            unchanged++;
        else
            json_array_append(changed, id);
    return changed;
}

/* Posts the body, and says what was done and what was refused. Returns the exit status. */
static int change(Client *client, const char *path, const json_t *body, const char *done_word)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = client_send(client, "POST", path, body, &error);
    if (!answer)
        return report_by_cause(error);
    g_autoptr(json_t) done = changed_jobs(answer);
    const json_t *unchanged = json_member(answer, "unchanged"), *refused = json_member(answer, "refused");
    g_autofree char *ids = jobs_text(done);
    g_autofree char *place = json_member(answer, "experiment")
                                 ? g_strdup_printf(" into experiment %.0f", json_number_at(answer, "experiment"))
                                 : g_strdup("");
    if (client->wants_json)
        display_json(answer);
    else if (json_array_size(done))
        print_line(stdout, "%s %s%s", done_word, ids, place);
    if (!client->wants_json && json_array_size(unchanged)) {
        g_autofree char *ended = jobs_text(unchanged);
        print_line(stdout, "Had ended already: %s", ended);
    }
    fflush(stdout);
    for (size_t i = 0; i < json_array_size(refused); i++)
        print_line(stderr, "dynpg: %s", text_or_dash(json_array_get(refused, i), "detail"));
    return json_array_size(refused) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int cancel_one(Client *client, const Subject *subject)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_strconcat(subject->path, "/cancel", NULL);
    g_autoptr(json_t) document = client_send(client, "POST", path, NULL, &error);
    if (!document)
        return report_by_cause(error);
    subject_announce(client, subject, document);
    return EXIT_SUCCESS;
}

int cancel_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    Subject subject;
    selection_add_options(client->options);
    if (!client_parse(client, &argc, &argv, "[job|experiment] ID...",
                      "Ends jobs, or all jobs of an experiment. The results so far stay. " SELECTION_HELP "\n"
                      "Examples:\n"
                      "  dynpg cancel 7\n"
                      "  dynpg cancel experiment 3\n"
                      "  dynpg cancel --experiment 3 --where 'schedule.step_size>1'"))
        return EXIT_MISUSE;
    if (read_subject(client, &subject, argc, argv, SUBJECT_EXPERIMENT, &error))
        return cancel_one(client, &subject);
    if (names_other_kind(argc, argv))
        return report_by_cause(error);
    g_clear_error(&error);
    g_autoptr(json_t) body = json_pack("{so}", "jobs", selection_read(client, argc, argv, &error));
    return body ? change(client, "/jobs/cancel", body, "Ended") : report_by_cause(error);
}

static int delete_one(Client *client, int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    Subject subject;
    g_autoptr(json_t) answer = read_subject(client, &subject, argc, argv, SUBJECT_MDP, &error)
                                   ? client_send(client, "DELETE", subject.path, NULL, &error)
                                   : NULL;
    if (!answer)
        return report_by_cause(error);
    if (client->wants_json)
        display_json(answer);
    else
        print_line(stdout, "Deleted %s", subject.name);
    return EXIT_SUCCESS;
}

int delete_command(int argc, char **argv)
{
    gboolean is_sure = false;
    g_autoptr(Client) client =
        client_new((GOptionEntry[]){{"force", 'f', 0, G_OPTION_ARG_NONE, &is_sure,
                                     "Deletes the jobs that filters pick. Without it, they are only named."},
                                    {0}});
    g_autoptr(GError) error = NULL;
    selection_add_options(client->options);
    if (!client_parse(client, &argc, &argv, "[job|experiment|mdp] ID...",
                      "Deletes jobs with their results, an experiment with its jobs, or an MDP that no job "
                      "uses. " SELECTION_HELP "\n"
                      "Examples:\n"
                      "  dynpg delete 3 7-12\n"
                      "  dynpg delete --state failed --tag trial --force\n"
                      "  dynpg delete experiment 3"))
        return EXIT_MISUSE;
    if (names_other_kind(argc, argv))
        return delete_one(client, argc, argv);
    g_autoptr(json_t) body = json_pack("{so}", "jobs", selection_read(client, argc, argv, &error));
    if (body && !is_sure && selection_has_filters(client->options)) {
        g_autofree char *ids = jobs_text(json_member(body, "jobs"));
        (void)fail(&error, PROBLEM_CONFLICT, "the filters pick %s; --force deletes them", ids);
    }
    return error ? report_by_cause(error) : change(client, "/jobs/delete", body, "Deleted");
}

typedef struct {
    uint64_t id;
    const char *name;
    bool is_none;
} Destination;

static const Field destination_fields[] = {
    {"to", FIELD_COUNT, offsetof(Destination, id), "Into the experiment with this id.", 1, .max = MAX_COUNT},
    {"new", FIELD_TEXT, offsetof(Destination, name), "Into a new experiment of this name.", .max = 1e4},
    {"out", FIELD_FLAG, offsetof(Destination, is_none), .help = "Out of their experiments."},
    {0},
};

static json_t *read_destination(const Options *options, GError **error)
{
    g_autoptr(json_t) texts = options_texts(options, destination_fields);
    Destination to = {0};
    if (!fields_read_query(destination_fields, texts, &to, error))
        (void)fail_at(error, "--");
    else if ((to.id > 0) + (to.name != NULL) + to.is_none != 1)
        (void)invalid(error, "say where the jobs go, with one of --to ID, --new NAME and --out");
    else if (to.name && !g_utf8_validate(to.name, -1, NULL))
        (void)invalid(error, "--new: must be UTF-8");
    if (*error)
        return NULL;
    if (to.name)
        return json_pack("{ss}", "name", to.name);
    return to.id ? json_integer((json_int_t)to.id) : json_null();
}

int move_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    options_add_fields(client->options, destination_fields);
    selection_add_options(client->options);
    if (!client_parse(
            client, &argc, &argv, "ID...",
            "Puts jobs into an experiment, where they are compared, ranked and shared together. " SELECTION_HELP
            "\n"
            "Examples:\n"
            "  dynpg move 3 7-12 --to 2\n"
            "  dynpg move --tag paper --new 'For the paper'"))
        return EXIT_MISUSE;
    g_autoptr(json_t) destination = read_destination(client->options, &error);
    g_autoptr(json_t) ids = destination ? selection_read(client, argc, argv, &error) : NULL;
    g_autoptr(json_t) body = json_pack("{sO sO}", "jobs", ids, "experiment", destination);
    return body ? change(client, "/jobs/move", body, "Moved") : report_by_cause(error);
}
