#include "cli/results.h"

#include <string.h>

#include "cli/quantities.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "support/fields.h"
#include "support/json_in.h"
#include "support/number.h"

typedef struct {
    const char *heading, *path;
    Quantity (*write)(const json_t *value);
    void (*add)(Table *table, const json_t *row); /* in place of those two */
    bool may_be_shared;                           /* it stands below the table if all jobs have the same */
} Column;

static void add_state(Table *table, const json_t *row) { table_add_json(table, json_object_get(row, "state")); }

static void add_ratio(Table *table, double some, double all)
{
    if (all > 0)
        table_add(table, "%.0f/%.0f", some, all);
    else
        table_add(table, "-");
}

static void add_within(Table *table, const json_t *row)
{
    add_ratio(table, json_number_at(row, "within"), json_number_at(row, "seeds"));
}

static void add_reached(Table *table, const json_t *row)
{
    double reached = json_number_at(row, "reached");
    add_ratio(table, reached, reached + json_number_at(row, "unreached"));
}

/* A mean over runs has no value if one of them has none. */
static void add_mean_gap(Table *table, const json_t *row)
{
    if (json_number_at(row, "without_value") > 0)
        table_add(table, NO_VALUE);
    else
        table_add(table, "%s", quantity_gap(json_at_path(row, "gap.mean")).text);
}

static void add_without_value(Table *table, const json_t *row)
{
    double count = json_number_at(row, "without_value");
    add_ratio(table, count, count > 0 ? json_number_at(row, "seeds") : 0);
}

static void add_interval(Table *table, const json_t *row)
{
    const json_t *low = json_at_path(row, "gap.ci_low"), *high = json_at_path(row, "gap.ci_high");
    if (low && high && json_number_at(row, "seeds") > 1)
        table_add(table, "%s to %s", quantity_gap(low).text, quantity_gap(high).text);
    else
        table_add(table, "-");
}

static void add_stop_reasons(Table *table, const json_t *row)
{
    json_t *reasons = json_object_get(row, "stop_reasons"), *count;
    g_autoptr(GString) text = g_string_new(NULL);
    const char *reason;
    json_object_foreach (reasons, reason, count) {
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", reason);
        if (json_object_size(reasons) > 1)
            g_string_append_printf(text, " (%.0f)", json_number_value(count));
    }
    table_add(table, "%s", text->len ? text->str : "-");
}

/* What matters most comes first, since a wide table is folded. */
static const Column columns[] = {
    {"state", .add = add_state, .may_be_shared = true},
    {"within ε", .add = add_within},
    {"mean gap", .add = add_mean_gap},
    {"closed", "closed.mean", quantity_share},
    {"without value", .add = add_without_value},
    {"V*", "optimal_value", quantity_value, .may_be_shared = true},
    {"ε", "epsilon", quantity_gap, .may_be_shared = true},
    {"stop reason", .add = add_stop_reasons},
    {"interactions", "interactions_used", quantity_count},
    {"steps", "steps_used", quantity_count},
    {"95% interval of mean gap", .add = add_interval},
    {"ever reached ε", .add = add_reached},
    {"steps to ε", "steps_to_epsilon.median", quantity_count},
    {"interactions to ε", "interactions_to_epsilon.median", quantity_count},
};

bool is_of_method(const char *field)
{
    return g_strv_contains((const char *[]){"gradient", "update", "optimizer.kind", "carry_over", "paired", NULL},
                           field);
}

static bool has_text(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_strcmp0(json_string_value(json_array_get(list, i)), text) == 0)
            return true;
    return false;
}

static bool is_swept(const json_t *comparison, const char *field)
{
    return has_text(json_object_get(comparison, "swept"), field);
}

/* Specs also differ in the defaults that follow from what was varied, and those would name the wrong cause. */
static GPtrArray *labelling_fields(const json_t *comparison)
{
    const json_t *fields = json_object_get(comparison, "fields");
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *field = json_string_value(json_array_get(fields, i));
        if (field && (is_swept(comparison, field) || is_of_method(field)))
            g_ptr_array_add(chosen, (void *)field);
    }
    return chosen;
}

static bool have_own_names(const json_t *rows)
{
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (g_strcmp0(json_text_at(json_array_get(rows, 0), "name"), json_text_at(json_array_get(rows, i), "name")))
            return true;
    return false;
}

static char *setting_text(const json_t *value)
{
    double x = json_number_value(value);
    if (x != floor(x))
        return g_strdup_printf("%.*g", setting_digits(x), x);
    return json_is_string(value) ? g_strdup(json_string_value(value)) : json_excerpt(value);
}

