#include "formats/draft.h"

#include "support/json_in.h"

double *draft_new_start(Draft *draft, size_t count, GError **error)
{
    if (!claim_memory(&draft->start_claim, (double)(count * sizeof(double)), error))
        return NULL;
    draft->initial_by_position = g_array_set_size(g_array_new(false, true, sizeof(double)), (guint)count);
    return &g_array_index(draft->initial_by_position, double, 0);
}

bool draft_read_gamma(Draft *draft, const json_t *object, const char *member, GError **error)
{
    const json_t *value = json_member(object, member);
    if (!value)
        return true;
    draft->gamma = json_number_value(value);
    g_autofree char *given = json_excerpt(value);
    return json_is_number(value) || invalid(error, "%s: must be a number, not %s", member, given);
}

static bool read_name(Draft *draft, const json_t *object, GError **error)
{
    const json_t *value = json_member(object, "name");
    if (!value)
        return true;
    if (!json_is_string(value) || json_string_length(value) > MAX_NAME_BYTES)
        return invalid(error, "name: must be a text of at most %d bytes", MAX_NAME_BYTES);
    g_free(draft->name);
    draft->name = g_strdup(json_string_value(value));
    return true;
}

bool draft_read_common(Draft *draft, const json_t *object, GError **error)
{
    draft->initial = json_incref(json_member(object, "initial"));
    draft->copies = json_incref(json_member(object, "copies"));
    return read_name(draft, object, error) && draft_read_gamma(draft, object, "gamma", error);
}

void draft_note(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(draft->facts, "remarks"), json_string(note));
}
