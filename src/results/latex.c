#include "results/latex.h"

#include <stdlib.h>
#include <string.h>

#include "spec/spec.h"
#include "support/json_out.h"
#include "support/number.h"

/* To so many significant digits, with a power of ten where it is very small or large. For math mode. */
static void write_number(GString *out, double x, int digits)
{
    char text[32];
    g_snprintf(text, sizeof text, "%.*g", digits, x);
    char *exponent = strchr(text, 'e');
    if (exponent && fabs(x) >= 1 && fabs(x) < 1e6)
        g_string_append_printf(out, "%.0f", x);
    else if (exponent)
        g_string_append_printf(out, "%.*s \\times 10^{%ld}", (int)(exponent - text), text,
                               strtol(exponent + 1, NULL, 10));
    else
        g_string_append(out, text);
}

typedef void NumberWriter(GString *out, double x);

static void write_measure(GString *out, double x) { write_number(out, x, 3); }
static void write_setting(GString *out, double x) { write_number(out, x, setting_digits(x)); }

/* That of a policy far worse than uniform can be of any size. */
static void write_share(GString *out, double x)
{
    NumberText percent = percent_text(x);
    if (fabs(x) >= 100)
        write_measure(out, 100 * x);
    else if (percent.text[0] == '>')
        g_string_append_printf(out, "{>}%s", percent.text + 1);
    else
        g_string_append(out, percent.text);
    g_string_append(out, "\\%");
}

static void number_cell(GString *out, const json_t *value, NumberWriter *write)
{
    g_string_append(out, json_is_number(value) ? " & $" : " & --");
    if (!json_is_number(value))
        return;
    write(out, json_number_value(value));
    g_string_append_c(out, '$');
}

static void interval_cell(GString *out, const json_t *statistics, NumberWriter *write)
{
    if (!json_member(statistics, "ci_low") || !json_member(statistics, "ci_high")) {
        g_string_append(out, " & --");
        return;
    }
    write(g_string_append(out, " & $["), json_number_at(statistics, "ci_low"));
    write(g_string_append(out, ", "), json_number_at(statistics, "ci_high"));
    g_string_append(out, "]$");
}

static void text_cell(GString *out, const char *text) { latex_text(g_string_append(out, " & "), text ? text : ""); }

static GString *open_table(const json_t *notes, const char *columns)
{
    GString *out = g_string_new("% Needs \\usepackage{booktabs}.\n");
    for (size_t i = 0; i < json_array_size(notes); i++)
        g_string_append_printf(out, "%% %s\n", json_string_value(json_array_get(notes, i)));
    g_string_append_printf(out, "\\begin{tabular}{%s}\n\\toprule\n", columns);
    return out;
}

static GString *close_table(GString *out) { return g_string_append(out, "\\bottomrule\n\\end{tabular}\n"); }

GString *latex_ranking(const json_t *ranking)
{
    GString *out = open_table(json_object_get(ranking, "notes"), "lrcrrrr");
    g_string_append(out, " & \\multicolumn{4}{c}{Share of the gap closed} & & \\\\\n\\cmidrule(lr){2-5}\n"
                         "Method & IQM & 95\\% interval & Mean & Median & Models & Runs \\\\\n\\midrule\n");
    size_t i;
    json_t *group;
    json_array_foreach (json_object_get(ranking, "groups"), i, group) {
        const json_t *closed = json_object_get(group, "closed");
        latex_text(out, json_text_at(group, "title"));
        number_cell(out, json_object_get(closed, "iqm"), write_share);
        interval_cell(out, closed, write_share);
        number_cell(out, json_object_get(closed, "mean"), write_share);
        number_cell(out, json_object_get(closed, "median"), write_share);
        g_string_append_printf(out, " & %zu & %" JSON_INTEGER_FORMAT " \\\\\n",
                               json_array_size(json_object_get(group, "best")), json_integer_at(group, "runs"));
    }
    return close_table(out);
}

static void setting_cell(GString *out, const json_t *row, const char *field)
{
    const json_t *differs = json_object_get(row, "differs"), *value = json_member(differs, field);
    if (strcmp(field, "algorithm") == 0) {
        text_cell(out, json_member(row, "method") ? json_text_at(row, "method") : spec_method_title(differs));
    } else if (strcmp(field, "mdp") == 0 && json_member(row, "mdp_name")) {
        text_cell(out, json_text_at(row, "mdp_name"));
    } else if (!value || json_is_number(value)) {
        number_cell(out, value, write_setting);
    } else {
        g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) : json_to_text(value);
        text_cell(out, text);
    }
}

static bool any_has(const json_t *rows, const char *member)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_member(json_array_get(rows, i), member))
            return true;
    return false;
}

/* The algorithm's column shows an external method's name. */
static GPtrArray *setting_columns(const json_t *swept)
{
    GPtrArray *fields = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(swept); i++) {
        const char *field = json_string_value(json_array_get(swept, i));
        if (strcmp(field, "method") == 0)
            field = "algorithm";
        if (!g_ptr_array_find_with_equal_func(fields, field, g_str_equal, NULL))
            g_ptr_array_add(fields, (char *)field);
    }
    return fields;
}

static void write_heads(GString *out, const json_t *comparison, const GPtrArray *fields, bool interacts)
{
    g_string_append(out, "Job");
    for (guint k = 0; k < fields->len; k++) {
        const char *name = fields->pdata[k];
        const Field *field = field_named(spec_fields, name);
        g_autofree char *label =
            field ? field_label(field) : g_strdup(strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
        text_cell(out, label);
    }
    g_string_append_printf(out,
                           " & Within $\\varepsilon$ & Mean %s & 95\\%% interval & Closed & %s \\\\\n\\midrule\n",
                           strcmp(json_text_at(comparison, "metric"), "gap") == 0 ? "gap" : "worst gap",
                           interacts ? "Interactions" : "Steps");
}

GString *latex_comparison(const json_t *comparison)
{
    const json_t *rows = json_object_get(comparison, "jobs");
    g_autoptr(GPtrArray) fields = setting_columns(json_object_get(comparison, "swept"));
    g_autofree char *left = g_strnfill(fields->len + 1, 'l'), *columns = g_strconcat(left, "rrcrr", NULL);
    bool interacts = any_has(rows, "interactions_used");
    GString *out = open_table(NULL, columns);
    write_heads(out, comparison, fields, interacts);
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row) {
        if (json_member(row, "name"))
            latex_text(out, json_text_at(row, "name"));
        else
            g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_at(row, "job"));
        for (guint k = 0; k < fields->len; k++)
            setting_cell(out, row, fields->pdata[k]);
        g_string_append_printf(out, " & %" JSON_INTEGER_FORMAT "/%" JSON_INTEGER_FORMAT,
                               json_integer_at(row, "within"), json_integer_at(row, "seeds"));
        number_cell(out, json_at_path(row, "gap.mean"), write_measure);
        interval_cell(out, json_object_get(row, "gap"), write_measure);
        number_cell(out, json_at_path(row, "closed.mean"), write_share);
        number_cell(out, json_object_get(row, interacts ? "interactions_used" : "steps_used"), write_measure);
        g_string_append(out, " \\\\\n");
    }
    return close_table(out);
}
