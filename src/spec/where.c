#include "spec/where.h"

#include <string.h>

#include "spec/spec.h"
#include "support/json_out.h"

/* The longer signs first. */
static const struct {
    const char *sign;
    unsigned relations;
} operators[] = {{"!=", IS_BELOW | IS_ABOVE | IS_UNLIKE},
                 {"<=", IS_BELOW | IS_EQUAL},
                 {">=", IS_ABOVE | IS_EQUAL},
                 {"==", IS_EQUAL},
                 {"=", IS_EQUAL},
                 {"<", IS_BELOW},
                 {">", IS_ABOVE}};

/* Up to the first comma outside of brackets and quotes. */
static size_t condition_length(const char *text)
{
    size_t length = 0;
    bool is_quoted = false;
    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0 || is_quoted); length++) {
        if (is_quoted && text[length] == '\\' && text[length + 1])
            length++;
        else if (text[length] == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted)
            depth += (strchr("[{", text[length]) != NULL) - (strchr("]}", text[length]) != NULL);
    }
    return length;
}

/* A value that the field can never have is a slip, and not a reason for an empty list. */
static bool check_value(const char *name, const json_t *value, GError **error)
{
    const Field *field = field_named(spec_fields, name);
    if (!field || json_is_null(value) || g_strcmp0(json_string_value(value), EXTERNAL) == 0)
        return true;
    if (field->type == FIELD_COUNT || field->type == FIELD_NUMBER)
        return json_is_number(value) || invalid_field(error, name, "must be held against a number, or null");
    const Field alone[] = {{name, field->type, .choices = field->choices}, {0}};
    g_autoptr(json_t) object = json_object();
    json_set_path(object, name, json_deep_copy(value));
    void *slot;
    return fields_read(alone, object, (void *)&slot, error);
}

static json_t *read_value(const char *text)
{
    /* People write .5, and Python writes True. */
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autofree char *spelled =
        g_strconcat(text[0] == '.' ? "0" : "", g_ascii_isalpha(text[0]) ? lower : text, NULL);
    json_t *value = json_loads(spelled, JSON_DECODE_ANY, NULL);
    return value ? value : json_string(text);
}

static bool read_condition(char *text, Condition *condition, GError **error)
{
    char *sign = text + strcspn(text, "!<>=");
    size_t which = 0;
    while (which < G_N_ELEMENTS(operators) && !g_str_has_prefix(sign, operators[which].sign))
        which++;
    if (which == G_N_ELEMENTS(operators) || sign == text)
        return invalid(error, "\"%.100s\" is no condition; write FIELD=VALUE, or != < <= > >= in place of =", text);
    g_autoptr(json_t) value = read_value(g_strstrip(sign + strlen(operators[which].sign)));
    *sign = '\0';
    const char *name = g_strstrip(text);
    condition->relations = operators[which].relations;
    if (!value || strchr(name, '"'))
        return invalid(error, "a condition must be UTF-8, without quotes in its field's name");
    if (!spec_check_field_name(name, error) || !check_value(name, value, error))
        return false;
    if (strchr("<>", operators[which].sign[0]) && !json_is_number(value))
        return invalid(error, "%s: only a number can follow %s", name, operators[which].sign);
    g_auto(GStrv) steps = g_strsplit(name, ".", -1);
    g_autofree char *quoted = g_strjoinv("\".\"", steps);
    condition->path = g_strconcat("$.\"", quoted, "\"", NULL);
    condition->value = json_to_text(value);
    return true;
}

bool conditions_read(const char *text, Conditions *conditions, GError **error)
{
    while (text && *text) {
        if (conditions->count == MOST_CONDITIONS)
            return invalid_field(error, "where", "takes at most %d conditions", MOST_CONDITIONS);
        size_t length = condition_length(text);
        g_autofree char *one = g_strndup(text, length);
        if (!read_condition(one, &conditions->all[conditions->count++], error))
            return fail_in(error, "where");
        text += length + (text[length] == ',');
    }
    return true;
}

void conditions_clear(Conditions *conditions)
{
    for (size_t i = 0; i < conditions->count; i++) {
        g_free(conditions->all[i].path);
        g_free(conditions->all[i].value);
    }
}
