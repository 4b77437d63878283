#include "support/fields.h"

#include <string.h>

#include "support/field_advice.h"
#include "support/number.h"

#define SLOT(type, field, target) (*(type *)((char *)(target) + (field)->offset))

json_t *json_at_path(const json_t *object, const char *path)
{
    const char *dot = strchr(path, '.');
    return dot ? json_at_path(json_object_getn(object, path, (size_t)(dot - path)), dot + 1)
               : json_member(object, path);
}

void json_set_path(json_t *object, const char *path, json_t *value)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        size_t length = (size_t)(dot - path);
        if (!json_is_object(json_object_getn(object, path, length)))
            json_object_setn_new(object, path, length, json_object());
        object = json_object_getn(object, path, length);
    }
    json_object_set_new(object, path, value);
}

/* The first field whose name is the path, followed by this character; or NULL. */
static const Field *field_at(const Field *fields, const char *path, char after)
{
    size_t length = strlen(path);
    for (const Field *field = fields; field->name; field++)
        if (strncmp(field->name, path, length) == 0 && field->name[length] == after)
            return field;
    return NULL;
}

const Field *field_named(const Field *fields, const char *name) { return field_at(fields, name, '\0'); }

static bool check_names(const Field *fields, const json_t *object, const char *prefix, GError **error)
{
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)object, key, member) {
        g_autofree char *name = prefix ? g_strconcat(prefix, ".", key, NULL) : NULL;
        const char *path = name ? name : key;
        const Field *inner = field_at(fields, path, '.');
        if (!(inner || field_named(fields, path)) || strchr(key, '.'))
            return refuse_unknown_field(fields, path, error);
        if (!inner || json_is_null(member))
            continue;
        if (!json_is_object(member)) {
            g_autofree char *advice = advice_on_value(fields, path, member);
            return invalid_field(error, path, "must be an object, with members such as %s%s",
                                 inner->name + strlen(path) + 1, advice);
        }
        if (!check_names(fields, member, path, error))
            return false;
    }
    return true;
}

static char *describe_values(const Field *field)
{
    switch (field->type) {
    case FIELD_CHOICE:
        return join_choices(field->choices);
    case FIELD_FLAG:
        return g_strdup("true or false");
    case FIELD_TEXT:
        return g_strdup_printf("a text of at most %.0f bytes", field->max);
    case FIELD_JSON:
        return g_strdup("any JSON value");
    default:
        return g_strdup_printf("a %snumber that is %s %s and %s %s", field->type == FIELD_COUNT ? "whole " : "",
                               field->flags & FIELD_ABOVE_MIN ? "above" : "at least", number_text(field->min).text,
                               field->flags & FIELD_BELOW_MAX ? "below" : "at most", number_text(field->max).text);
    }
}

static bool is_in_range(const Field *field, const json_t *value)
{
    double x = json_number_value(value);
    /* An integer just above 2⁵³ would round into the range. */
    if (!json_is_number(value) ||
        (field->type == FIELD_COUNT && (x != floor(x) || json_integer_value(value) > (json_int_t)MAX_COUNT)))
        return false;
    return (field->flags & FIELD_ABOVE_MIN ? x > field->min : x >= field->min) &&
           (field->flags & FIELD_BELOW_MAX ? x < field->max : x <= field->max);
}

static void store_number(const Field *field, double x, void *target)
{
    if (field->type == FIELD_COUNT)
        SLOT(uint64_t, field, target) = (uint64_t)x;
    else if (field->type == FIELD_NUMBER)
        SLOT(double, field, target) = x;
    else if (field->type == FIELD_FLAG)
        SLOT(bool, field, target) = x != 0;
    else if (field->type == FIELD_CHOICE)
        SLOT(unsigned, field, target) = x < 0 ? NO_CHOICE : (unsigned)x;
}

