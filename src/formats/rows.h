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

/* The rest forecasts the size of a file. The results mean nothing once the work has failed (support/cost.h). */

/* What the labels take: those of all rows, of the terminal states, and of so many lists of all states. */
typedef size_t LabelWidth(Label label);
double rows_label_bytes(const Model *model, LabelWidth *width, unsigned state_lists);

/* At least what numbers take as text, with a separator each: these, which may be NULL, and those of all rows. */
double numbers_bytes(const double *numbers, size_t count);
double rows_number_bytes(const Model *model);

#endif
