/* The commands that only read: list and show. */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/quantities.h"
#include "cli/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "protocol/query.h"
#include "spec/fields.h"

static const struct {
    const char *name;
    const Field *query;
    const char *columns[13];
} lists[] = {
    {"jobs",
     job_list_query,
     {"id", "state", "progress", "spec.algorithm", "spec.network.hidden", "spec.mdp", "gap", "closed",
      "optimal_value", "experiment", "owner", "name"}},
    {"experiments", list_query, {"id", "state", "progress", "progress.jobs", "owner", "created", "name"}},
    {"mdps", list_query, {"id", "state_count", "transition_count", "gamma", "owner", "created", "name"}},
    {"generators", no_query, {"name", "gamma", "params"}},
    {"users",
     page_query,
     {"name", "role", "status", "last_used", "jobs.running", "jobs.queued", "jobs.paused", "stored_bytes"}},
    {"tokens", page_query, {"id", "kind", "user", "role", "experiment", "last_used", "expires"}},
};

static const struct {
    const char *path, *heading;
    Quantity (*write)(const json_t *value);
} measures[] = {
    {"gap", "mean gap", quantity_gap},
    {"closed", "closed", quantity_share},
    {"optimal_value", "V*", quantity_value},
    {"uniform_gap", "uniform policy's gap", quantity_gap},
    {"resolution", "resolution", quantity_gap},
    {"stored_bytes", "stored", quantity_bytes},
    {"spec.network.hidden", "network", quantity_widths},
};

static const char *heading_of(const char *path, const char *otherwise)
{
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        if (strcmp(path, measures[i].path) == 0)
            return measures[i].heading;
    return otherwise;
}

static void add_names(Table *table, const json_t *list)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", text_or_dash(json_array_get(list, i), "name"));
    table_add(table, "%s", names->len ? names->str : "-");
}

/* Whether this is the gap of a job in which some run's policy does not end. */
static bool lacks_value(const json_t *document, const char *path)
{
    return strcmp(path, "gap") == 0 && json_number_at(document, "without_value") > 0;
}

static void add_member(Table *table, const json_t *document, const char *path)
{
    const json_t *value = json_at_path(document, path);
    if (lacks_value(document, path)) {
        table_add(table, NO_VALUE);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        if (strcmp(path, measures[i].path) == 0) {
            table_add(table, "%s", measures[i].write(value).text);
            return;
        }
    if (strcmp(path, "progress") == 0)
        table_add(table, "%.0f%%", floor(100 * json_number_at(value, "fraction")));
    else if (strcmp(path, "spec.algorithm") == 0 && json_at_path(document, "spec.method"))
        table_add(table, "%s (external)", text_or_dash(json_member(document, "spec"), "method"));
    else if (strcmp(path, "params") == 0 && json_is_array(value))
        add_names(table, value);
    else if (strcmp(path, "expires") == 0 && json_is_true(json_object_get(document, "expired")))
        table_add(table, "expired");
    else
        table_add_json(table, value);
}

static void print_list(const json_t *page, const char *name, const char *const *columns)
{
    const json_t *rows = json_object_get(page, name);
    g_autoptr(Table) table = table_new();
    for (size_t k = 0; columns[k]; k++)
        table_add(table, "%s",
                  heading_of(columns[k], strchr(columns[k], '.') ? strchr(columns[k], '.') + 1 : columns[k]));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        table_start_row(table);
        for (size_t k = 0; columns[k]; k++)
            add_member(table, json_array_get(rows, i), columns[k]);
    }
    if (json_array_size(rows))
        table_print(table);
    fflush(stdout);
    if ((double)json_array_size(rows) < json_number_at(page, "total"))
        print_line(stderr, "%zu of %.0f %s; see --limit and --offset", json_array_size(rows),
                   json_number_at(page, "total"), name);
    else if (!json_array_size(rows))
        print_line(stderr, "No %s", name);
}

static bool check_filters(const json_t *query, const Field *known, const char *path, GError **error)
{
    g_autoptr(json_t) unknown = json_copy((json_t *)query);
    for (const Field *field = known; field->name; field++)
        json_object_del(unknown, field->name);
    return !json_object_size(unknown) ||
           invalid(error, "--%s: does not apply to %s", json_object_iter_key(json_object_iter(unknown)), path + 1);
}

