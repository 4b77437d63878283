#include "scheduler/grids.h"

#include <string.h>

#include "support/cost.h"

enum { MOST_METHODS = 100, LONGEST_PATH = 100 };

static bool check_grid(const json_t *grid, GError **error)
{
    if (json_member(grid, "base") && !json_is_object(json_member(grid, "base")))
        return invalid_field(error, "base", "must be a spec");
    return !json_member(grid, "sweep") || json_is_object(json_member(grid, "sweep")) ||
           invalid_field(error, "sweep", "must be an object with a list of values for each field");
}

static json_t *copy_of_member(const json_t *grid, const char *name)
{
    return json_member(grid, name) ? json_deep_copy(json_member(grid, name)) : json_object();
}

/* The method's grid, over the one that all share. The method may be NULL. */
static json_t *lay_over(const json_t *shared, const json_t *method)
{
    json_t *base = copy_of_member(shared, "base"), *sweep = copy_of_member(shared, "sweep"), *values;
    g_autoptr(json_t) own_base = copy_of_member(method, "base");
    /* Two models are never merged into one. */
    if (json_member(own_base, "mdp"))
        json_object_del(base, "mdp");
    json_object_update_recursive(base, own_base);
    const char *path;
    json_object_foreach (json_member(shared, "sweep"), path, values)
        if (json_at_path(own_base, path))
            json_object_del(sweep, path);
    json_object_update_new(sweep, copy_of_member(method, "sweep"));
    return json_pack("{so so}", "base", base, "sweep", sweep);
}

static bool add_methods(const json_t *request, json_t *grids, GError **error)
{
    const json_t *methods = json_member(request, "methods");
    if (json_array_size(methods) - 1 >= MOST_METHODS)
        return invalid_field(error, "methods", "must be a list of 1 to %d objects with a base, a sweep or both",
                             MOST_METHODS);
    size_t i;
    json_t *method;
    json_array_foreach (methods, i, method) {
        if (!json_is_object(method))
            return invalid_field(error, "methods",
                                 "entry %zu must be an object, such as {\"base\": {\"algorithm\": \"pg\"}}", i);
        if (!json_check_members(method, (const char *const[]){"base", "sweep", NULL}, error) ||
            !check_grid(method, error))
            return fail_at(error, "methods[%zu]: ", i);
        json_array_append_new(grids, lay_over(request, method));
        if (!cost_go_on(error))
            return false;
    }
    return true;
}

json_t *grids_read(const json_t *request, GError **error)
{
    if (!check_grid(request, error))
        return NULL;
    if (!json_member(request, "methods"))
        return json_pack("[o]", lay_over(request, NULL));
    g_autoptr(json_t) grids = json_array();
    return add_methods(request, grids, error) ? g_steal_pointer(&grids) : NULL;
}

typedef struct {
    bool is_logarithmic;
    double low, high;
    size_t count;
} Range;

static bool read_range(const json_t *given, Range *range, GError **error)
{
    range->is_logarithmic = json_object_get(given, "log");
    double count;
    if (json_object_size(given) != 1 ||
        json_unpack(json_object_get(given, range->is_logarithmic ? "log" : "linear"), "[FFF!]", &range->low,
                    &range->high, &count) != 0)
        return invalid(error, "a range is {\"log\": [LOW, HIGH, COUNT]} or {\"linear\": [LOW, HIGH, COUNT]}; other "
                              "values go in a list");
    if (count != floor(count) || count < (range->low == range->high ? 1 : 2) || count > MAX_BATCH_JOBS)
        return invalid(error, "a range's COUNT must be a whole number from 2 to %d, not %g", MAX_BATCH_JOBS, count);
    range->count = (size_t)count;
    return !range->is_logarithmic || (range->low > 0 && range->high > 0) ||
           invalid(error, "both ends of a log range must be above 0");
}

/* To 15 digits, so that 0.001 and 0.3 come out as a user would write them. */
static double range_value(const Range *range, size_t index)
{
    if (index == 0 || index + 1 == range->count)
        return index ? range->high : range->low;
    long double share = (long double)index / (range->count - 1);
    long double x = range->is_logarithmic ? expl(logl(range->low) * (1 - share) + logl(range->high) * share)
                                          : range->low * (1 - share) + range->high * share;
    if (range->low * range->high < 0 && fabsl(x) < 1e-15 * fabs(range->low))
        return 0;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", (double)x), NULL);
}

static json_t *range_values(const Range *range, bool is_whole)
{
    json_t *values = json_array();
    double last = NAN;
    for (size_t i = 0; i < range->count; i++) {
        double x = is_whole ? round(range_value(range, i)) : range_value(range, i);
        if (x != last)
            json_array_append_new(values, x == floor(x) && fabs(x) <= MAX_COUNT ? json_integer((json_int_t)x)
                                                                                : json_real(x));
        last = x;
    }
    return values;
}

bool sweep_expand(json_t *sweep, const Field *fields, GError **error)
{
    const char *path;
    json_t *values;
    json_object_foreach (sweep, path, values) {
        if (strlen(path) > LONGEST_PATH || !(json_is_object(values) || json_array_size(values)))
            return invalid_field(
                error, "sweep", "%.100s must be a field with a range, or a list of values that is not empty", path);
        if (!json_is_object(values))
            continue;
        Range range;
        const Field *field = field_named(fields, path);
        if (!read_range(values, &range, error))
            return fail_in(error, path);
        json_object_set_new(sweep, path, range_values(&range, field && field->type == FIELD_COUNT));
        if (!cost_go_on(error))
            return false;
    }
    return true;
}

bool sweep_count(const json_t *sweep, size_t *count, GError **error)
{
    const char *path;
    json_t *values;
    double product = 1;
    json_object_foreach ((json_t *)sweep, path, values)
        product *= (double)json_array_size(values);
    *count = (size_t)MIN(product, MAX_BATCH_JOBS);
    return product <= MAX_BATCH_JOBS ||
           invalid_field(error, "sweep", "it has %.0f combinations, and the limit is %d", product, MAX_BATCH_JOBS);
}

json_t *sweep_combination(const json_t *sweep, size_t count, size_t index)
{
    json_t *chosen = json_object(), *values;
    const char *path;
    json_object_foreach ((json_t *)sweep, path, values) {
        count /= json_array_size(values);
        json_object_set(chosen, path, json_array_get(values, index / count % json_array_size(values)));
    }
    return chosen;
}
