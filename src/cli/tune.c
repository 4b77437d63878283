/* From a sweep to a result: rank, confirm, and tune, which submits the sweep and then does both. */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/download.h"
#include "cli/dry_run.h"
#include "cli/job_options.h"
#include "cli/output.h"
#include "cli/ranking.h"
#include "cli/submit.h"
#include "cli/terminal.h"
#include "cli/watch.h"
#include "protocol/terms.h"

enum { USUAL_SEEDS = 10 };

static const Field fresh_seeds = {
    "seeds", FIELD_COUNT, 0, "The runs of each winner on fresh seeds. Default: as in the sweep.", 1, .max = 1e6};
static const char *const paper_formats[] = {"latex", "svg"};

typedef struct {
    Client *client;
    char *stem; /* of the files' names */
    gboolean overwrites;
} Tuning;

static void tuning_clear(Tuning *tuning)
{
    client_free(tuning->client);
    g_free(tuning->stem);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tuning, tuning_clear)

static void tuning_init(Tuning *tuning, const char *seeds_option)
{
    tuning->client = client_new((GOptionEntry[]){
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &tuning->stem,
         "Writes the table as NAME.tex and the figure as NAME.svg. Default: a name such as experiment-4-ranking.",
         "NAME"},
        FORCE_OPTION(&tuning->overwrites),
        {0}});
    options_add_field(tuning->client->options, &ranking_by, NULL);
    options_add_field(tuning->client->options, &fresh_seeds, seeds_option);
}

static json_t *query_of(const Client *client)
{
    return json_pack("{so*}", "by", json_string_nocheck(options_text(client->options, &ranking_by)));
}

static char *file_name(const char *stem, const char *format)
{
    size_t length = strlen(stem);
    if (g_str_has_suffix(stem, ".tex") || g_str_has_suffix(stem, ".svg"))
        length -= strlen(".tex");
    return g_strdup_printf("%.*s.%s", (int)length, stem, download_suffix(format));
}

/* Before the work, so that a mistake costs nothing. */
static bool check_options(const Tuning *tuning, GError **error)
{
    for (size_t i = 0; tuning->stem && i < G_N_ELEMENTS(paper_formats); i++) {
        g_auto(NewFile) trial = {0};
        g_autofree char *name = file_name(tuning->stem, paper_formats[i]);
        if (!output_open(&trial, name, tuning->overwrites, error))
            return false;
    }
    const char *seeds = options_text(tuning->client->options, &fresh_seeds);
    g_autoptr(json_t) texts = json_pack("{so*}", fresh_seeds.name, json_string_nocheck(seeds));
    return fields_read_query((Field[]){fresh_seeds, {0}}, texts, &(uint64_t){0}, error) &&
           ranking_check_by(options_text(tuning->client->options, &ranking_by), error);
}

/* With the members `experiment` and `url` added. */
static json_t *rank(Client *client, const Subject *experiment, GError **error)
{
    g_autofree char *path = g_strconcat(experiment->path, "/ranking", NULL);
    g_autoptr(json_t) query = query_of(client);
    g_autoptr(json_t) ranking = client_get(client, path, query, error);
    if (ranking && !json_array_size(json_member(ranking, "groups")))
        (void)fail(error, PROBLEM_CONFLICT, "no job of %s has succeeded, so there is nothing to rank",
                   experiment->name);
    if (*error)
        return NULL;
    json_object_set_new(ranking, "experiment", json_integer(experiment->id));
    json_object_set_new(ranking, "url", json_sprintf("%s/#%s?show=ranking", client->target.url, experiment->path));
    return g_steal_pointer(&ranking);
}

static bool has_left_out(const json_t *ranking, JobState state)
{
    const json_t *jobs = json_member(ranking, "left_out");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (g_strcmp0(json_text_at(json_array_get(jobs, i), "state"), job_state_names[state]) == 0)
            return true;
    return false;
}

static json_t *rank_at_end(Client *client, const Subject *experiment, json_t *document, const char *command,
                           GError **error)
{
    const char *by = options_text(client->options, &ranking_by);
    g_autofree char *advice = g_strconcat("dynpg ", command, " ", experiment->name, by ? " --by " : "", by, NULL);
    g_autoptr(json_t) ended =
        has_ended(document) ? json_incref(document) : watch_to_end(client, experiment, document, advice, error);
    return ended ? rank(client, experiment, error) : NULL;
}