static bool store_value(const Field *field, json_t *value, void *target)
{
    switch (field->type) {
    case FIELD_CHOICE:
        for (unsigned i = 0; field->choices[i]; i++)
            if (g_strcmp0(field->choices[i], json_string_value(value)) == 0) {
                store_number(field, i, target);
                return true;
            }
        return false;
    case FIELD_FLAG:
        store_number(field, json_is_true(value), target);
        return json_is_boolean(value);
    case FIELD_TEXT:
        SLOT(const char *, field, target) = json_string_value(value);
        return json_is_string(value) && (double)json_string_length(value) <= field->max;
    case FIELD_JSON:
        SLOT(json_t *, field, target) = value;
        return true;
    default:
        store_number(field, is_in_range(field, value) ? json_number_value(value) : 0, target);
        return is_in_range(field, value);
    }
}

static bool read_field(const Field *fields, const Field *field, json_t *value, void *target, GError **error)
{
    const char *reason = field->excluded ? field->excluded(target) : NULL;
    if (reason)
        return !value || invalid_field(error, field->name, "does not apply here, because %s", reason);
    if (field->read)
        return field->read(value, target, error) || fail_in(error, field->name);
    if (value ? store_value(field, value, target) : !(field->flags & FIELD_REQUIRED)) {
        if (!value && field->type == FIELD_TEXT)
            SLOT(const char *, field, target) = field->fallback_text;
        else if (!value)
            store_number(field, field->fallback_for ? field->fallback_for(target) : field->fallback, target);
        return true;
    }
    g_autofree char *wanted = describe_values(field), *given = value ? json_excerpt(value) : NULL;
    if (!value)
        return invalid_field(error, field->name, "is missing; it must be %s", wanted);
    g_autofree char *advice =
        field->type == FIELD_CHOICE ? advice_on_value(fields, field->name, value) : g_strdup("");
    return invalid_field(error, field->name, "must be %s, not %s%s", wanted, given, advice);
}

bool fields_read(const Field *fields, const json_t *object, void *target, GError **error)
{
    if (!check_names(fields, object, NULL, error))
        return false;
    for (const Field *field = fields; field->name; field++)
        if (!read_field(fields, field, json_at_path(object, field->name), target, error))
            return false;
    return true;
}

bool fields_drop_excluded(const Field *fields, json_t *object, void *target, json_t *dropped, GError **error)
{
    for (const Field *field = fields; field->name; field++) {
        const char *reason = field->excluded ? field->excluded(target) : NULL;
        if (reason && json_at_path(object, field->name)) {
            json_set_path(object, field->name, json_null());
            json_object_set_new(dropped, field->name, json_string(reason));
        }
        if (!read_field(fields, field, json_at_path(object, field->name), target, error))
            return false;
    }
    return true;
}

bool fields_read_query(const Field *fields, const json_t *query, void *target, GError **error)
{
    const char *name;
    json_t *text;
    json_object_foreach ((json_t *)query, name, text) {
        if (!field_named(fields, name))
            return refuse_unknown_parameter(fields, name, error);
    }
    for (const Field *field = fields; field->name; field++) {
        text = json_object_get(query, field->name);
        g_autoptr(json_t) parsed = NULL;
        if (text && field->type != FIELD_TEXT && field->type != FIELD_CHOICE) {
            /* Python's requests writes True, and people write .95 */
            g_autofree char *lower = g_ascii_strdown(json_string_value(text), -1);
            g_autofree char *spelled = g_strconcat(lower[0] == '.' ? "0" : "", lower, NULL);
            parsed = json_loads(spelled, JSON_DECODE_ANY, NULL);
        }
        if (!read_field(fields, field, parsed ? parsed : text, target, error))
            return false;
    }
    return true;
}

static json_t *value_of(const Field *field, double x)
{
    switch (field->type) {
    case FIELD_COUNT:
        return json_integer((json_int_t)x);
    case FIELD_FLAG:
        return json_boolean(x != 0);
    case FIELD_CHOICE:
        return x < 0 ? NULL : json_string(field->choices[(size_t)x]);
    default:
        return json_number_or_null(x);
    }
}

