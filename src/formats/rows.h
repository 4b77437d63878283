/* An MDP as a table with one transition a row, which CSV, native JSON and sparse .npz files share. */
#ifndef FORMATS_ROWS_H
#define FORMATS_ROWS_H

#include "formats/builder.h"

typedef enum {
    COLUMN_STATE,
    COLUMN_ACTION,
    COLUMN_NEXT,
    COLUMN_PROBABILITY,
    COLUMN_REWARD,
    COLUMN_REWARD_STD,
    COLUMN_TERMINATED,
    ROW_COLUMNS,
} RowColumn;

extern const char *const row_column_names[ROW_COLUMNS + 1];

typedef struct {
    Label state, action, next; /* an empty text is an empty cell */
    double probability, reward, reward_std;
    bool is_terminated;
} Row;

/* A row with an empty action that stays put, for nothing, declares its state terminal. */
bool rows_add(Builder *builder, const Row *row, GError **error);

/* Walks a model's transitions. Starts zeroed but for the model. */
typedef struct {
    const Model *model;
    uint32_t state, pair, transition;
} RowCursor;

/* A row that ends the episode names its own state as next, so that the column has one type. */
Row rows_next(RowCursor *cursor);

#endif
