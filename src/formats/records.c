#include "formats/records.h"

#include <string.h>

#include "formats/json_values.h"
#include "support/json_in.h"

/* A null is how other tools write NaN, so it does not stand for a number's default. */
static bool read_part(RecordReader *reader, NameRole role, const json_t *value, Row *row, GError **error)
{
    if ((size_t)role >= ROW_ROLES)
        return true;
    bool is_read = role <= ROLE_NEXT ? json_as_label(value, &reader->tuples[role], row_label(row, role), error)
                   : is_flag(role)   ? json_as_flag(value, row_flag(row, role), error)
                                     : json_as_number(value, row_number(row, role), error);
    if (role == ROLE_NEXT && json_is_string(value) && !json_string_length(value))
        return invalid(error, "next is empty; null ends the episode");
    return is_read || fail_at(error, "%s: ", role_name(role));
}

static bool refuse_shape(const RecordReader *reader, const json_t *record, GError **error)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    for (const NameRole *role = reader->list_order; role && *role != ROLE_DROPPED; role++)
        g_string_append_printf(parts, "%s%s", parts->len ? ", " : "", role_name(*role));
    g_autofree char *given = json_excerpt(record);
    return invalid(error, "must be an object, or a list of at least the first three of [%s], not %s",
                   parts->len ? parts->str : "state, action, next, …", given);
}

static bool read_ordered(RecordReader *reader, const json_t *list, Row *row, RoleSet *roles, GError **error)
{
    *roles = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        NameRole role = reader->list_order[i];
        if (role == ROLE_DROPPED)
            return refuse_shape(reader, list, error);
        if (!read_part(reader, role, json_array_get(list, i), row, error))
            return false;
        *roles |= HAS(role);
    }
    return true;
}

static bool read_named(RecordReader *reader, json_t *record, Row *row, RoleSet *roles, GError **error)
{
    Names *names = &reader->names;
    const json_t *values[MOST_NAMES];
    size_t count = json_array_size(record) + json_object_size(record);
    bool are_known = count == names->count && count > 0;
    void *member = json_object_iter(record);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(record, member)) {
        if (!reader->positions[i][0])
            g_snprintf(reader->positions[i], sizeof reader->positions[i], "%zu", i + 1);
        const char *name = member ? json_object_iter_key(member) : reader->positions[i];
        values[i] = member ? json_object_iter_value(member) : json_array_get(record, i);
        are_known = are_known && strcmp(name, names->at[i].text) == 0;
        names->at[i] = (Name){name, NESTING_COLUMN, .role = names->at[i].role};
    }
    names->count = count;
    if (!are_known && !names_assign(names, &reader->vocabulary, reader->renaming, error))
        return false;
    *roles = names->roles;
    for (size_t i = 0; i < count; i++)
        if (!read_part(reader, names->at[i].role, values[i], row, error))
            return false;
    return true;
}

bool record_read(RecordReader *reader, json_t *record, Row *row, RoleSet *roles, GError **error)
{
    size_t count = json_array_size(record) + json_object_size(record);
    if (count > MOST_NAMES || (!json_is_object(record) && count < 3))
        return refuse_shape(reader, record, error);
    bool is_read = json_is_array(record) && reader->list_order ? read_ordered(reader, record, row, roles, error)
                                                               : read_named(reader, record, row, roles, error);
    row->is_terminated |= is_read && row->next.text && !row->next.text[0];
    return is_read;
}
