#include "formats/generators/grid.h"

#include <string.h>

static const char *const direction_names[] = {"left", "down", "right", "up"};

uint32_t grid_move(const Grid *grid, uint32_t cell, Direction direction)
{
    uint32_t row = cell / grid->columns, column = cell % grid->columns;
    row = direction == DOWN ? MIN(row + 1, grid->rows - 1) : row - (direction == UP && row > 0);
    column = direction == RIGHT ? MIN(column + 1, grid->columns - 1) : column - (direction == LEFT && column > 0);
    return grid->cells->str[row * grid->columns + column] == '#' ? cell : row * grid->columns + column;
}

bool grid_begin(Maker *maker, const Grid *grid, const Direction *moves, const char *const *action_names,
                double outcomes)
{
    double cells = (double)grid->rows * grid->columns;
    if (!maker_begin(maker, cells, DIRECTIONS, action_names, cells * DIRECTIONS * outcomes))
        return false;
    json_object_set_new(maker->draft->facts, "grid",
                        json_pack("{si si ss s[ssss]}", "rows", grid->rows, "columns", grid->columns, "cells",
                                  grid->cells->str, "moves", direction_names[moves[0]], direction_names[moves[1]],
                                  direction_names[moves[2]], direction_names[moves[3]]));
    for (uint32_t cell = 0; cell < grid->cells->len; cell++)
        if (grid->cells->str[cell] == 'S')
            maker_start_in(maker, cell);
    return true;
}

static bool add_row(Grid *grid, const char *row, size_t size, Claim *claim, GError **error)
{
    if (!claim_growth(claim, (double)(grid->cells->len + 2 * size), error))
        return false;
    g_autofree char *cells = g_strdelimit(g_strstrip(g_ascii_strup(row, (gssize)size)), "F", '.');
    size_t length = strlen(cells), known = strspn(cells, "S.#HG");
    if (known < length)
        return invalid(
            error, "row %u, column %zu: a cell must be S (start), . or F (floor), # (wall), H (hole) or G (goal)",
            grid->rows + 1, known + 1);
    if (length && grid->rows && length != grid->columns)
        return invalid(error, "row %u has %zu cells, and the rows above it %u", grid->rows + 1, length,
                       grid->columns);
    if (length)
        *grid = (Grid){grid->rows + 1, (uint32_t)length, g_string_append(grid->cells, cells)};
    return true;
}

static bool read_map(Grid *grid, const json_t *map, Claim *claim, GError **error)
{
    const char *line = json_is_string(map) ? json_string_value(map) : "";
    for (size_t i = 0, size; *line; i++, line += size + (line[size] == '\n')) {
        size = strcspn(line, "\n");
        if (!cost_go_on_at(i, error) || !add_row(grid, line, size, claim, error))
            return false;
    }
    for (size_t i = 0; i < json_array_size(map); i++) {
        const char *row = json_string_value(json_array_get(map, i));
        row = row ? row : "?";
        if (!add_row(grid, row, strlen(row), claim, error))
            return false;
    }
    return grid->rows || invalid(error, "must be a list of rows, or a text with one row a line");
}

void world_generate(const World *world, const char *const *action_names, Maker *maker)
{
    static const Direction moves[] = {LEFT, DOWN, RIGHT, UP};
    g_autoptr(GString) cells = g_string_new(NULL);
    Grid grid = {.cells = cells};
    g_auto(Claim) claim = {0};
    if (!read_map(&grid, world->map, &claim, &maker->error)) {
        (void)fail_in(&maker->error, "params.map");
        return;
    }
    if (!grid_begin(maker, &grid, moves, action_names, world->slip > 0 ? 3 : 1))
        return;
    for (uint32_t cell = 0; cell < cells->len && !maker->error; cell++)
        for (uint32_t action = 0; action < DIRECTIONS && strchr("S.", cells->str[cell]); action++)
            for (uint32_t turn = 3; turn <= 5; turn++) {
                uint32_t next = grid_move(&grid, cell, (action + turn) % DIRECTIONS);
                double reward = cells->str[next] == 'G'   ? world->goal_reward
                                : cells->str[next] == 'H' ? world->hole_reward
                                                          : world->step_reward;
                maker_add(maker,
                          (Transition){cell, action, next, turn == 4 ? 1 - world->slip : world->slip / 2, reward});
            }
}
