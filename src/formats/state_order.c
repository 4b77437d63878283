#include "formats/state_order.h"

#include "formats/coordinates.h"

static int compare_by_label(const void *a, const void *b, void *numbers)
{
    const int64_t *number = numbers;
    return compare_integers(&number[*(const uint32_t *)a], &number[*(const uint32_t *)b]);
}

void order_states(Builder *builder)
{
    if (builder_has_listed_states(builder))
        return;
    Labels states = builder_states(builder);
    g_autoptr(GArray) order = builder_states_with_rows(builder);
    g_autofree bool *has_row = g_new0(bool, states.count);
    for (guint i = 0; i < order->len; i++)
        has_row[g_array_index(order, uint32_t, i)] = true;
    for (uint32_t s = 0; s < states.count; s++)
        if (!has_row[s])
            g_array_append_val(order, s);
    if (states.text_size <= 1)
        g_array_sort_with_data(order, compare_by_label, states.numbers);
    builder_reorder_states(builder, (const uint32_t *)(void *)order->data);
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
    g_autoptr(LabelSet) states = label_set_new((Labels[]){builder_states(draft->builder)});
    return json_is_array(draft->copies) ||
           (start ? json_is_array(given) && label_set_find(states, (Label){.text = start}) == NO_LABEL
                  : draft->initial_by_position != NULL);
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
    g_autoptr(GArray) with_rows = builder_states_with_rows(draft->builder);
    uint32_t cells = size.rows * size.columns, placed = with_rows->len;
    g_autofree uint32_t *order = coordinates_order(&states, placed, size);
    if (!order && placed < cells)
        return invalid(error,
                       "it is unclear which cell the state %s is: it has no row of its own, and the labels are not "
                       "coordinates that fill the grid, as r0c1 is. List the states cell by cell, and give a "
                       "terminal one a row with an empty action that stays put",
                       label_name(labels_at(&states, placed)).text);
    bool moves = order && !keeps_places(order, states.count);
    if (moves && has_numbers_by_position(draft, start))
        return invalid(error, "the cells are in another order than the file's states, so it is unclear what the "
                              "positions in initial or copies mean; give the start by label, or list the states");
    if (moves)
        builder_reorder_states(draft->builder, order);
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
        return fail_at(error, "grid: ");
    json_object_set_new(draft->facts, "grid",
                        json_pack("{si si}", "rows", (int)size.rows, "columns", (int)size.columns));
    return true;
}
