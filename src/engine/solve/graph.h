/* Which states lead to which. */
#ifndef ENGINE_SOLVE_GRAPH_H
#define ENGINE_SOLVE_GRAPH_H

#include <stdint.h>

#include "dynpg/host.h"
#include "engine/arena.h"

/* In compressed rows. An edge counts if its target is a state, and the size of its weight is above faint. */
typedef struct {
    uint32_t states;
    const uint32_t *first, *target;
    const double *weight;
    double faint;
} Graph;

/* The strongly connected components. All arrays are by state. */
typedef struct {
    uint32_t *root;  /* a state that stands for the component */
    uint32_t *order; /* component by component, each after all that it leads to */
    uint32_t *low, *next_edge, *path, *stack;
} Components;

/* Check arena->failed afterwards. */
Components components_allocate(size_t states, Arena *arena);

void graph_find_components(const Graph *graph, const Components *components, const DynpgHost *host);

/* Marks every state that can reach a marked one. The components are workspace. */
void graph_mark_ancestors(const Graph *graph, const Components *components, bool *is_marked, const DynpgHost *host);

#endif
