/* Jansson, with automatic clean-up. */
#ifndef SUPPORT_JSON_H
#define SUPPORT_JSON_H

#include <glib.h>
#include <jansson.h>
#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A member that is null counts as absent. */
static inline json_t *json_member(const json_t *object, const char *name)
{
    json_t *member = json_object_get(object, name);
    return json_is_null(member) ? NULL : member;
}

/* json_real gives NULL for what is not finite, which would drop the entry. */
static inline json_t *json_number_or_null(double x) { return isfinite(x) ? json_real(x) : json_null(); }

static inline json_t *json_list_of(const double *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_number_or_null(numbers[i]));
    return list;
}

static inline const char *json_text_at(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static inline double json_number_at(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

/* For a member that may be null or absent. */
static inline double json_number_or_nan(const json_t *object, const char *name)
{
    return json_is_number(json_object_get(object, name)) ? json_number_at(object, name) : NAN;
}

static inline json_int_t json_integer_at(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

#endif
