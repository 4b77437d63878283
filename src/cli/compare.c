#include <stdlib.h>
#include <string.h>

#include "cli/chart.h"
#include "cli/commands.h"
#include "cli/download.h"
#include "cli/output.h"
#include "cli/results.h"
#include "cli/selection.h"
#include "cli/subject.h"
#include "cli/terminal.h"

/* The server checks them. */
static const Field question_fields[] = {
    {"tag", FIELD_TEXT, .help = "Compares the jobs with this tag."},
    {"where", FIELD_TEXT,
     .help = "Of a tag's or an experiment's jobs, only those whose spec meets these conditions."},
    {"epsilon", FIELD_TEXT, .help = "In place of each job's own ε."},
    {"metric", FIELD_CHOICE, .help = "What is measured. Default: gap.",
     .choices = (const char *const[]){"gap", "gap_max", NULL}},
    {"baseline", FIELD_TEXT, .help = "The id of the job that the others are held against. Default: the first."},
    {0},
};

static bool choose_jobs(Client *client, Download *download, int argc, char **argv, GError **error)
{
    Subject experiment;
    download->query = options_texts(client->options, question_fields);
    if ((argc > 1) == (json_member(download->query, "tag") != NULL))
        return invalid(error, "name either jobs, an experiment or a --tag; see \"dynpg compare --help\"");
    if (argc > 1 && strcmp(argv[1], "experiment") == 0) {
        if (!subject_read(&experiment, argc, argv, SUBJECT_EXPERIMENT, error))
            return false;
        download->path = g_strconcat(experiment.path, "/comparison", NULL);
        return true;
    }
    GString *path = g_string_new("/comparison");
    g_autoptr(json_t) ids = argc > 1 ? selection_read(client, argc, argv, error) : NULL;
    for (size_t i = 0; i < json_array_size(ids); i++)
        g_string_append_printf(path, "%s%" JSON_INTEGER_FORMAT,
                               i ? "," : "?jobs=", json_integer_value(json_array_get(ids, i)));
    download->path = g_string_free(path, false);
    return !*error;
}

static bool show(Client *client, const Download *download, GError **error)
{
    g_autoptr(json_t) comparison = client_get(client, download->path, download->query, error);
    if (!comparison)
        return false;
    const json_t *jobs = json_member(comparison, "jobs");
    if (client->wants_json) {
        display_json(comparison);
    } else {
        display_comparison(comparison);
        json_object_set_new(download->query, "points", json_sprintf("%d", CHART_POINTS));
        g_autoptr(GError) ignored = NULL;
        g_autoptr(json_t) curves = json_array_size(jobs) <= CHART_MOST_JOBS
                                       ? client_get(client, download->path, download->query, &ignored)
                                       : NULL;
        putchar('\n');
        chart_print(curves);
    }
    fflush(stdout);
    g_autofree char *missing = jobs_text(json_member(comparison, "missing"));
    if (json_array_size(json_member(comparison, "missing")))
        print_line(stderr, "dynpg: deleted, and so left out: %s", missing);
    notices_warn(client->notices, jobs, NULL);
    return true;
}

static bool save(Client *client, Download *download, GError **error)
{
    if (!download_choose_format(download, (const char *[]){"csv", "json", "latex", NULL}, error))
        return fail_at(error, "a comparison ");
    if (!download->output)
        download->output = g_strdup("-");
    return download_for_user(client, download, error);
}

int compare_command(int argc, char **argv)
{
    g_auto(Download) download = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(Client) client = client_new((GOptionEntry[]){
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &download.format,
         "Default: by the output's name, or else a table to read.", "csv|json|latex"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &download.output, "Saves the comparison in this file.", "FILE"},
        FORCE_OPTION(&download.overwrites),
        {0}});
    options_add_fields(client->options, question_fields);
    if (!client_parse(
            client, &argc, &argv, "[job|experiment] ID...",
            "Shows jobs side by side: those that are named, those of an experiment, or those with a tag.\n"
            "Examples:\n"
            "  dynpg compare 3 7-12\n"
            "  dynpg compare --tag paper -o table.tex\n"
            "  dynpg compare experiment 3 --where algorithm=ppo --epsilon 0.1"))
        return EXIT_MISUSE;
    if (!choose_jobs(client, &download, argc, argv, &error))
        return report_by_cause(error);
    bool is_done =
        download.format || download.output ? save(client, &download, &error) : show(client, &download, &error);
    return is_done ? EXIT_SUCCESS : report_by_cause(error);
}
