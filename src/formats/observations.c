#include "formats/observations.h"

#include <string.h>

#include "formats/array.h"
#include "formats/column.h"
#include "support/json_in.h"
#include "support/number.h"

enum { MAX_OBSERVATION_NAME_BYTES = 100 };

static void drop_names(Observations *observations)
{
    if (observations->names)
        g_string_free(g_steal_pointer(&observations->names), true);
}

void observations_clear(Observations *observations)
{
    g_free(observations->numbers);
    json_decref(observations->given);
    drop_names(observations);
    claim_clear(&observations->claim);
}

static bool add_name(Observations *observations, const char *name, GError **error)
{
    if (!name[0] || strlen(name) > MAX_OBSERVATION_NAME_BYTES || !g_utf8_validate(name, -1, NULL))
        return invalid_field(error, "observation_names", "must be a list of texts of 1 to %d bytes",
                             MAX_OBSERVATION_NAME_BYTES);
    observations->names = observations->names ? observations->names : g_string_new(NULL);
    g_string_append_len(observations->names, name, (gssize)strlen(name) + 1);
    return observations->names->len <= UINT16_MAX ||
           invalid_field(error, "observation_names", "they take more than the limit of %d bytes", UINT16_MAX);
}

static bool check_size(size_t count, size_t size, GError **error)
{
    if (size < 1 || size > DYNPG_MAX_OBSERVATION_SIZE)
        return invalid_field(error, "observations", "a state's must have from 1 to %u numbers, not %zu",
                             DYNPG_MAX_OBSERVATION_SIZE, size);
    return count * size <= MAX_OBSERVED_NUMBERS ||
           invalid_field(error, "observations", "they have %zu numbers in all, and the limit is %u", count * size,
                         MAX_OBSERVED_NUMBERS);
}

double *observations_new(Observations *observations, size_t count, size_t size, const char *const *names,
                         GError **error)
{
    if (!check_size(count, size, error) ||
        !claim_memory(&observations->claim, 2.0 * (double)(count * size * sizeof(double)), error))
        return NULL;
    if (names)
        drop_names(observations);
    for (size_t i = 0; names && names[i]; i++)
        if (!add_name(observations, names[i], error))
            return NULL;
    observations->count = (uint32_t)count;
    observations->size = (uint32_t)size;
    if (!(observations->numbers = g_try_new(double, MAX(count * size, 1))))
        engine_succeeded(DYNPG_NO_MEMORY, error);
    return observations->numbers;
}

bool observations_of_grid(Observations *observations, uint32_t states, uint32_t columns, GError **error)
{
    double *numbers = observations_new(observations, states, 2, (const char *[]){"row", "column", NULL}, error);
    for (size_t s = 0; numbers && s < states; s++) {
        size_t row = s / columns;
        numbers[2 * s] = (double)row;
        numbers[2 * s + 1] = (double)(s % columns);
    }
    return numbers;
}

bool observations_are_of_grid(const DynpgMdp *mdp)
{
    if (mdp->observation_size != 2)
        return false;
    size_t columns = 1;
    while (columns < mdp->state_count && mdp->observations[2 * columns] == 0)
        columns++;
    for (size_t s = 0; s < mdp->state_count; s++) {
        size_t row = s / columns;
        if (mdp->observations[2 * s] != (double)row || mdp->observations[2 * s + 1] != (double)(s % columns))
            return false;
    }
    return true;
}

static bool read_array(Observations *observations, const Input *input, GError **error)
{
    g_autoptr(Array) array = array_open(input, ROLE_OBSERVATIONS, error);
    if (!array)
        return false;
    const Shape *shape = &array->shape;
    if (shape->rank != 1 && shape->rank != 2)
        return invalid_field(error, "observations",
                             "must be [states][numbers], not %s; reshape(states, -1) makes it so",
                             shape_name(shape).text);
    size_t count = shape->extent[0], size = shape->size / count;
    double *numbers = observations_new(observations, count, size, NULL, error);
    if (!numbers || !shape->is_fortran)
        return numbers && array_read(array, numbers, shape->size, error);
    for (size_t i = 0; i < shape->size; i++)
        if (!array_read(array, &numbers[i % count * size + i / count], 1, error))
            return false;
    return true;
}