/* Returns the files' names. */
static json_t *write_files(const Tuning *tuning, const Subject *experiment, GError **error)
{
    g_autoptr(json_t) names = json_array();
    g_autofree char *usual = g_strdup_printf("experiment-%" G_GINT64_FORMAT "-ranking", experiment->id);
    for (size_t i = 0; i < G_N_ELEMENTS(paper_formats); i++) {
        g_auto(Download) download = {.format = g_strdup(paper_formats[i]),
                                     .output = file_name(tuning->stem ? tuning->stem : usual, paper_formats[i]),
                                     .overwrites = tuning->overwrites,
                                     .path = g_strconcat(experiment->path, "/ranking", NULL),
                                     .query = query_of(tuning->client)};
        if (!download_to_file(tuning->client, &download, error))
            return NULL;
        g_autofree char *name = g_filename_display_name(download.output);
        json_array_append_new(names, json_string(name));
    }
    return g_steal_pointer(&names);
}

static void present(const Client *client, const json_t *ranking)
{
    const json_t *files = json_member(ranking, "files");
    if (client->wants_json) {
        display_json(ranking);
        return;
    }
    ranking_display_scores(ranking);
    putchar('\n');
    for (size_t i = 0; i < json_array_size(files); i++)
        print_line(stdout, "Wrote %s", json_string_value(json_array_get(files, i)));
    print_line(stdout, "Dashboard: %s", text_or_dash(ranking, "url"));
}

static json_t *post_confirmation(Client *client, const Subject *sweep, GError **error)
{
    g_autofree char *path = g_strconcat(sweep->path, "/confirm", NULL);
    g_autoptr(json_t) query = query_of(client);
    json_object_set_new(query, "seeds", json_string_nocheck(options_text(client->options, &fresh_seeds)));
    return client_post(client, path, query, NULL, error);
}

/* Goes on from the ranking of a sweep that has ended, and returns the exit status. */
static int confirm(const Tuning *tuning, const Subject *sweep, json_t *tuned)
{
    Client *client = tuning->client;
    g_autoptr(GError) error = NULL;
    if (!client->wants_json)
        ranking_display_winners(tuned);
    fflush(stdout);
    g_autoptr(json_t) made = post_confirmation(client, sweep, &error);
    if (!made)
        return report_by_cause(error);
    Subject again = subject_of(SUBJECT_EXPERIMENT, json_integer_at(made, "id"));
    subject_mention_notes(made);
    g_autoptr(json_t) ranking = rank_at_end(client, &again, made, "rank", &error);
    if (!ranking)
        return report(error);
    json_object_set(ranking, "tuning", tuned);
    json_object_set_new(ranking, "files", write_files(tuning, &again, &error));
    present(client, ranking);
    if (!error && json_array_size(json_member(ranking, "left_out")))
        (void)fail(&error, PROBLEM_CONFLICT, "some winners did not succeed on fresh seeds; see \"dynpg show %s\"",
                   again.name);
    fflush(stdout);
    return error ? report(error) : EXIT_SUCCESS;
}

static void give_default(json_t *request, const char *name, json_t *value)
{
    json_t *base = json_member(request, "base");
    if (!json_member(base, name) && !json_member(json_member(request, "sweep"), name))
        json_object_set(base, name, value);
    json_decref(value);
}

static bool is_other_kind(const json_t *kind)
{
    return json_is_string(kind) && strcmp(json_string_value(kind), "auto") != 0;
}

static bool leaves_auto(const json_t *method)
{
    const json_t *sweep = json_member(method, "sweep"), *kinds = json_object_get(sweep, "schedule.kind"),
                 *schedules = json_member(sweep, "schedule");
    bool leaves = is_other_kind(json_at_path(json_member(method, "base"), "schedule.kind"));
    for (size_t i = 0; i < MAX(json_array_size(kinds), json_array_size(schedules)); i++)
        leaves = leaves || is_other_kind(json_array_get(kinds, i)) ||
                 is_other_kind(json_member(json_array_get(schedules, i), "kind"));
    return leaves;
}

/* The schedule auto often beats every setting of another, so a method that leaves it is tried under it too. */
static void add_untuned(json_t *methods)
{
    for (size_t i = 0, given = json_array_size(methods); i < given; i++) {
        if (!leaves_auto(json_array_get(methods, i)))
            continue;
        json_t *method = json_deep_copy(json_array_get(methods, i)), *values;
        const char *path;
        void *next;
        json_object_foreach_safe(json_member(method, "sweep"), next, path, values)
        {
            if (g_str_has_prefix(path, "schedule"))
                json_object_del(json_member(method, "sweep"), path);
        }
        json_set_path(method, "base.schedule", json_pack("{ss}", "kind", "auto"));
        json_array_append_new(methods, method);
    }
}

/* Only sampled runs have seeds on which a winner can be confirmed. */
static json_t *tuning_request(const Options *options, GError **error)
{
    json_t *request = job_options_request(options, true, error);
    if (request && !json_member(request, "jobs") && !json_member(request, "base"))
        json_object_set_new(request, "base", json_object());
    give_default(request, "gradient", json_string("sampled"));
    if (g_strcmp0(json_string_value(json_at_path(request, "base.gradient")), "exact") != 0)
        give_default(request, "seeds", json_integer(USUAL_SEEDS));
    add_untuned(json_member(request, "methods"));
    return request;
}

