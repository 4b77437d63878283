/* That an MDP's states are a grid's cells, row by row: {rows, columns}, and for a generated world also its cells
 * and moves. */
#ifndef FORMATS_GRID_FACTS_H
#define FORMATS_GRID_FACTS_H

#include <stdint.h>

#include "support/json.h"

/* A copy of those members from a file's; JSON's null unless they describe a grid of so many states. */
json_t *grid_facts_read(const json_t *given, uint32_t states);

#endif
