/* Lays an MDP's states out in cells over two dimensions of their observations, and sums up each cell. */
#ifndef RESULTS_MAP_H
#define RESULTS_MAP_H

#include "dynpg/mdp.h"
#include "support/cost.h"

enum { MOST_MAP_CELLS = 101 }; /* a side */
#define NO_STATE UINT32_MAX

typedef struct {
    uint32_t dimension, cells;
    double edges[MOST_MAP_CELLS + 1];
} MapAxis;

/* Cells count row by row: y·x.cells + x. */
typedef struct {
    const DynpgMdp *mdp;
    MapAxis x, y;
    uint32_t *first;  /* [cells + 1]: where each cell starts in the next */
    uint32_t *states; /* by cell */
} Map;

/* The state through which to slice unless the user says: the likeliest start if the states form a full grid, and
 * otherwise NO_STATE. */
bool map_usual_slice(const DynpgMdp *mdp, uint32_t *through, GError **error);

/* Takes the states that agree with one in all other dimensions, or with NO_STATE all. */
Map *map_make(const DynpgMdp *mdp, uint32_t x, uint32_t y, uint32_t through, GError **error);
void map_free(Map *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Map, map_free)

static inline size_t map_cells(const Map *map) { return (size_t)map->x.cells * map->y.cells; }

/* Of numbers by state. NAN in an empty cell. */
double map_mean(const Map *map, size_t cell, const double *numbers);

/* For each cell, the action label to which a policy gives the most on average over the states that have actions,
 * and that average. Both are NAN where there are no such states. */
bool map_likeliest(const Map *map, const double *policy, double *labels, double *probabilities, GError **error);

#endif
