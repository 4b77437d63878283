#include "cli/figure.h"

#include "cli/terminal.h"
#include "support/fields.h"

/* In points. The width is that of a paper's two columns. */
enum {
    WIDTH = 486,
    FONT = 8,
    MARGIN = 8,
    FOOT = 30,
    LEAST_HEIGHT = 120,
    ROW = 14,
    GUTTER = 46,
    KEY = 22,
    TICK = 3
};
enum { LONGEST_TITLE = 32, MOST_TICKS = 5 };
static const double letter_width = 0.6 * FONT;
/* Okabe and Ito's, which the colour-blind can tell apart. Dashes do the same in grey. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000"};
static const char *const dashes[] = {"none", "5 2", "1.2 1.6", "5 1.5 1.2 1.5"};

/* Its numbers run from low to high, and their places on the page from start to end. */
typedef struct {
    double low, high, step, start, end;
} Axis;

static double place(const Axis *axis, double x)
{
    return axis->start + (x - axis->low) / (axis->high - axis->low) * (axis->end - axis->start);
}

/* Widens the range to multiples of 1, 2 or 5 times a power of ten. */
static Axis round_axis(double low, double high, double start, double end)
{
    double least = fmax(high - low, 1e-4 * fmax(1, fabs(low))) / MOST_TICKS, power = pow(10, floor(log10(least)));
    double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    high = step * ceil(high / step - 1e-9);
    return (Axis){fmin(step * floor(low / step + 1e-9), high - step), high, step, start, end};
}

static void draw_line(FILE *out, double x1, double y1, double x2, double y2, const char *style)
{
    fprintf(out, "<path d=\"M%.2f %.2fL%.2f %.2f\" %s/>\n", x1, y1, x2, y2, style);
}

static void draw_text(FILE *out, double x, double y, const char *anchor, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    fprintf(out, "<text x=\"%.2f\" y=\"%.2f\" text-anchor=\"%s\">%s</text>\n", x, y + 0.35 * FONT, anchor, escaped);
}

static void draw_tick_label(FILE *out, double x, double y, const char *anchor, const Axis *axis, long tick)
{
    g_autofree char *text = g_strdup_printf("%g%%", 100 * (double)tick * axis->step);
    draw_text(out, x, y, anchor, text);
}

static const char ink[] = "stroke=\"#000\" stroke-width=\"0.6\"",
                  faint[] = "stroke=\"#e5e5e5\" stroke-width=\"0.5\"";

static void draw_x_axis(FILE *out, const Axis *x, const Axis *y, const char *label)
{
    for (long tick = lround(x->low / x->step); tick <= lround(x->high / x->step); tick++) {
        double at = place(x, (double)tick * x->step);
        draw_line(out, at, y->start, at, y->end, faint);
        draw_line(out, at, y->start, at, y->start + TICK, ink);
        draw_tick_label(out, at, y->start + TICK + 0.75 * FONT, "middle", x, tick);
    }
    draw_line(out, x->start, y->start, x->end, y->start, ink);
    draw_text(out, (x->start + x->end) / 2, y->start + FOOT - FONT, "middle", label);
}

static void draw_y_axis(FILE *out, const Axis *x, const Axis *y, const char *label)
{
    for (long tick = lround(y->low / y->step); tick <= lround(y->high / y->step); tick++) {
        double at = place(y, (double)tick * y->step);
        draw_line(out, x->start, at, x->start - TICK, at, ink);
        draw_tick_label(out, x->start - 2 * TICK, at, "end", y, tick);
    }
    draw_line(out, x->start, y->start, x->start, y->end, ink);
    fprintf(out, "<g transform=\"translate(%.2f %.2f) rotate(-90)\">", x->start - 3.25 * FONT,
            (y->start + y->end) / 2);
    draw_text(out, 0, 0, "middle", label);
    fputs("</g>\n", out);
}

/* By the alphabet and not by rank, so that the same methods look the same in every figure. */
static size_t look_of(const json_t *groups, size_t group)
{
    size_t before = 0;
    for (size_t i = 0; i < json_array_size(groups); i++)
        before += g_strcmp0(json_text_at(json_array_get(groups, i), "title"),
                            json_text_at(json_array_get(groups, group), "title")) < 0;
    return before;
}

static const char *colour_of(size_t look) { return colours[look % G_N_ELEMENTS(colours)]; }

static char *curve_style(size_t look)
{
    return g_strdup_printf("fill=\"none\" stroke=\"%s\" stroke-width=\"1.2\" stroke-dasharray=\"%s\"",
                           colour_of(look), dashes[look % G_N_ELEMENTS(dashes)]);
}

/* Long ones lose their middle, since variants differ at either end. */
static char *title_of(const json_t *group)
{
    g_autofree char *title = harmless(text_or_dash(group, "title"));
    long length = g_utf8_strlen(title, -1);
    if (length <= LONGEST_TITLE)
        return g_steal_pointer(&title);
    g_autofree char *head = g_utf8_substring(title, 0, LONGEST_TITLE / 2);
    return g_strconcat(head, "…", g_utf8_offset_to_pointer(title, length - LONGEST_TITLE / 2 + 1), NULL);
}

