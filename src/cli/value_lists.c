#include "cli/value_lists.h"

#include <string.h>

#include "cli/options.h"

static bool is_named(const Field *field, const char *name) { return strcmp(field->name, name) == 0; }

static json_t *comma_list(const char *text, json_t *(*read)(const char *))
{
    g_autofree char *bracketed = g_strconcat("[", text, "]", NULL);
    if (g_str_has_prefix(text, "null,{") || (text[0] && strchr("[{", text[0])))
        return json_loads(bracketed, JSON_REJECT_DUPLICATES, NULL);
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    json_t *values = json_array();
    for (size_t i = 0; words[i]; i++)
        json_array_append_new(values, read(g_strstrip(words[i])));
    return values;
}

/* Whether the field applies is left to whoever gets the whole job. */
static bool check_value(const Field *field, const char *option, json_t *value, GError **error)
{
    const Field alone[] = {{option, field->type, 0, NULL, field->min, field->max, field->choices,
                            .flags = field->flags | FIELD_REQUIRED},
                           {0}};
    g_autoptr(json_t) object = json_pack("{sO?}", option, value);
    return fields_read(alone, object, &(max_align_t){0}, error) || fail_at(error, "--");
}

static bool is_number_list(const Field *field)
{
    return g_strv_contains(
        (const char *[]){"schedule.step_sizes", "schedule.epoch_steps", "network.hidden", "init.weights", NULL},
        field->name);
}

/* Commas make a sweep, except that a field which is a list takes what they separate as its entries. */
static json_t *split_values(const Field *field, const char *text)
{
    if (field->type == FIELD_TEXT)
        return json_pack("[s]", text);
    if (is_named(field, "tags") && text[0] != '[')
        return json_pack("[o]", comma_list(text, json_string));
    json_t *values = comma_list(text, option_value);
    bool is_one_list = is_number_list(field) && json_is_number(json_array_get(values, 0));
    return is_one_list ? json_pack("[o]", values) : values;
}

/* No word that a field takes looks like the name of a file. */
static bool names_file(const Field *field, const char *word)
{
    return word && (strchr(word, '/') || g_str_has_suffix(word, ".json") || strcmp(word, "-") == 0 ||
                    (is_number_list(field) && !is_named(field, "network.hidden")));
}

/* Replaces the names of files by what they hold. */
static bool read_files(const Field *field, json_t *values, GError **error)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *word = json_string_value(json_array_get(values, i));
        if (names_file(field, word) && json_array_set_new(values, i, option_file(word, error)) != 0)
            return false;
    }
    return true;
}

/* In a sweep, null makes a job without the field, as in --network null,{}. */
static bool is_left_out(const json_t *values, size_t i)
{
    return json_array_size(values) > 1 && json_is_null(json_array_get(values, i));
}

static bool is_range(const char *text)
{
    return g_regex_match_simple("^(log:|linear:|-?[0-9]+\\.\\.)", text, G_REGEX_RAW, 0);
}

static json_t *whole_numbers(const char *text)
{
    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    gint64 low, high;
    if (!g_ascii_string_to_signed(ends[0], 10, -(gint64)MAX_COUNT, (gint64)MAX_COUNT, &low, NULL) ||
        !g_ascii_string_to_signed(ends[1], 10, low, (gint64)MAX_COUNT, &high, NULL))
        return NULL;
    return low == high
               ? json_pack("[I]", (json_int_t)low)
               : json_pack("{s[III]}", "linear", (json_int_t)low, (json_int_t)high, (json_int_t)high - low + 1);
}

/* NULL if it is malformed. */
static json_t *read_range(const char *text)
{
    if (text[0] != 'l')
        return whole_numbers(text);
    g_auto(GStrv) words = g_strsplit(text, ":", -1);
    g_autoptr(json_t) numbers = json_array();
    for (size_t i = 1; words[i]; i++) {
        json_array_append_new(numbers, option_value(words[i]));
        if (!json_is_number(json_array_get(numbers, i - 1)))
            return NULL;
    }
    return json_array_size(numbers) == 3 ? json_pack("{sO}", words[0], numbers) : NULL;
}

/* [LOW, HIGH, COUNT], or NULL for a list. */
static json_t *range_numbers(const json_t *values)
{
    return json_object_iter_value(json_object_iter((json_t *)values));
}

static json_t *read_field_range(const Field *field, const char *option, const char *text, GError **error)
{
    g_autoptr(json_t) range = read_range(text);
    if (!range) {
        (void)invalid(error,
                      "--%s: a range is log:LOW:HIGH:COUNT, linear:LOW:HIGH:COUNT or FIRST..LAST, not \"%s\"",
                      option, text);
        return NULL;
    }
    const json_t *ends = range_numbers(range);
    for (size_t i = 0; ends && i < 2; i++)
        if (!check_value(field, option, json_array_get(ends, i), error))
            return NULL;
    return g_steal_pointer(&range);
}

json_t *value_list_read(const Field *field, const char *text, GError **error)
{
    g_autofree char *option = option_name(field->name);
    if (!g_utf8_validate(text, -1, NULL)) {
        (void)invalid(error, "--%s: must be UTF-8", option);
        return NULL;
    }
    if ((field->type == FIELD_COUNT || field->type == FIELD_NUMBER) && is_range(text))
        return read_field_range(field, option, text, error);
    g_autoptr(json_t) values = split_values(field, text);
    if (!json_array_size(values)) {
        (void)invalid(error, text[0] ? "--%s: is not valid JSON" : "--%s: needs a value", option);
        return NULL;
    }
    if (field->type == FIELD_JSON && !read_files(field, values, error)) {
        (void)fail_at(error, "--%s: ", option);
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!is_left_out(values, i) && !check_value(field, option, json_array_get(values, i), error))
            return NULL;
    return g_steal_pointer(&values);
}

json_t *value_list_of_param(const char *text, bool is_list_itself)
{
    if (is_range(text))
        return read_range(text);
    if (text[0] == '"' || !strchr(text, ','))
        return json_pack("[o]", option_value(text));
    json_t *values = comma_list(text, option_value);
    return is_list_itself && text[0] != '[' ? json_pack("[o]", values) : values;
}

json_t *value_list_only(const json_t *values)
{
    return json_array_size(values) == 1 ? json_array_get(values, 0) : NULL;
}

const json_t *value_list_first(const json_t *values)
{
    return json_array_get(json_is_object(values) ? range_numbers(values) : values, 0);
}

double value_lists_count(const json_t *sweep)
{
    double count = 1;
    const char *name;
    json_t *values;
    json_object_foreach ((json_t *)sweep, name, values)
        count *= json_is_object(values) ? json_number_value(json_array_get(range_numbers(values), 2))
                                        : (double)json_array_size(values);
    return count;
}

json_t *value_lists_split(const char *text)
{
    /* Only a comma before NAME= begins the next pair. Others separate a list's entries. */
    g_auto(GStrv) pairs = g_regex_split_simple(",(?=[^,]*=)", text, G_REGEX_RAW, 0);
    g_autoptr(json_t) texts = json_object();
    for (size_t i = 0; pairs[i]; i++) {
        g_auto(GStrv) sides = g_strsplit(pairs[i], "=", 2);
        if (g_strv_length(sides) != 2 || json_object_get(texts, g_strstrip(sides[0])) ||
            json_object_set_new(texts, sides[0], json_string(sides[1])) != 0)
            return NULL;
    }
    return g_steal_pointer(&texts);
}
