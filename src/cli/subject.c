#include "cli/subject.h"

#include <string.h>

#include "cli/display.h"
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

json_t *subject_results(Client *client, const Subject *subject, const json_t *document, GError **error)
{
    if (subject->kind != SUBJECT_JOB && !json_array_size(json_object_get(document, "jobs")))
        return json_object();
    g_autofree char *path = subject->kind == SUBJECT_JOB
                                ? g_strdup_printf("/comparison?jobs=%" G_GINT64_FORMAT, subject->id)
                                : g_strconcat(subject->path, "/comparison", NULL);
    json_t *results = client_get(client, path, NULL, error);
    if (!g_error_matches(*error, PROBLEM, PROBLEM_FORBIDDEN))
        return results;
    /* A share link reads a job, but compares only its whole experiment. */
    g_clear_error(error);
    return json_object();
}

void subject_present(const Client *client, const Subject *subject, json_t *document, json_t *results,
                     const json_t *sweep)
{
    g_autofree char *link = g_strconcat(client->target.url, "/#", subject->path, NULL);
    if (client->wants_json) {
        json_object_set(document, "results", json_object_get(results, "jobs"));
        json_object_set_new(document, "url", json_string(link));
        display_json(document);
        return;
    }
    if (json_object_size(results)) {
        display_results(results, sweep);
        putchar('\n');
    }
    print_line(stdout, "Dashboard: %s", link);
}

void subject_announce(const Client *client, const Subject *subject, json_t *document)
{
    if (!client->wants_json)
        print_line(stdout, "%s: %s", subject->name, text_or_dash(document, "state"));
    subject_present(client, subject, document, NULL, NULL);
}