static double score(const json_t *group, const char *name)
{
    return json_number_or_nan(json_member(group, "closed"), name);
}

static Axis score_axis(const json_t *groups, double start, double end)
{
    double low = 1, high = -INFINITY;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        low = fmin(low, fmin(score(group, "iqm"), score(group, "ci_low")));
        high = fmax(high, fmax(score(group, "iqm"), score(group, "ci_high")));
    }
    return round_axis(low, fmax(low, high), start, end);
}

/* Each row begins with its profile's line, and so is the legend too. */
static void draw_scores(FILE *out, const json_t *groups, const Axis *x, const Axis *y)
{
    size_t count = json_array_size(groups);
    draw_x_axis(out, x, y, "Share of the gap closed (IQM)");
    for (size_t i = 0; i < count; i++) {
        const json_t *group = json_array_get(groups, i);
        size_t look = look_of(groups, i);
        g_autofree char *title = title_of(group), *style = curve_style(look);
        double row = place(y, 1 - ((double)i + 0.5) / (double)count), middle = place(x, score(group, "iqm")),
               low = place(x, score(group, "ci_low")), high = place(x, score(group, "ci_high"));
        draw_text(out, x->start - KEY - 3 * TICK, row, "end", title);
        draw_line(out, x->start - KEY - 2 * TICK, row, x->start - 2 * TICK, row, style);
        if (isfinite(high - low))
            fprintf(
                out,
                "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%d\" fill=\"%s\" fill-opacity=\"0.45\"/>\n",
                low, row - FONT / 2.0, high - low, FONT, colour_of(look));
        if (isfinite(middle))
            fprintf(out, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"2.2\" fill=\"%s\"/>\n", middle, row, colour_of(look));
        else
            draw_text(out, x->start + TICK, row, "start", "no value");
    }
}

static void write_point(FILE *out, const Axis *x, const Axis *y, const json_t *levels, const json_t *shares,
                        size_t i)
{
    fprintf(out, "%.2f,%.2f ", place(x, json_number_value(json_array_get(levels, i))),
            place(y, json_number_value(json_array_get(shares, i))));
}

static void draw_profiles(FILE *out, const json_t *ranking, const Axis *x, const Axis *y)
{
    const json_t *groups = json_member(ranking, "groups"), *levels = json_member(ranking, "levels");
    /* No run lies above 1, which says nothing of any method. */
    size_t points = MAX(json_array_size(levels), 1) - 1;
    draw_x_axis(out, x, y, "Share of the gap closed, τ");
    draw_y_axis(out, x, y, "Share of runs above τ");
    /* The best group comes on top. */
    for (size_t group = json_array_size(groups); group-- > 0;) {
        const json_t *document = json_array_get(groups, group), *low = json_member(document, "profile_low");
        size_t look = look_of(groups, group);
        if (json_is_number(json_array_get(low, 0))) {
            fprintf(out, "<polygon fill=\"%s\" fill-opacity=\"0.15\" points=\"", colour_of(look));
            for (size_t i = 0; i < points; i++)
                write_point(out, x, y, levels, json_member(document, "profile_high"), i);
            for (size_t i = points; i-- > 0;)
                write_point(out, x, y, levels, low, i);
            fputs("\"/>\n", out);
        }
        g_autofree char *style = curve_style(look);
        fprintf(out, "<polyline %s stroke-linejoin=\"round\" points=\"", style);
        for (size_t i = 0; i < points; i++)
            write_point(out, x, y, levels, json_member(document, "profile"), i);
        fputs("\"/>\n", out);
    }
}

bool figure_write(const json_t *ranking, FILE *file, GError **error)
{
    const json_t *groups = json_member(ranking, "groups");
    if (!json_array_size(groups))
        return fail(error, PROBLEM_CONFLICT, "no job has succeeded, so there is nothing to draw");
    int widest = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        g_autofree char *title = title_of(json_array_get(groups, i));
        widest = MAX(widest, text_width(title));
    }
    double bottom = MARGIN + fmax(LEAST_HEIGHT, ROW * (double)json_array_size(groups)), height = bottom + FOOT,
           left = MARGIN + widest * letter_width + KEY + 3 * TICK, panel = (WIDTH - MARGIN - left - GUTTER) / 2;
    Axis y = round_axis(0, 1, bottom, MARGIN), scores = score_axis(groups, left, left + panel),
         levels = round_axis(0, 1, left + panel + GUTTER, WIDTH - MARGIN);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%dpt\" height=\"%.0fpt\" viewBox=\"0 0 %d %.0f\" "
            "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"%d\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            WIDTH, height, WIDTH, height, FONT);
    draw_scores(file, groups, &scores, &y);
    draw_profiles(file, ranking, &levels, &y);
    fputs("</svg>\n", file);
    return !ferror(file) || fail_io(error, "write the file");
}
