#include "formats/grid_facts.h"

#include <stdbool.h>
#include <string.h>

static bool are_moves(const json_t *moves)
{
    static const char *const directions[] = {"left", "down", "right", "up", NULL};
    for (size_t i = 0; i < json_array_size(moves); i++)
        if (!json_is_string(json_array_get(moves, i)) ||
            !g_strv_contains(directions, json_string_value(json_array_get(moves, i))))
            return false;
    return json_array_size(moves) + 1 == G_N_ELEMENTS(directions);
}

json_t *grid_facts_read(const json_t *given, uint32_t states)
{
    double rows = json_number_at(given, "rows"), columns = json_number_at(given, "columns");
    /* Many files add one state in which episodes rest after their end. */
    if (rows < 1 || rows != floor(rows) || columns < 1 || columns != floor(columns) ||
        (rows * columns != states && rows * columns + 1 != states))
        return json_null();
    json_t *grid = json_pack("{si si}", "rows", (int)rows, "columns", (int)columns);
    const char *cells = json_text_at(given, "cells");
    if (cells && (double)strlen(cells) == rows * columns && !cells[strspn(cells, "S.#HG")] &&
        are_moves(json_member(given, "moves")))
        json_object_update_new(grid, json_pack("{ss sO}", "cells", cells, "moves", json_member(given, "moves")));
    return grid;
}
