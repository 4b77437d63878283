#include "cli/chart.h"

#include <string.h>
#include <unistd.h>

#include "cli/quantities.h"
#include "cli/results.h"
#include "cli/terminal.h"
#include "support/fields.h"

enum { ROWS = 11, LABEL_EVERY = 5, LABEL_COLUMNS = 9 };
/* Below this share of the largest gap, curves run along the bottom. So does a gap of 0. */
static const double least_share = 1e-6;
static const char marks[CHART_MOST_JOBS + 1] = "*o+x#@%=";
static const int colours[CHART_MOST_JOBS] = {34, 33, 32, 31, 35, 36, 94, 91};

typedef struct {
    const json_t *comparison, *jobs;
    size_t job_count, points;
    double low, high;
    bool has_colour;
} Chart;

static double gap_at(const Chart *chart, size_t job, size_t point)
{
    const json_t *gap = json_array_get(json_at_path(json_array_get(chart->jobs, job), "curves.median"), point);
    return json_is_number(gap) ? json_number_value(gap) : NAN;
}

static void find_range(Chart *chart)
{
    chart->low = INFINITY;
    for (size_t job = 0; job < chart->job_count; job++)
        for (size_t point = 0; point < chart->points; point++) {
            chart->low = fmin(chart->low, gap_at(chart, job, point));
            chart->high = fmax(chart->high, gap_at(chart, job, point));
        }
    /* Flat curves need some range too. */
    chart->low = CLAMP(chart->low, least_share * chart->high, chart->high / 2);
}

/* From the top. */
static bool is_in_row(const Chart *chart, double gap, int row)
{
    return !isnan(gap) &&
           row == lround((ROWS - 1) * log(chart->high / fmax(gap, chart->low)) / log(chart->high / chart->low));
}

static void append_mark(const Chart *chart, GString *out, size_t job)
{
    if (chart->has_colour)
        g_string_append_printf(out, "\033[%dm%c" PLAIN, colours[job], marks[job]);
    else
        g_string_append_c(out, marks[job]);
}

/* Curves that share a cell take turns, so that none hides another. */
static void append_cell(const Chart *chart, GString *out, int row, size_t point)
{
    size_t present[CHART_MOST_JOBS], count = 0;
    for (size_t job = 0; job < chart->job_count; job++)
        if (is_in_row(chart, gap_at(chart, job, point), row))
            present[count++] = job;
    if (count)
        append_mark(chart, out, present[point % count]);
    else
        g_string_append_c(out, ' ');
}

static void append_row(const Chart *chart, GString *out, int row)
{
    g_autoptr(json_t) gap = json_real(chart->high * pow(chart->low / chart->high, (double)row / (ROWS - 1)));
    g_string_append_printf(out, "%*s |", LABEL_COLUMNS, row % LABEL_EVERY ? "" : quantity_gap(gap).text);
    for (size_t point = 0; point < chart->points; point++)
        append_cell(chart, out, row, point);
    while (out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void append_axis(const Chart *chart, GString *out)
{
    const json_t *x = json_member(chart->comparison, "x");
    g_autofree char *line = g_strnfill(chart->points, '-');
    Quantity first = quantity_count(json_array_get(x, 0)),
             last = quantity_count(json_array_get(x, chart->points - 1));
    g_string_append_printf(out, "%*s +%s\n", LABEL_COLUMNS, "", line);
    g_string_append_printf(out, "%*s  %s %*s\n", LABEL_COLUMNS, "", first.text,
                           MAX((int)chart->points - (int)strlen(first.text) - 1, 0), last.text);
}

char *chart_text(const json_t *comparison, int descriptor)
{
    const json_t *jobs = json_member(comparison, "jobs");
    Chart chart = {comparison, jobs, json_array_size(jobs), json_array_size(json_member(comparison, "x")),
                   .has_colour = terminal_has_colour(descriptor)};
    find_range(&chart);
    if (chart.points < 2 || chart.job_count > CHART_MOST_JOBS || !(chart.low > 0))
        return NULL;
    g_autofree char *axis = harmless(text_or_dash(comparison, "axis"));
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "Median gap by %s\n", axis);
    for (int row = 0; row < ROWS; row++)
        append_row(&chart, out, row);
    append_axis(&chart, out);
    for (size_t job = 0; job < chart.job_count; job++) {
        g_autofree char *label = comparison_label(comparison, job), *safe = harmless(label);
        g_string_append_printf(out, "%*s", LABEL_COLUMNS + 2, "");
        append_mark(&chart, out, job);
        g_string_append_printf(out, " %s\n", safe);
    }
    return g_string_free(out, false);
}

void chart_print(const json_t *comparison)
{
    g_autofree char *chart = chart_text(comparison, STDOUT_FILENO);
    if (chart)
        printf("%s\n", chart);
}