static bool read_names(Observations *observations, const Input *input, GError **error)
{
    g_autoptr(Column) names = column_open(input, ROLE_OBSERVATION_NAMES, error);
    for (size_t i = 0; names && i < names->shape.size; i++) {
        Label name;
        if (!column_label(names, &name, error) ||
            !add_name(observations, name.text ? name.text : integer_text(name.number).text, error))
            return false;
    }
    return names;
}

bool observations_read(Observations *observations, const Input *input, GError **error)
{
    observations->given = json_incref(input_json(input, ROLE_OBSERVATIONS));
    return (observations->given || !input_name(input, ROLE_OBSERVATIONS) ||
            read_array(observations, input, error)) &&
           (!input_name(input, ROLE_OBSERVATION_NAMES) || read_names(observations, input, error));
}

/* A bare number is a vector of one. */
static size_t size_of_vector(const json_t *vector) { return json_is_array(vector) ? json_array_size(vector) : 1; }

static bool take_vector(const json_t *vector, double *numbers, size_t size, GError **error)
{
    if (!vector)
        return invalid(error, "it has none");
    if (size_of_vector(vector) != size)
        return invalid(error, "it has %zu numbers, and the first state %zu", size_of_vector(vector), size);
    for (size_t i = 0; i < size; i++) {
        const json_t *number = json_is_array(vector) ? json_array_get(vector, i) : vector;
        if (!json_is_number(number)) {
            g_autofree char *given = json_excerpt(vector);
            return invalid(error, "must be a flat list of finite numbers, not %s", given);
        }
        numbers[i] = json_number_value(number);
    }
    return true;
}

static const json_t *vector_of(const json_t *given, const Labels *states, uint32_t state)
{
    Label label = labels_at(states, state);
    return json_is_array(given) ? json_array_get(given, state)
                                : json_object_get(given, label.text ? label.text : integer_text(label.number).text);
}

static bool fail_at_state(const Labels *states, uint32_t state, GError **error)
{
    return fail_at(error, "observations: state %s: ", label_name(labels_at(states, state)).text);
}

static bool check_count(size_t count, const Labels *states, GError **error)
{
    return count == states->count ||
           invalid(error,
                   "observations: there are %zu for %u states; each state needs one, terminal ones too, and a "
                   "state that no transition names must be listed in states",
                   count, states->count);
}

static bool take_given(Observations *observations, const Labels *states, GError **error)
{
    const json_t *given = observations->given;
    if (!json_is_array(given) && !json_is_object(given))
        return invalid(error,
                       "observations: must be a list by position, or an object by state, of lists of numbers");
    if (!check_count(json_array_size(given) + json_object_size(given), states, error) ||
        !observations_new(observations, states->count, size_of_vector(vector_of(given, states, 0)), NULL, error))
        return false;
    size_t size = observations->size;
    for (uint32_t s = 0; s < states->count; s++) {
        if (!cost_go_on(error))
            return false;
        if (!take_vector(vector_of(given, states, s), observations->numbers + s * size, size, error))
            return fail_at_state(states, s, error);
    }
    g_clear_pointer(&observations->given, json_decref);
    return true;
}

bool observations_settle(Observations *observations, const Labels *states, GError **error)
{
    if (!observations_exist(observations) || !states->count)
        return true;
    if (observations->given ? !take_given(observations, states, error)
                            : !check_count(observations->count, states, error))
        return false;
    for (size_t i = 0; i < (size_t)observations->count * observations->size; i++) {
        if (!cost_go_on_at(i, error))
            return false;
        /* Adding 0 turns −0 into 0, so that equal models have equal bytes. */
        if (!(fabs(observations->numbers[i] += 0.0) <= DYNPG_MAX_OBSERVATION)) {
            (void)invalid(error, "entry %zu must be finite and within ±%g, not %g", i % observations->size,
                          DYNPG_MAX_OBSERVATION, observations->numbers[i]);
            return fail_at_state(states, (uint32_t)(i / observations->size), error);
        }
    }
    return true;
}

bool observations_drop_stray_names(Observations *observations)
{
    size_t count = 0;
    for (size_t i = 0; observations->names && i < observations->names->len; i++)
        count += !observations->names->str[i];
    if (!count || count == observations->size)
        return false;
    drop_names(observations);
    return true;
}
