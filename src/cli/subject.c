#include "cli/subject.h"

#include <string.h>

#include "cli/chart.h"
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/results.h"
#include "cli/terminal.h"

static const char *const kind_names[] = {"job", "experiment", "mdp"};

Subject subject_of(SubjectKind kind, int64_t id)
{
    Subject subject = {kind, id};
    g_snprintf(subject.name, sizeof subject.name, "%s %" G_GINT64_FORMAT, kind_names[kind], id);
    g_snprintf(subject.path, sizeof subject.path, "/%ss/%" G_GINT64_FORMAT, kind_names[kind], id);
    return subject;
}

bool subject_read(Subject *subject, int argc, char **argv, SubjectKind last, GError **error)
{
    const char *known[G_N_ELEMENTS(kind_names) + 1] = {0};
    SubjectKind kind = SUBJECT_JOB;
    gint64 id = 0;
    for (SubjectKind each = SUBJECT_JOB; each <= MIN(last, SUBJECT_MDP); each++) {
        known[each] = kind_names[each];
        kind = argc == 3 && strcmp(argv[1], known[each]) == 0 ? each : kind;
    }
    if (argc == 3 && !g_strv_contains(known, argv[1])) {
        g_autofree char *choices = join_choices(known);
        return invalid(error, "the word before the id must be %s, not \"%s\"", choices, argv[1]);
    }
    if (argc < 2 || argc > 3 || !g_ascii_string_to_signed(argv[argc - 1], 10, 1, INT64_MAX, &id, NULL))
        return invalid(error, "name one id, as in \"dynpg %s experiment 3\"; see \"dynpg %s --help\"", argv[0],
                       argv[0]);
    *subject = subject_of(kind, id);
    return true;
}

bool subject_read_experiment(Subject *subject, int argc, char **argv, const char *done, GError **error)
{
    return subject_read(subject, argc, argv, SUBJECT_EXPERIMENT, error) &&
           (subject->kind == SUBJECT_EXPERIMENT ||
            invalid(error, "only experiments can be %s, as in \"dynpg %s experiment 3\"", done, argv[0]));
}

void subject_mention_notes(const json_t *document)
{
    const char *notes = json_text_at(document, "notes");
    if (notes && *notes)
        print_line(stderr, "%s", notes);
}

json_t *subject_jobs(Client *client, const Subject *experiment, GError **error)
{
    g_autofree char *path = g_strconcat(experiment->path, "/jobs?sort=created&limit=100000", NULL);
    g_autoptr(json_t) page = client_get(client, path, NULL, error);
    return json_incref(json_object_get(page, "jobs"));
}

/* NULL without an error if it is forbidden: a share link reads a job, but compares only its whole experiment, and
 * not with the original. */
static json_t *get_if_allowed(Client *client, const char *path, GError **error)
{
    json_t *document = client_get(client, path, NULL, error);
    if (g_error_matches(*error, PROBLEM, PROBLEM_FORBIDDEN))
        g_clear_error(error);
    return document;
}

static char *comparison_path(const Subject *subject)
{
    return subject->kind == SUBJECT_JOB ? g_strdup_printf("/comparison?jobs=%" G_GINT64_FORMAT, subject->id)
                                        : g_strconcat(subject->path, "/comparison", NULL);
}

json_t *subject_curves(Client *client, const Subject *subject, const json_t *document)
{
    if (client->wants_json || json_array_size(json_object_get(document, "jobs")) > CHART_MOST_JOBS)
        return NULL;
    g_autofree char *path = comparison_path(subject);
    g_autofree char *with_points =
        g_strdup_printf("%s%cpoints=%d", path, strchr(path, '?') ? '&' : '?', CHART_POINTS);
    g_autoptr(GError) ignored = NULL;
    return client_get(client, with_points, NULL, &ignored);
}

json_t *subject_results(Client *client, const Subject *subject, const json_t *document, GError **error)
{
    if (subject->kind != SUBJECT_JOB && !json_array_size(json_object_get(document, "jobs")))
        return json_object();
    g_autofree char *path = comparison_path(subject);
    g_autoptr(json_t) results = subject_curves(client, subject, document);
    if (!results)
        results = get_if_allowed(client, path, error);
    if (results && json_member(document, "reproduces")) {
        g_autofree char *agreement = g_strconcat(subject->path, "/agreement", NULL);
        json_object_set_new(results, "agreement", get_if_allowed(client, agreement, error));
    }
    if (*error)
        return NULL;
    return results ? g_steal_pointer(&results) : json_object();
}

void subject_warn(const Client *client, json_t *document, const json_t *results, Bars *bars)
{
    g_autoptr(json_t) alone = json_pack("[O]", document);
    notices_warn(client->notices, json_member(results, "jobs"), bars);
    notices_warn(client->notices, alone, bars);
}

void subject_warn_of_jobs(Client *client, const Subject *experiment)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) jobs = subject_jobs(client, experiment, &error);
    notices_warn(client->notices, jobs, NULL);
    if (error)
        report(error);
}

void subject_explain_waiting(Client *client, const Subject *subject, json_t *document, Bars *bars)
{
    if (g_strcmp0(json_text_at(document, "state"), "queued") != 0)
        return;
    g_autofree char *path = g_strconcat(subject->path, "/jobs?state=queued&sort=created", NULL);
    g_autoptr(GError) ignored = NULL;
    g_autoptr(json_t) list = subject->kind == SUBJECT_JOB ? json_pack("{s[O]}", "jobs", document)
                                                          : client_get(client, path, NULL, &ignored);
    notices_explain_waiting(client->notices, json_object_get(list, "jobs"), bars);
}

void subject_present(const Client *client, const Subject *subject, json_t *document, json_t *results)
{
    g_autofree char *link = g_strconcat(client->target.url, "/#", subject->path, NULL);
    json_t *agreement = json_member(results, "agreement");
    if (client->wants_json) {
        json_object_set(document, "results", json_object_get(results, "jobs"));
        json_object_set(document, "agreement", agreement);
        json_object_set_new(document, "url", json_string(link));
        display_json(document);
    } else {
        if (json_object_size(results)) {
            display_comparison(results);
            putchar('\n');
        }
        chart_print(results);
        if (agreement) {
            display_agreement(agreement);
            putchar('\n');
        }
        print_line(stdout, "Dashboard: %s", link);
    }
    subject_warn(client, document, results, NULL);
}

void subject_announce(const Client *client, const Subject *subject, json_t *document)
{
    if (!client->wants_json)
        print_line(stdout, "%s: %s", subject->name, text_or_dash(document, "state"));
    subject_present(client, subject, document, NULL);
}
