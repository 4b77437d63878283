#include "cli/selection.h"

#include <string.h>

#include "protocol/query.h"

enum { MOST_SELECTED = 10000 };

static bool is_filter(const Field *field)
{
    return !g_strv_contains((const char *[]){"limit", "offset", "sort", "whole_specs", NULL}, field->name);
}

void selection_add_options(Options *options)
{
    for (const Field *field = job_list_query; field->name; field++)
        if (is_filter(field))
            options_add_field(options, field, NULL);
}

bool selection_has_filters(const Options *options)
{
    g_autoptr(json_t) filters = options_texts(options, job_list_query);
    return json_object_size(filters);
}

static bool check_count(double count, GError **error)
{
    return count <= MOST_SELECTED ||
           invalid(error, "that is %.0f jobs, and at most %d go at once", count, MOST_SELECTED);
}

/* The ids are the keys of an object, which keeps their order. */
static bool add_run(json_t *ids, const char *word, GError **error)
{
    g_auto(GStrv) ends = g_regex_split_simple("-|\\.\\.", word, G_REGEX_RAW, 0);
    guint count = g_strv_length(ends);
    gint64 first, last;
    if (count < 1 || count > 2 || !g_ascii_string_to_signed(ends[0], 10, 1, (gint64)MAX_COUNT, &first, NULL) ||
        !g_ascii_string_to_signed(ends[count - 1], 10, first, (gint64)MAX_COUNT, &last, NULL))
        return invalid(error, "\"%s\" is neither a job's id nor a run of them, such as 4-9", word);
    if (!check_count((double)(last - first + 1), error))
        return false;
    for (gint64 id = first; id <= last; id++) {
        g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, id);
        json_object_set_new(ids, key, json_integer(id));
    }
    return check_count((double)json_object_size(ids), error);
}

static json_t *read_ids(char **arguments, int count, GError **error)
{
    g_autoptr(json_t) by_text = json_object();
    for (int i = 0; i < count; i++) {
        g_auto(GStrv) words = g_strsplit(arguments[i], ",", -1);
        for (char **word = words; *word; word++)
            if (**word && !add_run(by_text, *word, error))
                return NULL;
    }
    if (!json_object_size(by_text)) {
        (void)invalid(error, "the list of ids is empty");
        return NULL;
    }
    json_t *ids = json_array(), *id;
    const char *key;
    json_object_foreach (by_text, key, id)
        json_array_append(ids, id);
    return ids;
}

/* An empty one, as from a shell's unset variable, would let every job pass. */
static bool check_filters(json_t *filters, GError **error)
{
    const char *name;
    json_t *text;
    json_object_foreach (filters, name, text)
        if (strspn(json_string_value(text), " \t\n") == json_string_length(text))
            return invalid(error, "--%s: needs a value", name);
    return true;
}

static json_t *find_ids(Client *client, GError **error)
{
    g_autoptr(json_t) filters = options_texts(client->options, job_list_query);
    g_autofree char *path = g_strdup_printf("/jobs?sort=created&limit=%d", MOST_SELECTED);
    g_autoptr(json_t) page = check_filters(filters, error) ? client_get(client, path, filters, error) : NULL;
    const json_t *jobs = json_member(page, "jobs");
    if (!page || !check_count(json_number_at(page, "total"), error) ||
        !(json_array_size(jobs) || fail(error, PROBLEM_NOT_FOUND, "no job passes the filters")))
        return NULL;
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(jobs); i++)
        json_array_append(ids, json_member(json_array_get(jobs, i), "id"));
    return ids;
}

json_t *selection_read(Client *client, int argc, char **argv, GError **error)
{
    int first = argc > 1 && (strcmp(argv[1], "job") == 0 || strcmp(argv[1], "jobs") == 0) ? 2 : 1;
    bool has_ids = argc > first;
    if (has_ids == selection_has_filters(client->options)) {
        (void)invalid(error, "pick jobs either by their ids or by filters such as --tag; see \"dynpg %s --help\"",
                      argv[0]);
        return NULL;
    }
    return has_ids ? read_ids(argv + first, argc - first, error) : find_ids(client, error);
}
