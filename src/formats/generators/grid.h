/* Worlds of cells, whose states count row by row. */
#ifndef FORMATS_GRID_H
#define FORMATS_GRID_H

#include "formats/generators/generator.h"

typedef enum { LEFT, DOWN, RIGHT, UP, DIRECTIONS } Direction;

typedef struct {
    uint32_t rows, columns;
    GString *cells; /* S start, . floor, # wall, H hole or cliff, G goal */
} Grid;

/* The cell that a move leads to: the same one at an edge or a wall. */
uint32_t grid_move(const Grid *grid, uint32_t cell, Direction direction);

/* maker_begin for four actions, which move in these directions. Also notes the layout and the starts. */
bool grid_begin(Maker *maker, const Grid *grid, const Direction *moves, const char *const *action_names,
                double outcomes);

typedef struct {
    const json_t *map; /* rows, as a list or as lines of one text */
    double slip, step_reward, goal_reward, hole_reward;
} World;

/* Holes and goals end the episode. A move slips to either side with half of the chance slip. */
void world_generate(const World *world, const char *const *action_names, Maker *maker);

#endif
