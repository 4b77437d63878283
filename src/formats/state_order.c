#include "formats/state_order.h"

#include "formats/coordinates.h"
#include "support/sort.h"

static int compare_by_label(const void *a, const void *b, void *numbers)
{
    const int64_t *number = numbers;
    return compare_integers(&number[*(const uint32_t *)a], &number[*(const uint32_t *)b]);
}

bool order_states(Builder *builder, GError **error)
{
    if (builder_has_listed_states(builder))
        return true;
    Labels states = builder_states(builder);
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)states.count * (sizeof(uint32_t) + sizeof(bool)), error))
        return false;
    const GArray *with_rows = builder_states_with_rows(builder);
    g_autofree uint32_t *order = g_new(uint32_t, states.count);
    g_autofree bool *has_row = g_new0(bool, states.count);
    uint32_t count = 0;
    for (; count < with_rows->len; count++) {
        order[count] = g_array_index(with_rows, uint32_t, count);
        has_row[order[count]] = true;
    }
    for (uint32_t s = 0; s < states.count; s++)
        if (!has_row[s])
            order[count++] = s;
    return (states.text_size > 1 ||
            sort_long(order, count, sizeof *order, compare_by_label, states.numbers, error)) &&
           builder_reorder_states(builder, order, error);
}

static bool read_size(const char *text, uint32_t states, GridSize *size, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    guint64 rows, columns;
    if (g_strv_length(sides) != 2 || !g_ascii_string_to_unsigned(sides[0], 10, 1, DYNPG_MAX_STATES, &rows, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, 1, DYNPG_MAX_STATES, &columns, NULL))
        return invalid(error, "must be ROWSxCOLUMNS, such as 4x12, not \"%.40s\"", text);
    *size = (GridSize){(uint32_t)rows, (uint32_t)columns};
    /* Many files add one state in which episodes rest after their end. */
    return rows * columns == states || rows * columns + 1 == states ||
           invalid(error, "%s has %" G_GUINT64_FORMAT " cells, and the model has %u states", text, rows * columns,
                   states);
}

static bool has_numbers_by_position(const Draft *draft, const char *start)
{
    g_autoptr(json_t) given = start ? json_loads(start, 0, NULL) : NULL;
    Labels states = builder_states(draft->builder);
    return json_is_array(draft->copies) || observations_are_by_position(&draft->observations) ||
           (start ? json_is_array(given) && !labels_contain(&states, (Label){.text = start})
                  : draft->initial_by_position ||
                        (json_is_array(draft->initial) && json_array_size(draft->initial) == states.count));
}

static bool keeps_places(const uint32_t *order, uint32_t count)
{
    for (uint32_t s = 0; s < count; s++)
        if (order[s] != s)
            return false;
    return true;
}

static bool order_cells(Draft *draft, GridSize size, const char *start, GError **error)
{
    Labels states = builder_states(draft->builder);
    uint32_t cells = size.rows * size.columns, placed = builder_states_with_rows(draft->builder)->len;
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)states.count * COORDINATES_STATE_BYTES, error))
        return false;
    g_autofree uint32_t *order = coordinates_order(&states, placed, size);
    if (!cost_go_on(error))
        return false;
    if (!order && placed < cells)
        return invalid(error,
                       "it is unclear which cell the state %s is: it has no row of its own, and the labels are not "
                       "coordinates that fill the grid, as r0c1 is. List the states cell by cell, and give a "
                       "terminal one a row with an empty action that stays put",
                       label_name(labels_at(&states, placed)).text);
    bool moves = order && !keeps_places(order, states.count);
    if (moves && has_numbers_by_position(draft, start))
        return invalid(
            error, "the cells are in another order than the file's states, so it is unclear what the "
                   "positions in initial, copies or observations mean; give those by label, or list the states");
    if (moves && !builder_reorder_states(draft->builder, order, error))
        return false;
    states = builder_states(draft->builder);
    if (moves || states.text_size > 1)
        draft_note(draft, "The grid's cells are in the order of %s: its first row goes from %s to %s.",
                   order ? "their labels" : "the file", label_name(labels_at(&states, 0)).text,
                   label_name(labels_at(&states, size.columns - 1)).text);
    return true;
}

bool order_states_as_grid(Draft *draft, const char *grid, const char *start, GError **error)
{
    GridSize size;
    if (!read_size(grid, builder_states(draft->builder).count, &size, error) ||
        (!builder_has_listed_states(draft->builder) && !order_cells(draft, size, start, error)))
        return fail_in(error, "grid");
    json_object_set_new(draft->facts, "grid",
                        json_pack("{si si}", "rows", (int)size.rows, "columns", (int)size.columns));
    return true;
}