static const char tune_summary[] =
    "Tries each method's settings on each model, and runs the winners again on fresh seeds. It then ranks the "
    "methods, "
    "and writes a LaTeX table and a figure. Gradients are sampled, with 10 seeds, unless you say otherwise. A "
    "setting "
    "that fails is left out. A --method with a schedule of its own is tried under auto too. " MODELS_HELP
    " A number is the id of a stored MDP. " JOB_OPTIONS_HELP "\n"
    "Examples:\n"
    "  dynpg tune frozen_lake garnet:states=20,seed=1..5 --gamma 0.9 --stop-interactions 1e5 -o result \\\n"
    "      --method pg,npg:schedule=constant,schedule.step_size=log:0.001:10:5 \\\n"
    "      --method trpo:kl=0.001,0.01,0.1 --method dynpg\n"
    "  dynpg tune chain:states=10,20,40 --algorithm ppo --clip 0.1,0.2,0.4 --passes 1..4 --by passes";

int tune_command(int argc, char **argv)
{
    gboolean is_dry_run = false;
    g_auto(Tuning) tuning = {0};
    g_autoptr(GError) error = NULL;
    tuning_init(&tuning, "fresh-seeds");
    Client *client = tuning.client;
    options_add_entries(client->options, (GOptionEntry[]){DRY_RUN_OPTION(&is_dry_run), {0}});
    job_options_add(client->options);
    if (!client_parse(client, &argc, &argv, "MDP...", tune_summary))
        return EXIT_MISUSE;
    g_autoptr(Models) models =
        check_options(&tuning, &error) ? models_read(client->options, argc - 1, argv + 1, true, &error) : NULL;
    g_autoptr(json_t) request = models ? tuning_request(client->options, &error) : NULL;
    g_autoptr(json_t) made = request ? submit(client, models, request, is_dry_run, &error) : NULL;
    if (!made)
        return error ? report_by_cause(error) : EXIT_SUCCESS;
    Subject sweep = subject_of(SUBJECT_EXPERIMENT, json_integer_at(made, "id"));
    g_autoptr(json_t) tuned = rank_at_end(client, &sweep, made, "confirm", &error);
    /* Whoever cancels a sweep does not want more jobs in its place. */
    if (has_left_out(tuned, JOB_CANCELLED))
        (void)fail(&error, PROBLEM_CONFLICT, "jobs were cancelled; \"dynpg confirm %s\" goes on without them",
                   sweep.name);
    return error ? report_by_cause(error) : confirm(&tuning, &sweep, tuned);
}

int confirm_command(int argc, char **argv)
{
    g_auto(Tuning) tuning = {0};
    g_autoptr(GError) error = NULL;
    Subject sweep;
    tuning_init(&tuning, "seeds");
    Client *client = tuning.client;
    if (!client_parse(
            client, &argc, &argv, "experiment ID",
            "Waits for a sweep to end, and runs each method's best setting on each model again on fresh "
            "seeds, as a new experiment. It then ranks the methods, and writes a LaTeX table and a figure.\n"
            "Examples:\n"
            "  dynpg confirm experiment 3 --seeds 50 -o result"))
        return EXIT_MISUSE;
    bool is_ready =
        subject_read_experiment(&sweep, argc, argv, "confirmed", &error) && check_options(&tuning, &error);
    g_autoptr(json_t) document = is_ready ? client_get(client, sweep.path, NULL, &error) : NULL;
    g_autoptr(json_t) tuned = document ? rank_at_end(client, &sweep, document, "confirm", &error) : NULL;
    return tuned ? confirm(&tuning, &sweep, tuned) : report_by_cause(error);
}

int rank_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    Subject experiment;
    options_add_field(client->options, &ranking_by, NULL);
    if (!client_parse(client, &argc, &argv, "experiment ID",
                      "Shows each method's best setting on each model, and ranks the methods by the runs of those. "
                      "\"dynpg export --part ranking\" saves the table and the figure.\n"
                      "Examples:\n"
                      "  dynpg rank experiment 3\n"
                      "  dynpg rank experiment 3 --by algorithm,update"))
        return EXIT_MISUSE;
    g_autoptr(json_t) ranking = subject_read_experiment(&experiment, argc, argv, "ranked", &error)
                                    ? rank(client, &experiment, &error)
                                    : NULL;
    if (!ranking)
        return report_by_cause(error);
    if (!client->wants_json)
        ranking_display_winners(ranking);
    present(client, ranking);
    return EXIT_SUCCESS;
}
