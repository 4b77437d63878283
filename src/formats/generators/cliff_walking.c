/* Example 6.6 of Sutton and Barto (2018), numbered as in Gymnasium. */
#include <string.h>

#include "formats/generators/grid.h"

typedef struct {
    uint64_t rows, columns;
} Params;

static const Field params[] = {
    {"rows", FIELD_COUNT, offsetof(Params, rows), "The height of the grid.", 2, 4096, .fallback = 4},
    {"columns", FIELD_COUNT, offsetof(Params, columns), "Its width.", 3, 4096, .fallback = 12},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    static const Direction moves[] = {UP, RIGHT, DOWN, LEFT};
    const Params *p = given;
    uint32_t count = (uint32_t)(p->rows * p->columns), start = count - (uint32_t)p->columns, goal = count - 1;
    g_auto(Claim) claim = {0};
    if (!builder_expect(maker->draft->builder, (double)count * DIRECTIONS, &maker->error) ||
        !claim_memory(&claim, count, &maker->error))
        return;
    g_autoptr(GString) cells = g_string_set_size(g_string_new(NULL), count);
    memset(cells->str, '.', start);
    memset(cells->str + start, 'H', p->columns);
    cells->str[start] = 'S';
    cells->str[goal] = 'G';
    Grid grid = {(uint32_t)p->rows, (uint32_t)p->columns, cells};
    if (!grid_begin(maker, &grid, moves, NULL, 1))
        return;
    for (uint32_t cell = 0; cell < count && !maker->error; cell++)
        for (uint32_t action = 0; action < DIRECTIONS; action++) {
            uint32_t next = grid_move(&grid, cell, moves[action]);
            bool falls = cells->str[next] == 'H';
            maker_add(maker, (Transition){cell, action,
                                          falls          ? start
                                          : next == goal ? BUILDER_END
                                                         : next,
                                          1, falls ? -100 : -1});
        }
}

const Generator cliff_walking_generator = {
    "cliff_walking",
    "Each move costs 1, and a step off the cliff costs 100 and leads back to the start. The actions 0 to 3 move "
    "up, right, down and left.",
    0.95,
    params,
    sizeof(Params),
    generate,
};
