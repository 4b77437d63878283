/* A table whose columns are the lists of a JSON object, or the arrays of an .npz file. */
#include "formats/columns.h"

#include <string.h>

#include "formats/column.h"
#include "formats/members.h"
#include "formats/rows.h"

/* By role. Those that the file lacks are NULL. */
typedef struct {
    Column *at[ROW_ROLES];
} Columns;

static void columns_clear(Columns *columns)
{
    for (size_t role = 0; role < ROW_ROLES; role++)
        column_free(columns->at[role]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Columns, columns_clear)

static bool open_columns(const Input *input, Columns *columns, GError **error)
{
    for (NameRole role = 0; (size_t)role < ROW_ROLES; role++) {
        if (role != ROLE_STATE && !names_find(&input->members, role))
            continue;
        const Column *column = columns->at[role] = column_open(input, role, error);
        if (!column)
            return false;
        size_t count = columns->at[ROLE_STATE]->shape.extent[0];
        /* Replay buffers keep their columns as [steps][1]. */
        if (!column->shape.rank || column->shape.extent[0] != count || column->shape.size != count)
            return invalid(error, "%s: must have one entry for each of the %zu transitions, and is %s",
                           column->name, count, shape_name(&column->shape).text);
    }
    return true;
}

static bool reserve(const Input *input, const Columns *columns, Draft *draft, GError **error)
{
    g_autoptr(Column) states = column_open(input, ROLE_STATES, NULL);
    ModelCounts counts = {.states = states ? (double)states->shape.size : 0,
                          .transitions = (double)columns->at[ROLE_STATE]->shape.size,
                          .has_noise = columns->at[ROLE_REWARD_STD]};
    return (draft->is_log || builder_expect(draft->builder, counts.transitions, error)) &&
           rows_reserve(draft, counts, error);
}

static bool read_row(const Columns *columns, RoleSet roles, Draft *draft, GError **error)
{
    Row row = {.probability = 1};
    for (NameRole role = 0; (size_t)role < ROW_ROLES; role++) {
        Column *column = columns->at[role];
        if (column && !(role <= ROLE_NEXT ? column_label(column, row_label(&row, role), error)
                        : is_flag(role)   ? column_flag(column, row_flag(&row, role), error)
                                          : column_number(column, row_number(&row, role), error)))
            return false;
    }
    /* An array of integers has no empty cell, so people write −1, even where they have no sign. */
    if (row.is_terminated &&
        (row.next.text ? strcmp(row.next.text, "18446744073709551615") == 0 : row.next.number < 0))
        row.next.text = "";
    return rows_add(draft, &row, roles, error);
}

bool columns_fit(const Input *input) { return input_nesting(input, ROLE_NEXT) > NESTING_SINGLE; }

bool columns_resemble(const Input *input) { return input_count_nesting(input, NESTING_COLUMN) > ROLE_NEXT; }

bool columns_read(Input *input, Draft *draft, GError **error)
{
    Vocabulary vocabulary = rows_vocabulary(draft, NULL);
    g_auto(Columns) columns = {0};
    if (!members_read(input, vocabulary.required,
                      vocabulary.optional | COMMON_MEMBERS | LISTS_OF_LABELS | HAS(ROLE_TERMINAL_STATES), draft,
                      error) ||
        !open_columns(input, &columns, error) || !reserve(input, &columns, draft, error) ||
        !members_declare_states(input, draft->builder, error) ||
        !members_declare_terminal_states(input, draft, error))
        return false;
    for (size_t i = 0; i < columns.at[ROLE_STATE]->shape.size; i++) {
        builder_locate(draft->builder, (Place){"transition ", i, ""});
        if (!cost_go_on_at(i, error) || !read_row(&columns, input->members.roles, draft, error))
            return fail_at(error, "transition %zu: ", i);
    }
    return true;
}

const Format columns_format = {"columns", IN_JSON | CAN_ESTIMATE, columns_fit, columns_resemble, columns_read};
