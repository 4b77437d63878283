#include "cli/display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "support/json_out.h"
#include "support/sync.h"

enum { MOST_BARS = 12, WIDEST_BAR = 40, LABEL_COLUMNS = 16, STATUS_COLUMNS = 46 };

struct Bars {
    size_t lines; /* on the screen */
    char *chart;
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

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

void bars_set_chart(Bars *bars, char *chart)
{
    g_free(bars->chart);
    bars->chart = chart;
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
    /* What has scrolled off the screen cannot be erased. */
    if (bars->lines && bars->chart && bars->lines + count_lines(bars->chart) < size.ws_row) {
        g_string_append(out, bars->chart);
        bars->lines += count_lines(bars->chart);
    }
    fputs(g_string_append(out, "\033[?7h")->str, stderr);
}

void bars_clear(Bars *bars) { bars_draw(bars, NULL); }

void bars_free(Bars *bars)
{
    bars_clear(bars);
    if (bars)
        g_free(bars->chart);
    g_free(bars);
}

void display_json(const json_t *document)
{
    g_autofree char *text = json_to_text(document);
    print_line(stdout, "%s", text);
}
