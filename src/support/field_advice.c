#include "support/field_advice.h"

#include <string.h>

#include "support/json_out.h"

/* The first field that has the word among its choices, and whose name starts so; or NULL. */
static const Field *field_with_choice(const Field *fields, const char *prefix, const char *word)
{
    for (const Field *field = fields; field->name; field++)
        if (field->choices && g_str_has_prefix(field->name, prefix) && g_strv_contains(field->choices, word))
            return field;
    return NULL;
}

static char *advise_choice(const Field *field, const char *choice)
{
    g_autoptr(json_t) example = json_object();
    json_set_path(example, field->name, json_string(choice));
    g_autofree char *text = json_to_text(example);
    return g_strdup_printf("%s is a value of %s, as in %s", choice, field->name, text);
}

static void add_once(GPtrArray *names, const char *name, size_t length)
{
    g_autofree char *copy = g_strndup(name, length);
    if (!g_ptr_array_find_with_equal_func(names, copy, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&copy));
}

/* Of the fields that start with the prefix, and of the objects that hold them. */
static GStrv names_within(const Field *fields, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new();
    for (const Field *field = fields; field->name; field++)
        if (g_str_has_prefix(field->name, prefix)) {
            add_once(names, field->name, strlen(prefix) + strcspn(field->name + strlen(prefix), "."));
            add_once(names, field->name, strlen(field->name));
        }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static bool names_a_field(const Field *fields, const char *word)
{
    for (const Field *field = fields; field->name; field++)
        if (strcmp(last_part(field->name), word) == 0)
            return true;
    return false;
}

bool refuse_unknown_field(const Field *fields, const char *name, GError **error)
{
    const char *word = last_part(name);
    g_autofree char *prefix = g_strndup(name, (size_t)(word - name));
    g_auto(GStrv) all = names_within(fields, ""), siblings = names_within(fields, prefix);
    if (g_strv_contains((const char *const *)all, name))
        return invalid_field(error, name, "write it as an object within an object, without the dot");
    const Field *chooser = names_a_field(fields, word) ? NULL : field_with_choice(fields, "", word);
    if (chooser) {
        g_autofree char *advice = advise_choice(chooser, word);
        return refuse_unknown_with("field", name, advice, error);
    }
    g_autofree char *close = close_names(name, (const char *const *)all);
    return refuse_unknown("field", name, (const char *const *)(close || !siblings[0] ? all : siblings), error);
}

bool refuse_unknown_parameter(const Field *fields, const char *name, GError **error)
{
    const Field *chooser = field_with_choice(fields, "", name);
    if (chooser) {
        g_autofree char *advice = g_strdup_printf("did you mean %s=%s?", chooser->name, name);
        return refuse_unknown_with("query parameter", name, advice, error);
    }
    g_auto(GStrv) known = names_within(fields, "");
    return refuse_unknown("query parameter", name, (const char *const *)known, error);
}

char *advice_on_value(const Field *fields, const char *name, const json_t *value)
{
    const char *word = json_string_value(value);
    if (!word)
        return g_strdup("");
    const Field *chooser = field_with_choice(fields, name, word);
    chooser = chooser ? chooser : field_with_choice(fields, "", word);
    if (chooser) {
        g_autofree char *advice = advise_choice(chooser, word);
        return g_strconcat("; ", advice, NULL);
    }
    const Field *field = fields;
    while (field->name && strcmp(field->name, name) != 0)
        field++;
    g_autofree char *close = field->choices ? close_names(word, field->choices) : NULL;
    return close ? g_strdup_printf("; did you mean %s?", close) : g_strdup("");
}
