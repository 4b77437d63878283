/* Tarjan's search, without recursion. A state is numbered by its height on the stack. */
#include "engine/solve/graph.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"

enum { UNSEEN = 0, STEPS_BETWEEN_POLLS = 16384 };
#define FINISHED UINT32_MAX

Components components_allocate(size_t states, Arena *arena)
{
    Components components;
    uint32_t **arrays[] = {&components.root,      &components.order, &components.low,
                           &components.next_edge, &components.path,  &components.stack};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = arena_scratch(arena, states, sizeof(uint32_t));
    return components;
}

static bool counts(const Graph *graph, uint32_t edge)
{
    return graph->target[edge] < graph->states && fabs(graph->weight[edge]) > graph->faint;
}

typedef struct {
    Graph graph;
    Components found;
    uint32_t depth, height, finished; /* of the path, the stack and the order */
} Search;

static void enter(Search *search, uint32_t state)
{
    search->found.path[search->depth++] = search->found.stack[search->height++] = state;
    search->found.low[state] = search->height;
    search->found.next_edge[state] = search->graph.first[state];
}

/* A state that reaches nothing lower on the stack is a component, with all above it. */
static void leave(Search *search, uint32_t state)
{
    const Components *found = &search->found;
    uint32_t low = found->low[state];
    search->depth--;
    while (found->stack[low - 1] == state && search->height >= low) {
        uint32_t member = found->order[search->finished++] = found->stack[--search->height];
        found->root[member] = state;
        found->low[member] = FINISHED;
    }
}

/* Follows the state's edges up to the first that leads to a new state. That one is seen again on the way back. */
static void go_on(Search *search, uint32_t state)
{
    uint32_t *low = search->found.low;
    for (uint32_t edge = search->found.next_edge[state]; edge < search->graph.first[state + 1]; edge++) {
        if (!counts(&search->graph, edge))
            continue;
        uint32_t target = search->graph.target[edge];
        if (low[target] == UNSEEN) {
            search->found.next_edge[state] = edge;
            enter(search, target);
            return;
        }
        low[state] = (uint32_t)fewer(low[state], low[target]);
    }
    leave(search, state);
}

void graph_find_components(const Graph *graph, const Components *components, const DynpgHost *host)
{
    Search search = {*graph, *components};
    memset(components->low, UNSEEN, graph->states * sizeof *components->low);
    for (uint32_t s = 0, steps = 0; s < graph->states; s++) {
        if (components->low[s] == UNSEEN)
            enter(&search, s);
        while (search.depth) {
            offer_turn_at(host, steps++, STEPS_BETWEEN_POLLS);
            go_on(&search, components->path[search.depth - 1]);
        }
    }
}

void graph_mark_ancestors(const Graph *graph, const Components *components, bool *is_marked, const DynpgHost *host)
{
    const uint32_t *order = components->order, *root = components->root;
    graph_find_components(graph, components, host);
    for (uint32_t begin = 0, end = 0; begin < graph->states;) {
        bool reaches = false;
        for (; end < graph->states && root[order[end]] == root[order[begin]]; end++) {
            offer_turn_at(host, end, STEPS_BETWEEN_POLLS);
            uint32_t s = order[end];
            reaches |= is_marked[s];
            for (uint32_t edge = graph->first[s]; !reaches && edge < graph->first[s + 1]; edge++)
                reaches = counts(graph, edge) && is_marked[graph->target[edge]];
        }
        for (; begin < end; begin++)
            is_marked[order[begin]] = reaches;
    }
}
