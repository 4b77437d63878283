#include "formats/coordinates.h"

#include <stdlib.h>
#include <string.h>

#include "support/cost.h"
#include "support/number.h"
#include "support/sort.h"

/* They stand for the coordinates in a pattern, and are never part of UTF-8. */
#define NUMBER_MARK '\xFF'
#define LETTER_MARK '\xFE'

typedef struct {
    int64_t at[2];
    uint32_t state;
} Point;

G_STATIC_ASSERT(COORDINATES_STATE_BYTES >= sizeof(Point) + sizeof(uint32_t) + sizeof(bool));

/* Returns the label's pattern, and sets the point to its last two coordinates. */
static char *parse(Label label, Point *point)
{
    NumberText digits = integer_text(label.number);
    const char *text = label.text ? label.text : digits.text;
    GString *pattern = g_string_new(NULL);
    for (const char *rest = text; *rest;) {
        bool is_sign = *rest == '-' && (rest == text || !g_ascii_isalnum(rest[-1]));
        bool is_letter = rest == text && g_ascii_isalpha(*rest) && !rest[1 + strspn(rest + 1, "0123456789")];
        char *end = (char *)rest + 1;
        if (is_letter || g_ascii_isdigit(rest[is_sign])) {
            point->at[0] = point->at[1];
            point->at[1] = is_letter ? *rest : strtoll(rest, &end, 10);
            g_string_append_c(pattern, is_letter ? LETTER_MARK : NUMBER_MARK);
        } else {
            g_string_append_c(pattern, *rest);
        }
        rest = end;
    }
    return g_string_free(pattern, false);
}

/* The points of the states that have this pattern. Gives up once more than the spare ones have another. */
static GArray *points_like(const char *pattern, const Labels *states, uint32_t spare)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(Point));
    for (uint32_t s = 0; s < states->count; s++) {
        if (!cost_go_on_at(s, NULL))
            return NULL;
        Point point = {.state = s};
        g_autofree char *own = parse(labels_at(states, s), &point);
        if (strcmp(own, pattern) == 0)
            g_array_append_val(points, point);
        else if (spare-- == 0)
            return NULL;
    }
    return g_steal_pointer(&points);
}

static int compare_points(const void *first, const void *second, void *major_axis)
{
    const Point *a = first, *b = second;
    size_t major = *(const size_t *)major_axis;
    int order = compare_integers(&a->at[major], &b->at[major]);
    return order ? order : compare_integers(&a->at[!major], &b->at[!major]);
}

static void sort_points(GArray *points, size_t major_axis)
{
    sort_long(points->data, points->len, sizeof(Point), compare_points, &major_axis, NULL);
}

/* Whether sorted points differ in one coordinate only, which then counts the cells. */
static bool is_sequence(const Point *point, uint32_t count, bool has_letters)
{
    for (uint32_t i = 1; i < count; i++)
        if (point[i].at[0] != point[0].at[0] || point[i].at[1] == point[i - 1].at[1] ||
            (has_letters && point[i].at[1] != point[i - 1].at[1] + 1))
            return false;
    return true;
}

/* Whether points that are sorted by this axis have it as the grid's rows, and the other as its columns. */
static bool is_lattice(const Point *point, GridSize size, size_t row_axis)
{
    for (uint32_t i = 1; i < size.rows * size.columns; i++) {
        bool starts_row = i % size.columns == 0;
        if ((point[i].at[row_axis] != point[i - 1].at[row_axis]) != starts_row ||
            point[i].at[!row_axis] != point[i % size.columns].at[!row_axis] ||
            compare_points(&point[i], &point[i - 1], &row_axis) == 0)
            return false;
    }
    return true;
}

/* Whether the states that the file places are in the order of these points. */
static bool follows_file(const GArray *points, uint32_t placed)
{
    for (uint32_t i = 0, last = 0; i < points->len; i++) {
        uint32_t state = g_array_index(points, Point, i).state;
        if (state < last)
            return false;
        last = state < placed ? state : last;
    }
    return true;
}

/* In r1c2, x2y1 and col2_row1, the letters between the numbers name the second. */
static bool may_be_rows(const char *pattern, size_t axis)
{
    const char *between = strchr(pattern, NUMBER_MARK);
    between = between ? between + 1 + strspn(between + 1, " ,;_-") : "";
    return !*between || !strchr(axis == 0 ? "rRyY" : "cC", *between);
}

/* Sorts the points row by row, if they fill the grid. */
static bool sort_as_lattice(GArray *points, const char *pattern, uint32_t placed, GridSize size)
{
    bool fits[2], is_in_file_order[2];
    for (size_t axis = 0; axis < 2; axis++) {
        sort_points(points, axis);
        fits[axis] = may_be_rows(pattern, axis) && is_lattice(&g_array_index(points, Point, 0), size, axis);
        is_in_file_order[axis] = follows_file(points, placed);
    }
    size_t row_axis = !fits[0] || (fits[1] && is_in_file_order[1] && !is_in_file_order[0]);
    sort_points(points, row_axis);
    return fits[row_axis];
}

/* Sorts the points row by row, and drops the one that is no cell. */
static bool sort_as_cells(GArray *points, const char *pattern, uint32_t placed, GridSize size)
{
    uint32_t cells = size.rows * size.columns;
    sort_points(points, 0);
    if (points->len > cells) {
        /* The state in which episodes rest is numbered −1, or behind the others. */
        bool starts_below =
            g_array_index(points, Point, 0).at[1] == -1 && g_array_index(points, Point, 1).at[1] >= 0;
        g_array_remove_index(points, starts_below ? 0 : cells);
    }
    return is_sequence(&g_array_index(points, Point, 0), cells, strcmp(pattern, (char[]){LETTER_MARK, 0}) == 0) ||
           sort_as_lattice(points, pattern, placed, size);
}

uint32_t *coordinates_order(const Labels *states, uint32_t placed, GridSize size)
{
    uint32_t cells = size.rows * size.columns, spare = states->count - cells;
    /* The first state may be the spare one, and then the second has the cells' pattern. */
    for (uint32_t sample = 0; sample <= spare; sample++) {
        g_autofree char *pattern = parse(labels_at(states, sample), &(Point){0});
        g_autoptr(GArray) points = points_like(pattern, states, spare);
        if (!points || !sort_as_cells(points, pattern, placed, size))
            continue;
        uint32_t *order = g_new(uint32_t, states->count);
        g_autofree bool *is_cell = g_new0(bool, states->count);
        for (uint32_t i = 0; i < cells; i++) {
            order[i] = g_array_index(points, Point, i).state;
            is_cell[order[i]] = true;
        }
        for (uint32_t s = 0; s < states->count; s++)
            if (!is_cell[s])
                order[cells] = s;
        return order;
    }
    return NULL;
}