char *comparison_label(const json_t *comparison, size_t place)
{
    const json_t *rows = json_object_get(comparison, "jobs"), *row = json_array_get(rows, place);
    GString *label = g_string_new(NULL);
    g_string_printf(label, "job %.0f:", json_number_at(row, "job"));
    if (have_own_names(rows) && json_text_at(row, "name"))
        g_string_append_printf(label, " %s,", json_text_at(row, "name"));
    const char *field;
    json_t *value;
    json_object_foreach (json_object_get(row, "differs"), field, value)
        if (is_swept(comparison, field) && !json_is_null(value)) {
            g_autofree char *written = setting_text(value);
            g_string_append_printf(label, " %s %s,", field, written);
        }
    return g_string_free(g_string_truncate(label, label->len - 1), false);
}

char *settings_text(const json_t *settings, const json_t *marked)
{
    GString *text = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value) {
        if (json_is_null(value))
            continue;
        g_autofree char *written = setting_text(value);
        g_string_append_printf(text, "%s%s=%s%s", text->len ? ", " : "", name, written,
                               has_text(marked, name) ? "*" : "");
    }
    return g_string_free(text, false);
}

static bool has_several_seeds(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_number_at(json_array_get(rows, i), "reached") +
                json_number_at(json_array_get(rows, i), "unreached") >
            1)
            return true;
    return false;
}

static bool has_runs_without_value(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_number_at(json_array_get(rows, i), "without_value") > 0)
            return true;
    return false;
}

static bool all_have_ended(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (g_strv_contains((const char *[]){"queued", "running", "paused", NULL},
                            text_or_dash(json_array_get(rows, i), "state")))
            return false;
    return true;
}

static void add_row(Table *table, const json_t *row, const GPtrArray *fields, bool is_named)
{
    table_start_row(table);
    table_add_json(table, json_object_get(row, "job"));
    if (is_named)
        table_add_json(table, json_object_get(row, "name"));
    for (guint k = 0; k < fields->len; k++)
        table_add_json(table, json_object_get(json_object_get(row, "differs"), fields->pdata[k]));
    for (const Column *column = columns; column < columns + G_N_ELEMENTS(columns); column++)
        if (column->add)
            column->add(table, row);
        else
            table_add(table, "%s", column->write(json_at_path(row, column->path)).text);
}

void display_comparison(const json_t *comparison)
{
    const json_t *rows = json_object_get(comparison, "jobs");
    g_autoptr(GPtrArray) fields = labelling_fields(comparison);
    g_autoptr(Table) table = table_new();
    bool is_named = have_own_names(rows);
    table_add(table, "job");
    if (is_named)
        table_add(table, "name");
    for (guint k = 0; k < fields->len; k++)
        table_add(table, "%s", (const char *)fields->pdata[k]);
    for (size_t k = 0; k < G_N_ELEMENTS(columns); k++)
        table_add(table, "%s", columns[k].heading);
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(table, json_array_get(rows, i), fields, is_named);
    g_autoptr(GString) shared = g_string_new(NULL);
    for (size_t k = 0; k < G_N_ELEMENTS(columns) && json_array_size(rows) > 1; k++) {
        g_autofree char *text = columns[k].may_be_shared ? table_take_shared(table, columns[k].heading) : NULL;
        if (text)
            g_string_append_printf(shared, "%s %s = %s", shared->len ? "," : "All jobs:", columns[k].heading, text);
    }
    /* With many methods, a job's id alone does not say whose row it is. */
    bool starts_with_algorithm = !is_named && fields->len && strcmp(fields->pdata[0], "algorithm") == 0;
    table_print_folded(table, starts_with_algorithm ? 2 : 1);
    putchar('\n');
    if (shared->len)
        print_line(stdout, "%s", shared->str);
    print_line(stdout, "Within ε counts returned policies. Closed is the mean share of the uniform policy's gap.");
    if (has_several_seeds(rows))
        print_line(stdout, "Steps and interactions are medians over the seeds.");
    if (has_runs_without_value(rows))
        print_line(stdout,
                   "At γ = 1, a policy that does not end for sure has no value, and nor has a mean over it.");
    if (!all_have_ended(rows))
        print_line(stdout, "Gaps are of the runs that have ended so far.");
}

void display_agreement(const json_t *agreement)
{
    static const char *const members[] = {"job", "original", "name", "outcome", "reason"};
    const json_t *rows = json_object_get(agreement, "jobs");
    g_autoptr(Table) table = table_new();
    for (size_t k = 0; k < G_N_ELEMENTS(members); k++)
        table_add(table, "%s", members[k]);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        table_start_row(table);
        for (size_t k = 0; k < G_N_ELEMENTS(members); k++)
            table_add_json(table, json_object_get(json_array_get(rows, i), members[k]));
    }
    print_line(stdout, "Compared with their originals, bit for bit: %.0f of %zu jobs",
               json_number_at(agreement, "compared"), json_array_size(rows));
    table_print(table);
}
