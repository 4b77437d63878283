#include "formats/json_values.h"

#include <string.h>

#include "formats/cells.h"
#include "support/json_in.h"
#include "support/number.h"

/* As long as the word that it replaces, so that places in messages stay right. */
#define INFINITY_STAND_IN "1.00e308"
static const double infinity_stand_in = 1e308;

static bool append_item(GString *text, const json_t *value)
{
    if (json_is_array(value)) {
        g_string_append_c(text, '(');
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!append_item(g_string_append(text, i ? ", " : ""), json_array_get(value, i)))
                return false;
        g_string_append(text, json_array_size(value) == 1 ? ",)" : ")");
    } else if (json_is_string(value)) {
        g_string_append_printf(text, "'%.*s'", MAX_LABEL_BYTES, json_string_value(value));
    } else if (json_is_integer(value)) {
        g_string_append(text, integer_text(json_integer_value(value)).text);
    } else if (json_is_real(value)) {
        NumberText digits = number_text(json_real_value(value));
        g_string_append_printf(text, "%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0");
    } else {
        g_string_append(text, json_is_true(value) ? "True" : json_is_false(value) ? "False" : "None");
    }
    return !json_is_object(value) && text->len <= MAX_LABEL_BYTES;
}

bool json_as_label(const json_t *value, TupleText *tuple, Label *label, GError **error)
{
    *label = (Label){.text = ""};
    if (!json_is_array(value))
        return json_is_null(value) || label_from_json(value, label, error);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_item(text, value))
        return invalid(error, "a tuple as a label must be of numbers and texts, and at most %d bytes long",
                       MAX_LABEL_BYTES);
    label->text = memcpy(tuple->text, text->str, text->len + 1);
    return true;
}

static bool refuse_value(const char *wanted, const json_t *value, GError **error)
{
    g_autofree char *given = json_excerpt(value);
    return invalid(error, "must be %s, not %s", wanted, given);
}

bool json_as_number(const json_t *value, double *number, GError **error)
{
    *number = json_number_value(value);
    if (fabs(*number) >= infinity_stand_in)
        *number = copysign(INFINITY, *number);
    if (json_is_number(value))
        return true;
    /* A comma could be a decimal mark or a separator of thousands. */
    char text[64];
    const char *given = json_string_value(value);
    return (given && !strchr(given, ',') && g_strlcpy(text, given, sizeof text) < sizeof text &&
            cell_probability(&(CellReader){0}, text, number, NULL)) ||
           refuse_value("a number", value, error);
}

bool json_as_flag(const json_t *value, bool *flag, GError **error)
{
    *flag = json_is_true(value) || json_number_value(value) == 1;
    return *flag || json_is_false(value) || (json_is_number(value) && json_number_value(value) == 0) ||
           refuse_value("true or false", value, error);
}

static bool replace_infinities(char *text, size_t size, GError **error)
{
    const size_t length = strlen("Infinity");
    bool is_in_string = false;
    for (size_t i = 0; i + length <= size; i++) {
        if (!cost_go_on_at(i, error))
            return false;
        if (text[i] == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            i += text[i] == '\\';
        else if (text[i] == 'I' && memcmp(text + i, "Infinity", length) == 0)
            memcpy(text + i, INFINITY_STAND_IN, length);
    }
    return true;
}

static json_t *parse_list(const char *text, size_t size)
{
    g_autoptr(GString) wrapped = g_string_new("{\"transitions\":");
    g_string_append_c(g_string_append_len(wrapped, text, (gssize)size), '}');
    return json_parse_object(wrapped->str, wrapped->len, NULL);
}

/* JSON Lines: a value ends the first line, and another follows, which no document has. */
static bool has_lines(const char *text, size_t size)
{
    const char *end = memchr(text, '\n', size);
    if (!end || (size_t)(end - text) + 1 == size || end[1] != text[0])
        return false;
    end -= end[-1] == '\r';
    return end[-1] == (text[0] == '[' ? ']' : '}');
}

/* The lines stay, so that messages name the right one. */
static json_t *parse_lines(const char *text, size_t size, GError **error)
{
    g_autoptr(GString) wrapped = g_string_new("{\"transitions\":[");
    for (size_t i = 0; i < size; i++) {
        if (i && text[i - 1] == '\n' && !g_ascii_isspace(text[i]))
            g_string_append_c(wrapped, ',');
        g_string_append_c(wrapped, text[i]);
    }
    g_string_append(wrapped, "]}");
    return json_parse_object(wrapped->str, wrapped->len, error);
}

json_t *json_parse_model(char *text, size_t size, GError **error)
{
    if (size > MAX_JSON_BYTES)
        return json_parse_object(text, size, error);
    size_t blanks = 0;
    while (blanks < size && g_ascii_isspace(text[blanks]))
        blanks++;
    bool is_list = blanks < size && text[blanks] == '[';
    /* For the pages of a mapped file that are looked at or changed, and the copy that becomes a list. */
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)size, error))
        return NULL;
    bool is_lined = size && !blanks && has_lines(text, size);
    if ((is_list || is_lined) && !claim_memory(&claim, (double)size * (is_lined ? 2.5 : 2), error))
        return NULL;
    bool has_infinity = memmem(text, size, "Infinity", strlen("Infinity"));
    if (has_infinity && !replace_infinities(text, size, error))
        return NULL;
    if (is_lined)
        return parse_lines(text, size, error);
    if (!has_infinity && !is_list)
        claim_clear(&claim);
    /* The text itself tells where a list is wrong. */
    json_t *list = is_list ? parse_list(text, size) : NULL;
    return list ? list : json_parse_object(text, size, error);
}
