#include "formats/column.h"

#include "formats/json_values.h"

Column *column_open(const Input *input, NameRole role, GError **error)
{
    g_autoptr(Column) column = g_new0(Column, 1);
    column->name = input_name(input, role);
    column->json = input_json(input, role);
    if (!column->name) {
        (void)invalid(error, "%s: is missing", role_name(role));
        return NULL;
    }
    if (!column->json && !(column->npy = npy_open(input->source->zip, column->name, error)))
        return NULL;
    size_t size = json_is_array(column->json) ? json_array_size(column->json) : 1;
    column->shape = column->npy ? *npy_shape(column->npy) : (Shape){json_is_array(column->json), {size}, size};
    return g_steal_pointer(&column);
}

void column_free(Column *column)
{
    if (column)
        npy_free(column->npy);
    g_free(column);
}

static const json_t *next_value(Column *column)
{
    return json_is_array(column->json) ? json_array_get(column->json, column->position++) : column->json;
}

bool column_label(Column *column, Label *label, GError **error)
{
    if (column->npy)
        return npy_label(column->npy, label, error);
    return json_as_label(next_value(column), &column->tuple, label, error) || fail_at(error, "%s: ", column->name);
}

bool column_number(Column *column, double *number, GError **error)
{
    if (column->npy)
        return npy_numbers(column->npy, number, 1, error);
    return json_as_number(next_value(column), number, error) || fail_at(error, "%s: ", column->name);
}

bool column_flag(Column *column, bool *flag, GError **error)
{
    if (!column->npy)
        return json_as_flag(next_value(column), flag, error) || fail_at(error, "%s: ", column->name);
    double number;
    if (!npy_numbers(column->npy, &number, 1, error))
        return false;
    *flag = number == 1;
    return number == 0 || number == 1 || invalid(error, "%s: must be true or false, not %g", column->name, number);
}
