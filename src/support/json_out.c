#include "support/json_out.h"

#include <string.h>

#include "support/cost.h"
#include "support/number.h"

static void separate(GString *out)
{
    int last = out->len ? (unsigned char)out->str[out->len - 1] : '[';
    if (last != '[' && last != '{' && last != ':')
        g_string_append_c(out, ',');
}

static void out_word(GString *out, const char *word)
{
    separate(out);
    g_string_append(out, word);
}

void out_open(GString *out, char bracket)
{
    separate(out);
    g_string_append_c(out, bracket);
}

void out_close(GString *out, char bracket) { g_string_append_c(out, bracket); }

void out_key(GString *out, const char *name)
{
    out_text(out, name);
    g_string_append_c(out, ':');
}

void out_null(GString *out) { out_word(out, "null"); }

void out_number(GString *out, double x) { out_word(out, isfinite(x) ? number_text(x).text : "null"); }

void out_numbers(GString *out, const double *numbers, size_t count)
{
    out_open(out, '[');
    for (size_t i = 0; i < count; i++)
        out_number(out, numbers[i]);
    out_close(out, ']');
}

void out_text(GString *out, const char *text)
{
    out_open(out, '"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ') {
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
            continue;
        }
        if (*text == '"' || *text == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
    out_close(out, '"');
}

void out_integer(GString *out, int64_t x) { out_word(out, integer_text(x).text); }

void out_members(GString *out, const json_t *object)
{
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)object, name, member) {
        out_key(out, name);
        out_json(out, member);
    }
}

void out_json(GString *out, const json_t *value)
{
    if (json_is_object(value)) {
        out_open(out, '{');
        out_members(out, value);
        out_close(out, '}');
    } else if (json_is_array(value)) {
        out_open(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++)
            out_json(out, json_array_get(value, i));
        out_close(out, ']');
    } else if (json_is_string(value)) {
        out_text(out, json_string_value(value));
    } else if (json_is_integer(value)) {
        out_integer(out, json_integer_value(value));
    } else if (json_is_real(value)) {
        out_number(out, json_real_value(value));
    } else {
        out_word(out, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null");
    }
}

char *json_to_text(const json_t *value)
{
    GString *out = g_string_new(NULL);
    out_json(out, value);
    return g_string_free(out, false);
}

bool out_spill(GString *out, FILE *file, GError **error)
{
    if (out->len <= 1 << 16)
        return true;
    /* The last character stays, since it tells whether a comma is due. */
    if (fwrite(out->str, 1, out->len - 1, file) != out->len - 1)
        return fail_io(error, "write the answer");
    g_string_erase(out, 0, (gssize)out->len - 1);
    return cost_go_on(error);
}

bool out_finish(GString *out, FILE *file, GError **error)
{
    fwrite(out->str, 1, out->len, file);
    return (fflush(file) == 0 && !ferror(file)) || fail_io(error, "write the answer");
}