/* NULL where a field that may be absent is. */
static json_t *stored_value(const Field *field, const void *target)
{
    if (field->write)
        return field->write(target);
    if (field->flags & FIELD_GROUP)
        return SLOT(json_t *, field, target) ? json_object() : NULL;
    if (field->type == FIELD_JSON)
        return SLOT(json_t *, field, target) ? json_incref(SLOT(json_t *, field, target))
                                             : json_string(field->fallback_text);
    if (field->type == FIELD_TEXT)
        return json_string(SLOT(const char *, field, target));
    double x = field->type == FIELD_COUNT    ? (double)SLOT(uint64_t, field, target)
               : field->type == FIELD_NUMBER ? SLOT(double, field, target)
               : field->type == FIELD_FLAG   ? (double)SLOT(bool, field, target)
                                             : (double)SLOT(unsigned, field, target);
    return x == 0 && field->flags & (FIELD_OPTIONAL | FIELD_NULLABLE) ? NULL : value_of(field, x);
}

json_t *fields_write(const Field *fields, const void *target)
{
    json_t *object = json_object();
    for (const Field *field = fields; field->name; field++) {
        if (field->excluded && field->excluded(target))
            continue;
        json_t *value = stored_value(field, target);
        if (value || !(field->flags & FIELD_OPTIONAL))
            json_set_path(object, field->name, value ? value : json_null());
    }
    return object;
}

static json_t *describe(const Field *field)
{
    static const char *const types[] = {"integer", "number", "boolean", "choice", "text", "json"};
    json_t *entry = json_pack("{ss ss ss sb}", "name", field->name, "type", types[field->type], "help", field->help,
                              "required", field->flags & FIELD_REQUIRED);
    bool is_numeric = field->type == FIELD_COUNT || field->type == FIELD_NUMBER;
    if (is_numeric) {
        json_object_set_new(entry, field->flags & FIELD_ABOVE_MIN ? "exclusiveMinimum" : "minimum",
                            value_of(field, field->min));
        json_object_set_new(entry, field->flags & FIELD_BELOW_MAX ? "exclusiveMaximum" : "maximum",
                            value_of(field, field->max));
    }
    if (field->choices) {
        json_t *choices = json_array();
        for (size_t i = 0; field->choices[i]; i++)
            json_array_append_new(choices, json_string(field->choices[i]));
        json_object_set_new(entry, "choices", choices);
    }
    g_autoptr(json_t) fallback =
        field->type >= FIELD_TEXT ? json_string(field->fallback_text) : value_of(field, field->fallback);
    /* A default outside the range stands for one that is worked out later. */
    bool is_fixed = fallback && !field->fallback_for && !(field->flags & FIELD_REQUIRED) &&
                    (!is_numeric || is_in_range(field, fallback));
    json_object_set(entry, "default", is_fixed ? fallback : json_null());
    return entry;
}

char *name_in_words(const char *name)
{
    char *words = g_strdelimit(g_strdup(name), "._", ' ');
    words[0] = g_ascii_toupper(words[0]);
    return words;
}

char *field_label(const Field *field) { return field->label ? g_strdup(field->label) : name_in_words(field->name); }

json_t *fields_describe(const Field *fields)
{
    json_t *list = json_array();
    for (const Field *field = fields; field->name; field++) {
        json_t *entry = describe(field);
        g_autofree char *label = field_label(field);
        json_object_set_new(entry, "label", json_string(label));
        json_array_append_new(list, entry);
    }
    return list;
}

json_t *field_schema(const Field *field)
{
    json_t *schema = describe(field);
    const char *const renamed[][2] = {{"help", "description"}, {"choices", "enum"}};
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (json_object_set(schema, renamed[i][1], json_object_get(schema, renamed[i][0])) == 0)
            json_object_del(schema, renamed[i][0]);
    if (field->type == FIELD_CHOICE || field->type == FIELD_TEXT)
        json_object_set_new(schema, "type", json_string("string"));
    if (field->flags & FIELD_NULLABLE)
        json_object_set_new(schema, "type", json_pack("[Os]", json_object_get(schema, "type"), "null"));
    const char *const unwanted[] = {"name", "required", field->type == FIELD_JSON ? "type" : "",
                                    json_member(schema, "default") ? "" : "default"};
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        json_object_del(schema, unwanted[i]);
    return schema;
}
