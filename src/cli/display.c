#include "cli/display.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/json_out.h"
#include "jobs/spec.h"
#include "support/sync.h"

enum { MOST_BARS = 12, WIDEST_BAR = 40, LABEL_COLUMNS = 16, STATUS_COLUMNS = 46 };

struct Bars {
    size_t lines; /* on the screen */
    /* Of the first subject, when it was first seen running. */
    double first_time, first_fraction;
};

Bars *bars_new(void) { return terminal_can_redraw(STDERR_FILENO) ? g_new0(Bars, 1) : NULL; }

static double estimate_seconds_left(Bars *bars, bool is_running, double fraction)
{
    double now = monotonic_seconds();
    if (!is_running || bars->first_time == 0 || fraction < bars->first_fraction) {
        bars->first_time = is_running ? now : 0;
        bars->first_fraction = fraction;
    }
    return fraction > bars->first_fraction
               ? (now - bars->first_time) * (1 - fraction) / (fraction - bars->first_fraction)
               : NAN;
}

static char *time_left_text(double seconds)
{
    seconds = ceil(seconds);
    return seconds < 60     ? g_strdup_printf("%.0f s left", seconds)
           : seconds < 3600 ? g_strdup_printf("%.0f min %02.0f s left", floor(seconds / 60), fmod(seconds, 60))
           : seconds < 36e4
               ? g_strdup_printf("%.0f h %02.0f min left", floor(seconds / 3600), floor(fmod(seconds, 3600) / 60))
           : isfinite(seconds) ? g_strdup_printf("%.3g days left", seconds / 86400)
                               : g_strdup("running");
}

static void append_bar(Bars *bars, GString *out, const json_t *subject, bool is_first, int columns)
{
    const json_t *progress = json_object_get(subject, "progress");
    bool is_group = json_member(progress, "jobs"), has_colour = terminal_has_colour(STDERR_FILENO),
         is_running = g_strcmp0(json_text_at(subject, "state"), "running") == 0;
    double fraction = CLAMP(json_number_at(progress, "fraction"), 0, 1),
           estimate = is_first ? estimate_seconds_left(bars, is_running, fraction) : NAN,
           total = json_number_at(progress, is_group ? "jobs" : "seeds");
    g_autofree char *label = g_strdup_printf(json_member(subject, "id") ? "%s %.0f" : "%s",
                                             is_group ? "experiment" : "job", json_number_at(subject, "id"));
    g_autofree char *status =
        is_running ? time_left_text(json_member(progress, "seconds_left") ? json_number_at(progress, "seconds_left")
                                                                          : estimate)
                   : harmless(text_or_dash(subject, "state"));
    int width = CLAMP(columns - LABEL_COLUMNS - STATUS_COLUMNS, 5, WIDEST_BAR), done = (int)(fraction * width);
    g_autofree char *filled = g_strnfill((gsize)done, '#'), *rest = g_strnfill((gsize)(width - done), '-');
    g_string_append_printf(out, "%-*s[%s%s%s%s] %3.0f%%  ", LABEL_COLUMNS, label, has_colour ? GREEN : "", filled,
                           has_colour ? PLAIN : "", rest, floor(100 * fraction));
    if (total > 1)
        g_string_append_printf(out, "%.0f/%.0f %s  ",
                               json_number_at(progress, is_group ? "ended_jobs" : "finished_seeds"), total,
                               is_group ? "jobs" : "seeds");
    g_string_append_printf(out, "%s\n", status);
}

void bars_draw(Bars *bars, const json_t *subjects)
{
    if (!bars)
        return;
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row)
        size = (struct winsize){24, 80};
    /* Back to the first bar, erase from there on, and do not wrap, so that each bar is one line. */
    g_autoptr(GString) out = g_string_new("\r");
    if (bars->lines)
        g_string_append_printf(out, "\033[%zuA", bars->lines);
    g_string_append(out, "\033[J\033[?7l");
    bars->lines = MIN(json_array_size(subjects), (size_t)MIN(size.ws_row - 1, MOST_BARS));
    for (size_t i = 0; i < bars->lines; i++)
        append_bar(bars, out, json_array_get(subjects, i), i == 0, size.ws_col);
    fputs(g_string_append(out, "\033[?7h")->str, stderr);
}

