#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/subject.h"
#include "cli/terminal.h"

/* The first part of a kind, and the first format of a part, are the defaults. */
typedef struct {
    SubjectKind kind;
    const char *name, *formats[4];
    bool is_of_one_seed;
} Part;

static const Part parts[] = {
    {SUBJECT_JOB, "runs", {"csv"}},
    {SUBJECT_JOB, "summary", {"csv", "json"}},
    {SUBJECT_JOB, "policy", {"csv", "json"}, true},
    {SUBJECT_JOB, "weights", {"json", "csv", "npz"}, true},
    {SUBJECT_JOB, "trace", {"csv", "json", "npz"}, true},
    {SUBJECT_JOB, "traces", {"npz"}},
    {SUBJECT_JOB, "decomposition", {"json"}, true},
    {SUBJECT_EXPERIMENT, "bundle", {"npz"}},
    {SUBJECT_EXPERIMENT, "comparison", {"csv", "json"}},
    {SUBJECT_MDP, "definition", {"json", "csv", "npz"}},
    {SUBJECT_MDP, "solution", {"json"}},
};
static const char *const formats[] = {"csv", "json", "npz", NULL};

typedef struct {
    char *part, *format, *seed, *output;
    gboolean overwrites;
    /* What follows from those. */
    char *path;
    json_t *query;
} Order;

static void order_clear(Order *order)
{
    g_free(order->part);
    g_free(order->format);
    g_free(order->seed);
    g_free(order->output);
    g_free(order->path);
    json_decref(order->query);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

static const Part *find_part(const Subject *subject, const char *name, GError **error)
{
    const char *known[G_N_ELEMENTS(parts) + 1] = {0};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].kind != subject->kind)
            continue;
        if (!name || strcmp(name, parts[i].name) == 0)
            return &parts[i];
        known[count++] = parts[i].name;
    }
    g_autofree char *choices = join_choices(known);
    (void)invalid(error, "--part: for %s it must be %s, not \"%s\"", subject->name, choices, name);
    return NULL;
}

static bool complete_order(Order *order, const Subject *subject, GError **error)
{
    const Part *part = find_part(subject, order->part, error);
    if (!part)
        return false;
    if (order->seed && !part->is_of_one_seed)
        return invalid(error, "--seed: does not apply to --part %s", part->name);
    const char *dot = order->output ? strrchr(order->output, '.') : NULL;
    if (!order->format)
        order->format = g_strdup(dot && g_strv_contains(formats, dot + 1) ? dot + 1 : part->formats[0]);
    if (!g_strv_contains(part->formats, order->format)) {
        g_autofree char *choices = join_choices(part->formats);
        return invalid(error, "--part %s comes as %s, not as %s", part->name, choices, order->format);
    }
    if (!order->output)
        order->output =
            g_strdelimit(g_strdup_printf("%s-%s%s%s.%s", subject->name, part->name, order->seed ? "-" : "",
                                         order->seed ? order->seed : "", order->format),
                         " /", '-');
    order->path = g_strdup_printf("%s/%s", subject->path, part->name);
    /* JSON is every route's default, and a route with one format takes none. */
    bool is_default = strcmp(order->format, "json") == 0 || strcmp(part->formats[0], "npz") == 0;
    order->query = json_pack("{ss* so*}", "format", is_default ? NULL : order->format, "seed",
                             json_string_nocheck(order->seed));
    return true;
}

static bool export_to_terminal(Client *client, const Order *order, GError **error)
{
    if (strcmp(order->format, "npz") == 0)
        return invalid(error, "an .npz is not for a terminal; name a file with --output");
    g_autoptr(FILE) file = tmpfile();
    if (!(file || fail_io(error, "make a temporary file")) ||
        !client_download(client, order->path, order->query, file, error))
        return false;
    rewind(file);
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;)
        print_line(stdout, "%s", g_strchomp(line));
    return true;
}

static bool export_to_stream(Client *client, const Order *order, FILE *stream, GError **error)
{
    return (stream || fail_io(error, "open the output")) &&
           (isatty(fileno(stream)) ? export_to_terminal(client, order, error)
                                   : client_download(client, order->path, order->query, stream, error)) &&
           (fflush(stream) == 0 || fail_io(error, "write the file"));
}

static bool export_to_file(Client *client, const Order *order, GError **error)
{
    g_auto(NewFile) output = {0};
    return output_open(&output, order->output, order->overwrites, error) &&
           client_download(client, order->path, order->query, output.file, error) &&
           new_file_publish(&output, error);
}

static bool export(Client *client, const Order *order, GError **error)
{
    if (strcmp(order->output, "-") == 0)
        return export_to_stream(client, order, stdout, error);
    if (output_is_special(order->output)) {
        g_autoptr(FILE) stream = fopen(order->output, "we");
        return export_to_stream(client, order, stream, error);
    }
    interrupt_catch();
    bool is_whole = export_to_file(client, order, error);
    interrupt_obey();
    if (!is_whole)
        return false;
    g_autofree char *name = g_filename_display_name(order->output);
    g_autoptr(json_t) receipt = json_pack("{ss}", "file", name);
    if (client->wants_json)
        display_json(receipt);
    else
        print_line(stdout, "Wrote %s", name);
    return true;
}

int export_command(int argc, char **argv)
{
    g_auto(Order) order = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) part_names = g_string_new(NULL);
    g_autofree char *format_names = g_strjoinv("|", (char **)formats);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(part_names, "%s%s", i ? "|" : "", parts[i].name);
    g_autoptr(Client) client = client_new((GOptionEntry[]){
        {"part", 0, 0, G_OPTION_ARG_FILENAME, &order.part,
         "What to export. Default: a job's runs, an experiment's bundle, an MDP's definition.", part_names->str},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &order.format,
         "Default: by the output's name, or the part's usual one.", format_names},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &order.seed,
         "Whose policy, weights, trace or decomposition. Default: the job's first.", "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &order.output,
         "The file, or - for standard output. Default: a name such as job-7-runs.csv.", "FILE"},
        FORCE_OPTION(&order.overwrites),
        {0}});
    Subject subject;
    if (!client_parse(client, &argc, &argv, "[job|experiment|mdp] ID",
                      "Saves results or a model as a file, whole or not at all.\n"
                      "Examples:\n"
                      "  dynpg export experiment 3\n"
                      "  dynpg export 7 --part trace --seed 12 -o trace.npz\n"
                      "  dynpg export 7 --part weights -o weights.json\n"
                      "  dynpg export 7 --part summary -o - | head"))
        return EXIT_MISUSE;
    return subject_read(&subject, argc, argv, SUBJECT_MDP, &error) && complete_order(&order, &subject, &error) &&
                   export(client, &order, &error)
               ? EXIT_SUCCESS
               : report_by_cause(error);
}
