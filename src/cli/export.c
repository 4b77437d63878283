#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/download.h"
#include "cli/output.h"
#include "cli/ranking.h"
#include "cli/subject.h"

/* The first part of a kind, and the first format of a part, are the defaults. */
typedef struct {
    SubjectKind kind;
    const char *name, *formats[5];
    bool is_of_one_seed, has_groups;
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
    {SUBJECT_EXPERIMENT, "comparison", {"csv", "json", "latex"}},
    {SUBJECT_EXPERIMENT, "ranking", {"csv", "json", "latex", "svg"}, .has_groups = true},
    {SUBJECT_MDP, "definition", {"json", "csv", "npz"}},
    {SUBJECT_MDP, "solution", {"json"}},
};

typedef struct {
    char *part, *seed;
    Download download;
} Order;

static void order_clear(Order *order)
{
    g_free(order->part);
    g_free(order->seed);
    download_clear(&order->download);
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

static bool complete_order(Order *order, const Subject *subject, const char *by, GError **error)
{
    const Part *part = find_part(subject, order->part, error);
    Download *download = &order->download;
    if (!part)
        return false;
    if (order->seed && !part->is_of_one_seed)
        return invalid(error, "--seed: does not apply to --part %s", part->name);
    if (by && !part->has_groups)
        return invalid(error, "--by: does not apply to --part %s", part->name);
    if (!download_choose_format(download, part->formats, error))
        return fail_at(error, "--part %s ", part->name);
    if (!download->output)
        download->output =
            g_strdelimit(g_strdup_printf("%s-%s%s%s.%s", subject->name, part->name, order->seed ? "-" : "",
                                         order->seed ? order->seed : "", download_suffix(download->format)),
                         " /", '-');
    download->path = g_strdup_printf("%s/%s", subject->path, part->name);
    download->has_one_format = strcmp(part->formats[0], "npz") == 0;
    download->query =
        json_pack("{so* so*}", "seed", json_string_nocheck(order->seed), "by", json_string_nocheck(by));
    return true;
}

int export_command(int argc, char **argv)
{
    g_auto(Order) order = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) part_names = g_string_new(NULL);
    g_autofree char *format_names = g_strjoinv("|", (char **)download_formats);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(part_names, "%s%s", i ? "|" : "", parts[i].name);
    g_autoptr(Client) client = client_new((GOptionEntry[]){
        {"part", 0, 0, G_OPTION_ARG_FILENAME, &order.part,
         "What to export. Default: a job's runs, an experiment's bundle, an MDP's definition.", part_names->str},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &order.download.format,
         "Default: by the output's name, or the part's usual one.", format_names},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &order.seed,
         "Whose policy, weights, trace or decomposition. Default: the job's first.", "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &order.download.output,
         "The file, or - for standard output. Default: a name such as job-7-runs.csv.", "FILE"},
        FORCE_OPTION(&order.download.overwrites),
        {0}});
    Subject subject;
    options_add_field(client->options, &ranking_by, NULL);
    if (!client_parse(client, &argc, &argv, "[job|experiment|mdp] ID",
                      "Saves results or a model as a file, whole or not at all.\n"
                      "Examples:\n"
                      "  dynpg export experiment 3\n"
                      "  dynpg export experiment 3 --part ranking -o ranking.tex\n"
                      "  dynpg export experiment 3 --part ranking -o ranking.svg\n"
                      "  dynpg export 7 --part trace --seed 12 -o trace.npz\n"
                      "  dynpg export 7 --part weights -o weights.json\n"
                      "  dynpg export 7 --part summary -o - | head"))
        return EXIT_MISUSE;
    return subject_read(&subject, argc, argv, SUBJECT_MDP, &error) &&
                   complete_order(&order, &subject, options_text(client->options, &ranking_by), &error) &&
                   download_for_user(client, &order.download, &error)
               ? EXIT_SUCCESS
               : report_by_cause(error);
}
