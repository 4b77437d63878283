/* The policy that is greedy for some values, with a compact copy of its transitions, and rough ways of moving the
 * values towards that policy's own. */
#ifndef ENGINE_SOLVE_GREEDY_H
#define ENGINE_SOLVE_GREEDY_H

#include "dynpg/solve.h"
#include "engine/arena.h"

typedef struct {
    uint32_t first, count; /* of its entries; there is room for the state's longest action */
    double reward;
} GreedyRow;

typedef struct {
    const DynpgMdp *mdp;
    double gamma;
    const DynpgHost *host;

    uint32_t *action; /* [states] */
    GreedyRow *rows;
    uint32_t *next;
    double *weight; /* γ·p */
    uint32_t entry_count;

    /* An action stays greedy until the span of the values' changes exceeds its lead over the other actions. */
    double drift, *safe_until, *last_values;
    double *spare, *earlier, *rest; /* [states + 1] */
    uint32_t *anchors;              /* [2][states + 1] */
} Greedy;

/* Check arena->failed afterwards. */
void greedy_allocate(Greedy *greedy, const DynpgMdp *mdp, double gamma, const DynpgHost *host, Arena *arena);

typedef struct {
    double residual;  /* ‖T*V − V‖∞ */
    double size;      /* ‖V‖∞ */
    uint32_t changes; /* of actions */
} Improvement;

/* Makes the policy greedy for the values, and leaves T*V in spare. */
Improvement greedy_improve(Greedy *greedy, const double *values);

/* The next two follow greedy_improve on the same values. */

/* For a chain that mixes quickly, where what is left of the error is soon the same in all states. False if the
 * residual did not fall quickly to the goal. */
bool greedy_relax(Greedy *greedy, double *values, double goal);

/* For a chain that settles into many separate cycles, as on a grid with several goals. Changes below the floor
 * count as rounding. */
void greedy_extrapolate(Greedy *greedy, double *values, double floor);

#endif