int list_command(int argc, char **argv)
{
    const Field *filters = job_list_query;
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    options_add_fields(client->options, filters);
    if (!client_parse(client, &argc, &argv, "[jobs|experiments|mdps|generators|users|tokens]",
                      "Lists the server's jobs, or what else is named. The filters combine.\n"
                      "Examples:\n"
                      "  dynpg list --state running\n"
                      "  dynpg list --where 'schedule.step_size>=0.1,update=natural'\n"
                      "  dynpg list experiments --tag paper --limit 10"))
        return EXIT_MISUSE;
    size_t which = 0;
    while (argc > 1 && which < G_N_ELEMENTS(lists) && strcmp(argv[1], lists[which].name) != 0)
        which++;
    if (argc > 2 || which == G_N_ELEMENTS(lists)) {
        (void)invalid(&error, "there is no list \"%s\"; see \"dynpg list --help\"", argv[argc - 1]);
        return report_by_cause(error);
    }
    g_autofree char *path = g_strconcat("/", lists[which].name, NULL);
    g_autoptr(json_t) query = options_texts(client->options, filters);
    g_autoptr(json_t) page =
        check_filters(query, lists[which].query, path, &error) ? client_get(client, path, query, &error) : NULL;
    if (!page)
        return report_by_cause(error);
    if (client->wants_json) {
        display_json(page);
    } else {
        print_list(page, lists[which].name, lists[which].columns);
        notices_warn(client->notices, json_object_get(page, "jobs"), NULL);
        notices_explain_waiting(client->notices, json_object_get(page, "jobs"), NULL);
    }
    return EXIT_SUCCESS;
}

static void add_detail(Table *table, const json_t *document, const char *path)
{
    const json_t *value = json_at_path(document, path);
    bool is_empty = !value || (json_is_array(value) && !json_array_size(value)) ||
                    (strcmp(path, "without_value") == 0 && json_number_value(value) == 0);
    if (is_empty && !lacks_value(document, path))
        return;
    /* A line for each, so that none is cut short, and a comma in a tag does not look like two tags. */
    if (strcmp(path, "tags") == 0 || strcmp(path, "remarks") == 0) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            table_start_row(table);
            table_add(table, "%s", i ? "" : path);
            table_add_json(table, json_array_get(value, i));
        }
        return;
    }
    table_start_row(table);
    table_add(table, "%s", heading_of(path, path));
    add_member(table, document, path);
}

/* The fields that only an external job has. */
static void add_method(Table *table, const json_t *spec)
{
    add_detail(table, spec, "method");
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(spec, "params"), name, value) {
        table_start_row(table);
        table_add(table, "params.%s", name);
        table_add_json(table, value);
    }
    add_detail(table, spec, "timeout");
}

static void print_details(const Subject *subject, json_t *document)
{
    g_autoptr(Table) table = table_new();
    table_add(table, "%s", subject->name);
    table_add(table, " ");
    const char *name;
    json_t *value;
    json_object_foreach (document, name, value)
        if (!g_strv_contains(
                (const char *[]){"id", "spec", "jobs", "revision", "warnings", "waiting_for", "given", NULL}, name))
            add_detail(table, document, name);
    for (const Field *field = spec_fields; field->name; field++)
        if (!(field->flags & FIELD_GROUP))
            add_detail(table, json_object_get(document, "spec"), field->name);
    add_method(table, json_object_get(document, "spec"));
    table_print(table);
    putchar('\n');
}

int show_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    Subject subject;
    if (!client_parse(client, &argc, &argv, "[job|experiment|mdp] ID",
                      "Shows a job, an experiment or an MDP as it is now, with the results so far.\n"
                      "Examples:\n"
                      "  dynpg show experiment 3\n"
                      "  dynpg show 7 --json | jq .spec >job.json"))
        return EXIT_MISUSE;
    g_autoptr(json_t) document = subject_read(&subject, argc, argv, SUBJECT_MDP, &error)
                                     ? client_get(client, subject.path, NULL, &error)
                                     : NULL;
    g_autoptr(json_t) results = document ? subject_results(client, &subject, document, &error) : NULL;
    if (!results)
        return report_by_cause(error);
    if (!client->wants_json)
        print_details(&subject, document);
    subject_present(client, &subject, document, results);
    subject_explain_waiting(client, &subject, document, NULL);
    return EXIT_SUCCESS;
}
