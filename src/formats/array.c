#include "formats/array.h"

#include <stdlib.h>
#include <string.h>

#include "formats/json_values.h"
#include "support/json_in.h"

enum { BLOCK_NUMBERS = 4096 };

/* The first list at each depth that is one. */
static void measure(const json_t *value, size_t depth, Shape *shape)
{
    if (!json_is_array(value) || depth == MAX_RANK)
        return;
    shape->extent[shape->rank++] = json_array_size(value);
    size_t first = 0;
    while (first + 1 < json_array_size(value) && json_is_null(json_array_get(value, first)))
        first++;
    measure(json_array_get(value, first), depth + 1, shape);
}

static bool flatten(Array *array, const json_t *value, size_t depth, GError **error)
{
    const Shape *shape = &array->shape;
    if (depth == shape->rank) {
        double *number = &array->numbers[array->position++];
        if (json_is_null(value) || !json_as_number(value, number, NULL))
            *number = json_is_null(value) ? array->null_value : NAN;
        if (!cost_go_on_at(array->position, error))
            return false;
        return !json_is_array(value) || invalid(error, ": is a list, where the array has numbers");
    }
    /* A row that is never used may be null. */
    if (!json_is_null(value) && (!json_is_array(value) || json_array_size(value) != shape->extent[depth]))
        return invalid(error, ": must be a list of %zu, since the array is %s", shape->extent[depth],
                       shape_name(shape).text);
    for (size_t i = 0; i < shape->extent[depth]; i++)
        if (!flatten(array, json_is_null(value) ? value : json_array_get(value, i), depth + 1, error))
            return fail_at(error, "[%zu]", i);
    return true;
}

static bool claim_numbers(Array *array, GError **error)
{
    return claim_memory(&array->claim, array->claim.memory + (double)array->shape.size * sizeof(double), error);
}

static bool take_json(Array *array, const json_t *value, GError **error)
{
    double size = 1;
    measure(value, 0, &array->shape);
    for (size_t i = 0; i < array->shape.rank; i++)
        size *= (double)array->shape.extent[i];
    if (size < 1 || size > (double)MAX_JSON_BYTES / 2)
        return invalid(error, "%s: cannot be %s", array->name, shape_name(&array->shape).text);
    array->shape.size = (size_t)size;
    if (!claim_numbers(array, error))
        return false;
    if (!(array->numbers = g_try_new(double, array->shape.size)))
        return engine_succeeded(DYNPG_NO_MEMORY, error);
    bool is_regular = flatten(array, value, 0, error) || fail_at(error, "%s", array->name);
    array->position = 0;
    return is_regular;
}

Array *array_open(const Input *input, NameRole role, GError **error)
{
    const Source *source = input->source;
    const char *name = input_name(input, role);
    g_autoptr(Array) array = g_new0(Array, 1);
    array->name = name;
    array->null_value = role == ROLE_COST ? INFINITY : -INFINITY;
    if (!name) {
        (void)invalid(error, "%s: is missing", role_name(role));
        return NULL;
    }
    if (source->zip && (array->npy = npy_open(source->zip, name, error)))
        array->shape = *npy_shape(array->npy);
    if (array->npy && !array->shape.size) {
        (void)invalid(error, "%s: it is empty", name);
        return NULL;
    }
    return array->npy || (!source->zip && take_json(array, json_object_get(source->json, name), error))
               ? g_steal_pointer(&array)
               : NULL;
}

Array *array_open_rewards(const Input *input, bool *are_costs, GError **error)
{
    *are_costs = names_find(&input->members, ROLE_COST);
    return array_open(input, *are_costs ? ROLE_COST : ROLE_REWARD, error);
}

void array_free(Array *array)
{
    npy_free(array->npy);
    g_free(array->numbers);
    claim_clear(&array->claim);
    g_free(array);
}

bool array_read(Array *array, double *numbers, size_t count, GError **error)
{
    if (!array->npy)
        memcpy(numbers, array->numbers + array->position, count * sizeof *numbers);
    array->position += count;
    return array->npy ? npy_numbers(array->npy, numbers, count, error) : cost_go_on(error);
}