void bars_clear(Bars *bars) { bars_draw(bars, NULL); }

void bars_free(Bars *bars)
{
    bars_clear(bars);
    g_free(bars);
}

static const json_t *differing_value(const json_t *row, const char *field)
{
    return json_object_get(json_object_get(row, "differs"), field);
}

static guint count_distinct(const json_t *rows, const GPtrArray *fields)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        GString *key = g_string_new("[");
        for (guint k = 0; k < fields->len; k++) {
            const json_t *value = differing_value(json_array_get(rows, i), fields->pdata[k]);
            out_json(key, value ? value : json_null());
        }
        g_hash_table_add(seen, g_string_free(key, false));
    }
    return g_hash_table_size(seen);
}

static void keep_if_telling(const json_t *rows, GPtrArray *fields, const char *name)
{
    if (!differing_value(json_array_get(rows, 0), name))
        return;
    guint before = count_distinct(rows, fields);
    g_ptr_array_add(fields, (void *)name);
    if (count_distinct(rows, fields) == before)
        g_ptr_array_remove_index(fields, fields->len - 1);
}

/* Specs also differ in the defaults that follow from what was chosen. Most of those are counts that follow from
 * the budget, so counts are tried last, and from the budget upwards. */
static GPtrArray *telling_fields(const json_t *rows, const json_t *sweep)
{
    GPtrArray *fields = g_ptr_array_new();
    const Field *field;
    for (field = spec_fields; field->name; field++)
        if (json_object_get(sweep, field->name))
            keep_if_telling(rows, fields, field->name);
    for (field = spec_fields; field->name; field++)
        if (field->type != FIELD_COUNT || field->flags & FIELD_REQUIRED)
            keep_if_telling(rows, fields, field->name);
    while (field > spec_fields)
        keep_if_telling(rows, fields, (--field)->name);
    return fields;
}

static void add_measure(Table *table, const json_t *row, const char *path, int digits)
{
    const json_t *value = json_at_path(row, path);
    table_add(table, value ? "%.*g" : "-", digits, json_number_value(value));
}

static void add_results(Table *table, const json_t *row)
{
    const json_t *gap = json_object_get(row, "gap");
    double reached = json_number_at(row, "reached");
    table_add_json(table, json_object_get(row, "state"));
    add_measure(table, row, "gap.mean", 3);
    table_add(table, json_number_at(row, "seeds") > 1 ? "%.3g to %.3g" : "-", json_number_at(gap, "ci_low"),
              json_number_at(gap, "ci_high"));
    table_add(table, "%.0f/%.0f", reached, reached + json_number_at(row, "unreached"));
    add_measure(table, row, "steps_to_epsilon.median", 9);
    /* Exact gradients take none. */
    if (json_number_value(json_at_path(row, "interactions_to_epsilon.median")) > 0)
        add_measure(table, row, "interactions_to_epsilon.median", 9);
}

void display_results(const json_t *comparison, const json_t *sweep)
{
    static const char *const headings[] = {"state",     "mean gap",   "95% interval",
                                           "reached ε", "steps to ε", "interactions to ε"};
    const json_t *rows = json_object_get(comparison, "jobs");
    g_autoptr(GPtrArray) fields = telling_fields(rows, sweep);
    g_autoptr(Table) table = table_new();
    table_add(table, "job");
    for (guint k = 0; k < fields->len; k++)
        table_add(table, "%s", (const char *)fields->pdata[k]);
    for (size_t k = 0; k < G_N_ELEMENTS(headings); k++)
        table_add(table, "%s", headings[k]);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        table_start_row(table);
        table_add_json(table, json_object_get(row, "job"));
        for (guint k = 0; k < fields->len; k++)
            table_add_json(table, differing_value(row, fields->pdata[k]));
        add_results(table, row);
    }
    table_print(table);
}

void display_json(const json_t *document)
{
    g_autofree char *text = json_to_text(document);
    print_line(stdout, "%s", text);
}
