/* Which fields of a spec apply, for a form that is being filled in. Unlike a dry run, it answers despite errors. */
#include "http/routes.h"
#include "scheduler/grids.h"
#include "spec/fields.h"

enum { MOST_COMBINATIONS = 1000 };

typedef struct {
    const json_t *base, *sweep;
    json_t *applying; /* by name */
    size_t combinations;
} Search;

/* A value that is wrong counts as left out. */
static void read_leniently(const Field *field, json_t *value, SpecValues *values)
{
    const Field alone[] = {*field, {0}};
    g_autoptr(json_t) object = json_object();
    if (value)
        json_set_path(object, field->name, json_incref(value));
    if (!fields_read(alone, object, values, NULL))
        (void)fields_read(alone, NULL, values, NULL);
}

/* A group is there as soon as one of its members is swept. */
static json_t *base_value(const Search *search, const Field *field)
{
    g_autofree char *prefix = g_strconcat(field->name, ".", NULL);
    const char *path;
    json_t *values;
    json_object_foreach ((json_t *)search->sweep, path, values)
        if (field->flags & FIELD_GROUP && g_str_has_prefix(path, prefix))
            return values;
    return json_at_path(search->base, field->name);
}

/* Goes on from this field, once for each value of one that is swept. */
static void visit(Search *search, const Field *field, SpecValues *values)
{
    for (; field->name; field++) {
        if (field->excluded && field->excluded(values))
            continue;
        json_object_set_new(search->applying, field->name, json_true());
        const json_t *swept = json_member(search->sweep, field->name);
        /* No field's applying depends on the model. */
        for (size_t i = 1;
             field != spec_fields && i < json_array_size(swept) && search->combinations++ < MOST_COMBINATIONS;
             i++) {
            SpecValues branch = *values;
            read_leniently(field, json_array_get(swept, i), &branch);
            visit(search, field + 1, &branch);
        }
        read_leniently(field, swept ? json_array_get(swept, 0) : base_value(search, field), values);
    }
}

bool find_applying_fields(Request *request, GError **error)
{
    g_autoptr(json_t) body = request_json(request, error);
    if (!body || !json_check_members(body, (const char *const[]){"base", "sweep", "methods", NULL}, error))
        return false;
    g_autoptr(json_t) grids = grids_read(body, error);
    if (!grids)
        return false;
    g_autoptr(json_t) applying = json_object();
    Search search = {.applying = applying};
    for (size_t i = 0; i < json_array_size(grids); i++) {
        json_t *sweep = json_object_get(json_array_get(grids, i), "sweep");
        /* A range that is wrong counts as left out too. */
        (void)sweep_expand(sweep, spec_fields, NULL);
        search.base = json_object_get(json_array_get(grids, i), "base");
        search.sweep = sweep;
        visit(&search, spec_fields, &(SpecValues){0});
    }
    json_t *names = json_array();
    /* A combination that was not looked at may take any field. */
    for (const Field *field = spec_fields; field->name; field++)
        if (json_member(applying, field->name) || search.combinations > MOST_COMBINATIONS)
            json_array_append_new(names, json_string(field->name));
    return reply_json(request, MHD_HTTP_OK, json_pack("{so}", "fields", names));
}
