#include "formats/points.h"

#include <string.h>

#include "formats/distribution.h"
#include "formats/npy.h"
#include "formats/pair_table.h"
#include "support/json_in.h"

/* The columns first. */
static const char *const members[] = {"steps", "interactions", "epochs", "seconds", "probabilities", NULL};

static double *new_numbers(size_t count, GError **error)
{
    if (!claim_memory(NULL, (double)count * sizeof(double), error))
        return NULL;
    double *numbers = g_try_new0(double, count + 1);
    return numbers || engine_succeeded(DYNPG_NO_MEMORY, error) ? numbers : NULL;
}

/* The steps say how many points there are. */
static bool check_length(PostedPoints *points, const char *name, size_t length, GError **error)
{
    if (name != members[DYNPG_STEPS])
        return length == points->count ||
               invalid_field(error, name, "has %zu entries, and steps has %zu", length, points->count);
    points->count = length;
    return length <= MOST_POSTED_POINTS ||
           fail_field(error, PROBLEM_TOO_LARGE, name, "these are %zu points, and one request takes %d", length,
                      MOST_POSTED_POINTS);
}

static bool read_listed_column(const json_t *list, size_t column, PostedPoints *points, GError **error)
{
    const char *name = members[column];
    if (!json_is_array(list))
        return invalid_field(error, name, "must be a list with a number for each point");
    if (!check_length(points, name, json_array_size(list), error) ||
        !(points->columns[column] = new_numbers(points->count, error)))
        return false;
    for (size_t i = 0; i < points->count; i++) {
        if (!json_is_number(json_array_get(list, i)))
            return invalid_field(error, name, "point %zu: must be a number", i);
        points->columns[column][i] = json_number_value(json_array_get(list, i));
    }
    return true;
}

static bool read_column_array(zip_t *zip, size_t column, PostedPoints *points, GError **error)
{
    g_autoptr(Npy) npy = npy_open(zip, members[column], error);
    if (npy && npy_shape(npy)->rank != 1)
        return invalid_field(error, members[column], "must have one dimension, with a number for each point");
    return npy && check_length(points, members[column], npy_shape(npy)->size, error) &&
           (points->columns[column] = new_numbers(points->count, error)) &&
           npy_numbers(npy, points->columns[column], points->count, error);
}

static bool fail_at_point(size_t point, GError **error)
{
    return fail_at(error, "point %zu: ", point) || fail_in(error, "probabilities");
}

static bool read_listed_policies(const json_t *list, const Model *model, PostedPoints *points, GError **error)
{
    size_t pairs = model->mdp.pair_count;
    if (!json_is_array(list))
        return invalid_field(error, "probabilities", "must be a list with a policy for each point");
    if (!check_length(points, "probabilities", json_array_size(list), error) ||
        !(points->policies = new_numbers(points->count * pairs, error)))
        return false;
    for (size_t i = 0; i < points->count; i++) {
        g_autofree double *policy = cost_go_on(error) ? policy_read(json_array_get(list, i), model, error) : NULL;
        if (!policy)
            return fail_at_point(i, error);
        memcpy(points->policies + i * pairs, policy, pairs * sizeof *policy);
    }
    return true;
}

static bool read_row(const double *entries, size_t stride, uint32_t actions, double *row, GError **error)
{
    for (size_t a = 0; a < actions; a++) {
        row[a] = entries[a * stride];
        if (!(row[a] >= 0))
            return invalid(error, "a probability cannot be %g", row[a]);
    }
    return distribution_check(row, actions, error);
}

/* How many entries lie between two indices of an axis. */
static size_t stride_of(const Shape *shape, size_t axis)
{
    size_t stride = 1;
    for (size_t other = 0; other < shape->rank; other++)
        if (shape->is_fortran ? other < axis : other > axis)
            stride *= shape->extent[other];
    return stride;
}

/* The entries may be the policies themselves, if the array has the same layout. */
static bool spread_policies(const double *entries, const Shape *shape, const Model *model, PostedPoints *points,
                            GError **error)
{
    const DynpgMdp *mdp = &model->mdp;
    size_t by_point = stride_of(shape, 0), by_row = stride_of(shape, 1),
           by_action = stride_of(shape, shape->rank - 1);
    for (size_t i = 0; i < points->count; i++)
        for (uint32_t s = 0; s < mdp->state_count; s++) {
            size_t row = shape->rank == 2 ? mdp->first_pair[s] : s;
            if (!cost_go_on_at(i * mdp->state_count + s, error))
                return false;
            if (mdp->action_count[s] &&
                !read_row(entries + i * by_point + row * by_row, by_action, mdp->action_count[s],
                          points->policies + i * mdp->pair_count + mdp->first_pair[s], error))
                return fail_at(error, "state %s: ", label_name(labels_at(&model->states, s)).text) ||
                       fail_at_point(i, error);
        }
    return true;
}

