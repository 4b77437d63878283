/* Labels that say where their cell lies: s7, r1c2, (1, 2), B3 or c. */
#ifndef FORMATS_COORDINATES_H
#define FORMATS_COORDINATES_H

#include "formats/labels.h"

typedef struct {
    uint32_t rows, columns;
} GridSize;

/* The memory that the caller is to claim for each state. */
enum { COORDINATES_STATE_BYTES = 29 };

/* The states row by row, if all labels have one pattern and their coordinates fill the grid; else NULL. A state
 * beyond the grid's cells comes last. The caller frees the result.
 * Of two coordinates the first is the row, unless the labels or the grid's size say otherwise, or the states that
 * the file places, which are the first so many, run along it. The result means nothing unless
 * cost_go_on succeeds afterwards. */
uint32_t *coordinates_order(const Labels *states, uint32_t placed, GridSize size);

#endif
