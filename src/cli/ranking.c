#include "cli/ranking.h"

#include "cli/quantities.h"
#include "cli/results.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "spec/fields.h"

enum { MOST_WINNERS_SHOWN = 60 };

const Field ranking_by = {"by", FIELD_TEXT,
                          .help =
                              "What is ranked: a spec's field, name for the jobs' names, or several with commas. "
                              "Default: algorithm."};

bool ranking_check_by(const char *by, GError **error)
{
    g_auto(GStrv) names = g_strsplit(by ? by : "", ",", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const Field *field = spec_fields; field->name; field++)
        g_ptr_array_add(known, (void *)field->name);
    g_ptr_array_add(known, "name");
    g_ptr_array_add(known, "method");
    g_ptr_array_add(known, NULL);
    const char *const *choices = (const char *const *)known->pdata;
    for (char **name = names; *name; name++)
        if (!g_str_has_prefix(*name, "params.") && !g_strv_contains(choices, *name))
            return refuse_unknown("field", *name, choices, error) || fail_at(error, "--by: ");
    return true;
}

static Table *table_with(const char *const *headings)
{
    Table *table = table_new();
    for (; *headings; headings++)
        table_add(table, "%s", *headings);
    return table;
}

static void add_winner(Table *table, const json_t *ranking, const json_t *group, const json_t *best)
{
    const json_t *model = json_array_get(json_member(ranking, "models"), (size_t)json_integer_at(best, "model"));
    g_autofree char *settings = settings_text(json_member(best, "settings"), json_member(best, "edges"));
    table_start_row(table);
    table_add(table, "%s", text_or_dash(group, "title"));
    table_add(table, "%s", text_or_dash(model, "name"));
    table_add_json(table, json_member(best, "job"));
    table_add(table, "%s",
              json_number_at(best, "without_value") > 0 ? NO_VALUE
                                                        : quantity_share(json_member(best, "closed")).text);
    table_add_json(table, json_member(best, "tried"));
    table_add(table, "%s", *settings ? settings : "-");
}

void ranking_display_winners(const json_t *ranking)
{
    const json_t *groups = json_member(ranking, "groups");
    g_autoptr(Table) table =
        table_with((const char *[]){"method", "model", "job", "closed", "best of", "settings", NULL});
    size_t count = 0, at_edge = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i), *winners = json_member(group, "best");
        for (size_t k = 0; k < json_array_size(winners); k++, count++) {
            add_winner(table, ranking, group, json_array_get(winners, k));
            at_edge += json_is_true(json_member(json_array_get(winners, k), "at_edge"));
        }
    }
    if (count > MOST_WINNERS_SHOWN) {
        print_line(stdout, "\"dynpg export --part ranking\" lists the %zu winners with their settings.", count);
    } else {
        table_print(table);
        if (at_edge)
            print_line(stdout, "* At the edge of its grid.");
    }
    putchar('\n');
}

static void add_score(Table *table, const json_t *group, size_t rank, size_t models)
{
    const json_t *low = json_at_path(group, "closed.ci_low"), *high = json_at_path(group, "closed.ci_high");
    table_start_row(table);
    table_add(table, "%zu", rank);
    table_add(table, "%s", text_or_dash(group, "title"));
    table_add(table, "%s",
              json_at_path(group, "closed.iqm") ? quantity_share(json_at_path(group, "closed.iqm")).text
                                                : NO_VALUE);
    if (low && high)
        table_add(table, "%s to %s", quantity_share(low).text, quantity_share(high).text);
    else
        table_add(table, "-");
    table_add(table, "%s", quantity_share(json_at_path(group, "closed.mean")).text);
    table_add(table, "%zu/%zu", json_array_size(json_member(group, "best")), models);
    table_add_json(table, json_member(group, "runs"));
}

void ranking_display_scores(const json_t *ranking)
{
    const json_t *groups = json_member(ranking, "groups"), *notes = json_member(ranking, "notes");
    g_autoptr(Table) table = table_with(
        (const char *[]){"rank", "method", "IQM of closed", "95% interval", "mean", "models", "runs", NULL});
    for (size_t i = 0; i < json_array_size(groups); i++)
        add_score(table, json_array_get(groups, i), i + 1, json_array_size(json_member(ranking, "models")));
    table_print(table);
    putchar('\n');
    print_line(stdout,
               "Closed is the share of the uniform policy's gap. IQM is the mean of the middle half of the runs.");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_is_string(json_array_get(notes, i)))
            print_line(stdout, "%s", json_string_value(json_array_get(notes, i)));
}