/* Where states differ in their number of actions, a padded row would not say which entry is whose. */
static bool check_shape(const Shape *shape, size_t count, const DynpgMdp *mdp, GError **error)
{
    bool has_even_rows = (size_t)(mdp->state_count - mdp->terminal_count) * mdp->most_actions == mdp->pair_count;
    bool by_pair = shape->rank == 2 && shape->extent[1] == mdp->pair_count;
    bool by_state = has_even_rows && shape->rank == 3 && shape->extent[1] == mdp->state_count &&
                    shape->extent[2] == mdp->most_actions;
    if ((by_pair || by_state || (!shape->size && !count)) && shape->extent[0] == count)
        return true;
    if (!has_even_rows)
        return invalid_field(
            error, "probabilities",
            "must be [%zu][%u] by point and pair, since states differ in their number of actions, not %s", count,
            mdp->pair_count, shape_name(shape).text);
    return invalid_field(error, "probabilities",
                         "must be [%zu][%u][%u] by point, state and action, or [%zu][%u] by point and pair, not %s",
                         count, mdp->state_count, mdp->most_actions, count, mdp->pair_count,
                         shape_name(shape).text);
}

static bool read_entries(Npy *npy, double *entries, GError **error)
{
    enum { BLOCK = 1 << 16 };
    size_t size = npy_shape(npy)->size;
    for (size_t first = 0; first < size; first += BLOCK)
        if (!cost_go_on(error) || !npy_numbers(npy, entries + first, MIN(size - first, BLOCK), error))
            return false;
    return true;
}

static bool read_policy_array(zip_t *zip, const Model *model, PostedPoints *points, GError **error)
{
    const DynpgMdp *mdp = &model->mdp;
    g_autoptr(Npy) npy = npy_open(zip, "probabilities", error);
    if (!npy)
        return false;
    const Shape *shape = npy_shape(npy);
    if (!check_shape(shape, points->count, mdp, error) ||
        !(points->policies = new_numbers(points->count * mdp->pair_count, error)))
        return false;
    bool is_laid_out = !shape->is_fortran && shape->size == points->count * mdp->pair_count;
    g_autofree double *apart = is_laid_out ? NULL : new_numbers(shape->size, error);
    double *entries = is_laid_out ? points->policies : apart;
    return entries && read_entries(npy, entries, error) && spread_policies(entries, shape, model, points, error);
}

/* The JSON object itself, or one with the names of the zip's arrays. */
static json_t *members_of(const Source *source)
{
    if (!source->zip)
        return json_incref(source->json);
    json_t *names = json_object();
    for (zip_int64_t i = 0; i < zip_get_num_entries(source->zip, 0); i++) {
        const char *file = zip_get_name(source->zip, (zip_uint64_t)i, 0);
        if (file)
            json_object_setn_new_nocheck(
                names, file, strlen(file) - (g_str_has_suffix(file, ".npy") ? strlen(".npy") : 0), json_null());
    }
    return names;
}

static bool check_members(const Source *source, GError **error)
{
    if (!source->json && !source->zip)
        return malformed(error, "%s",
                         source->json_error
                             ? source->json_error->message
                             : "the body must be a JSON object or an .npz, with steps and probabilities");
    if (source_has(source, "sequence"))
        return invalid_field(error, "sequence",
                             "a point has one policy, which a horizon plays at every step; score a sequence with "
                             "POST /mdps/ID/evaluate");
    g_autoptr(json_t) given = members_of(source);
    if (!json_check_members(given, members, error))
        return false;
    const char *missing = !source_has(source, "steps")           ? "steps"
                          : !source_has(source, "probabilities") ? "probabilities"
                                                                 : NULL;
    return !missing || invalid_field(error, missing, "is missing; it must have an entry for each point");
}

bool posted_points_read(const Source *source, const Model *model, PostedPoints *points, GError **error)
{
    if (!check_members(source, error))
        return false;
    for (size_t column = 0; column < POSTED_COLUMNS; column++)
        if (source_has(source, members[column]) &&
            !(source->zip ? read_column_array(source->zip, column, points, error)
                          : read_listed_column(json_member(source->json, members[column]), column, points, error)))
            return false;
    return source->zip ? read_policy_array(source->zip, model, points, error)
                       : read_listed_policies(json_member(source->json, "probabilities"), model, points, error);
}

void posted_points_clear(PostedPoints *points)
{
    for (size_t column = 0; column < POSTED_COLUMNS; column++)
        g_free(points->columns[column]);
    g_free(points->policies);
}
