/* An MDP as a table with one transition a row, which CSV, native JSON and sparse .npz files share. */
#ifndef FORMATS_ROWS_H
#define FORMATS_ROWS_H

#include "formats/draft.h"
#include "formats/naming.h"

/* The roles up to this number are parts of a row. */
enum { ROW_ROLES = ROLE_TRUNCATED + 1 };
/* Those that any table may have. */
#define ROW_PARTS ((HAS(ROLE_TRUNCATED) - 1) | HAS(ROLE_REMARK))

/* The columns of a table, or of a log if the draft is one. */
Vocabulary rows_vocabulary(const Draft *draft, const char *kind);

/* builder_reserve. A log's rows may be many more than its transitions, so they are not reserved. */
bool rows_reserve(Draft *draft, ModelCounts counts, GError **error);

typedef struct {
    Label state, action, next; /* an empty text is an empty cell */
    double probability, reward, reward_std;
    bool is_terminated, is_truncated;
} Row;

/* Where the part with this role goes. A cost takes the place of the reward, and a count that of the probability. */
static inline Label *row_label(Row *row, NameRole role)
{
    return role == ROLE_STATE ? &row->state : role == ROLE_ACTION ? &row->action : &row->next;
}

static inline double *row_number(Row *row, NameRole role)
{
    if (role == ROLE_PROBABILITY || role == ROLE_COUNT)
        return &row->probability;
    return role == ROLE_REWARD_STD ? &row->reward_std : &row->reward;
}

static inline bool is_flag(NameRole role) { return role == ROLE_TERMINATED || role == ROLE_TRUNCATED; }

static inline bool *row_flag(Row *row, NameRole role)
{
    return role == ROLE_TERMINATED ? &row->is_terminated : &row->is_truncated;
}

/* Takes a row whose parts had these roles. One with an empty action that stays put, for nothing, declares its state
 * terminal. */
bool rows_add(Draft *draft, const Row *row, RoleSet roles, GError **error);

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