double *array_read_all(Array *array, const Builder *builder, GError **error)
{
    if (!builder_expect(builder, (double)array->shape.size, error)) {
        (void)fail_at(error, "%s: ", array->name);
        return NULL;
    }
    if (!claim_numbers(array, error))
        return NULL;
    g_autofree double *numbers = g_try_new(double, array->shape.size);
    bool is_read =
        numbers ? array_read(array, numbers, array->shape.size, error) : engine_succeeded(DYNPG_NO_MEMORY, error);
    return is_read ? g_steal_pointer(&numbers) : NULL;
}

size_t array_place(const Shape *shape, const uint32_t *index)
{
    size_t place = 0;
    for (size_t i = 0; i < shape->rank; i++) {
        size_t axis = shape->is_fortran ? shape->rank - 1 - i : i;
        place = place * shape->extent[axis] + index[axis];
    }
    return place;
}

static Cell cell_at(const Shape *shape, size_t place, double value)
{
    Cell cell = {.value = value};
    for (size_t i = 0; i < shape->rank; i++) {
        size_t axis = shape->is_fortran ? i : shape->rank - 1 - i;
        cell.index[axis] = (uint32_t)(place % shape->extent[axis]);
        place /= shape->extent[axis];
    }
    return cell;
}

GArray *array_cells(Array *array, const Builder *builder, RowFilter *skips, const void *context, GError **error)
{
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Cell));
    double block[BLOCK_NUMBERS], held = array->claim.memory;
    for (size_t first = 0; first < array->shape.size; first += BLOCK_NUMBERS) {
        size_t count = MIN(array->shape.size - first, BLOCK_NUMBERS);
        if (!claim_growth(&array->claim, held + (double)((cells->len + count) * sizeof(Cell)), error) ||
            !array_read(array, block, count, error))
            return NULL;
        for (size_t i = 0; i < count; i++) {
            if (block[i] == 0)
                continue;
            Cell cell = cell_at(&array->shape, first + i, block[i]);
            if (!skips || !skips(context, cell.index))
                g_array_append_val(cells, cell);
        }
        if (!builder_expect(builder, cells->len, error))
            return NULL;
    }
    return g_steal_pointer(&cells);
}

/* Distributes by one index, and keeps the order within it. */
static bool sort_by_axis(GArray *cells, size_t axis, size_t extent, GError **error)
{
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)((extent + cells->len) * sizeof(uint32_t)), error))
        return false;
    Cell *cell = (Cell *)(void *)cells->data;
    g_autofree uint32_t *next = g_new0(uint32_t, extent + 1), *place = g_new(uint32_t, cells->len);
    for (guint i = 0; i < cells->len; i++)
        next[cell[i].index[axis] + 1]++;
    for (size_t i = 0; i < extent; i++)
        next[i + 1] += next[i];
    for (guint i = 0; i < cells->len; i++)
        place[i] = next[cell[i].index[axis]]++;
    for (guint i = 0, swaps = 0; i < cells->len; i++)
        while (place[i] != i) {
            if (!cost_go_on_at(swaps++, error))
                return false;
            uint32_t target = place[i];
            Cell displaced = cell[target];
            cell[target] = cell[i];
            cell[i] = displaced;
            place[i] = place[target];
            place[target] = target;
        }
    return true;
}

static bool comes_before(const Cell *a, const Cell *b, const size_t *order, size_t rank)
{
    for (size_t i = 0; i < rank; i++)
        if (a->index[order[i]] != b->index[order[i]])
            return a->index[order[i]] < b->index[order[i]];
    return false;
}

bool cells_sort(GArray *cells, const Shape *shape, const size_t *order, GError **error)
{
    bool is_sorted = true;
    for (guint i = 1; i < cells->len && is_sorted; i++)
        is_sorted =
            comes_before(&g_array_index(cells, Cell, i - 1), &g_array_index(cells, Cell, i), order, shape->rank);
    for (size_t i = shape->rank; !is_sorted && i-- > 0;)
        if (!sort_by_axis(cells, order[i], shape->extent[order[i]], error))
            return false;
    return true;
}
