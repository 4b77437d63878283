#include "formats/labels.h"

#include <stdlib.h>
#include <string.h>

#include "dynpg/mdp.h"
#include "formats/json_in.h"
#include "formats/number.h"

#define MAX_TEXT_BYTES ((size_t)1 << 30)

struct LabelSet {
    GArray *numbers, *text_at;
    GString *text;
    /* Both give one more than the index. Most labels are small integers, which need no hashing. */
    GArray *by_small_integer;
    GHashTable *by_text;
};

bool label_from_json(const json_t *value, Label *label, GError **error)
{
    double real = json_real_value(value);
    bool is_whole = json_is_real(value) && real == floor(real) && fabs(real) <= 0x1p53;
    *label = (Label){json_string_value(value), is_whole ? (int64_t)real : json_integer_value(value)};
    if (label->text || is_whole || json_is_integer(value))
        return true;
    g_autofree char *given = json_excerpt(value);
    return invalid(error, "a label must be an integer or a string, not %s", given);
}

json_t *label_to_json(Label label) { return label.text ? json_string(label.text) : json_integer(label.number); }

bool label_as_integer(Label label, int64_t *number)
{
    *number = label.number;
    if (!label.text)
        return true;
    if (!g_ascii_isdigit(label.text[label.text[0] == '-']))
        return false;
    *number = strtoll(label.text, NULL, 10);
    return strcmp(integer_text(*number).text, label.text) == 0;
}

Label label_from_text(const char *text)
{
    Label label = {0};
    return label_as_integer((Label){.text = text}, &label.number) ? label : (Label){.text = text};
}

LabelName label_name(Label label)
{
    LabelName name;
    int length = label.text ? (int)strnlen(label.text, 80) : 0;
    /* JSON cannot hold half a character. */
    while (length > 0 && (label.text[length] & 0xC0) == 0x80)
        length--;
    if (label.text)
        g_snprintf(name.text, sizeof name.text, "\"%.*s%s\"", length, label.text, label.text[length] ? "…" : "");
    else
        g_strlcpy(name.text, integer_text(label.number).text, sizeof name.text);
    return name;
}

static bool is_small_integer(Label label, int64_t *number)
{
    return label_as_integer(label, number) && *number >= 0 && *number <= DYNPG_MAX_STATES;
}

uint32_t label_set_find(const LabelSet *set, Label label)
{
    int64_t number;
    if (is_small_integer(label, &number))
        return number < set->by_small_integer->len ? g_array_index(set->by_small_integer, uint32_t, number) - 1
                                                   : NO_LABEL;
    return GPOINTER_TO_UINT(
               g_hash_table_lookup(set->by_text, label.text ? label.text : integer_text(number).text)) -
           1;
}

static void append(LabelSet *set, Label label)
{
    uint32_t text_at = label.text ? (uint32_t)set->text->len : 0, count = set->numbers->len + 1;
    int64_t number = label.text ? 0 : label.number;
    g_array_append_val(set->numbers, number);
    g_array_append_val(set->text_at, text_at);
    if (label.text)
        g_string_append_len(set->text, label.text, (gssize)strlen(label.text) + 1);
    if (is_small_integer(label, &number)) {
        if (number >= set->by_small_integer->len)
            g_array_set_size(set->by_small_integer, (guint)number + 1);
        g_array_index(set->by_small_integer, uint32_t, number) = count;
    } else {
        char *key = g_strdup(label.text ? label.text : integer_text(number).text);
        g_hash_table_insert(set->by_text, key, GUINT_TO_POINTER(count));
    }
}

bool label_set_intern(LabelSet *set, Label label, uint32_t *index, GError **error)
{
    *index = label_set_find(set, label);
    if (*index != NO_LABEL)
        return true;
    if (label.text && (!label.text[0] || strlen(label.text) > MAX_LABEL_BYTES))
        return invalid(error, "a label must have 1 to %d bytes, and %s does not", MAX_LABEL_BYTES,
                       label_name(label).text);
    if (label.text && !g_utf8_validate(label.text, -1, NULL))
        return malformed(error, "the label %s is not UTF-8; save the file with that encoding",
                         label_name(label).text);
    if (set->numbers->len == DYNPG_MAX_STATES || set->text->len > MAX_TEXT_BYTES)
        return invalid(error, "too many labels: the limit is %u states or actions, with %zu GiB of text",
                       DYNPG_MAX_STATES, MAX_TEXT_BYTES >> 30);
    *index = set->numbers->len;
    append(set, label);
    return true;
}

LabelSet *label_set_new(const Labels *labels)
{
    LabelSet *set = g_new(LabelSet, 1);
    set->numbers = g_array_new(false, false, sizeof(int64_t));
    set->text_at = g_array_new(false, false, sizeof(uint32_t));
    set->text = g_string_new_len("", 1);
    set->by_small_integer = g_array_new(false, true, sizeof(uint32_t));
    set->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; labels && i < labels->count; i++)
        append(set, labels_at(labels, i));
    return set;
}

void label_set_free(LabelSet *set)
{
    if (!set)
        return;
    g_array_unref(set->numbers);
    g_array_unref(set->text_at);
    g_string_free(set->text, true);
    g_array_unref(set->by_small_integer);
    g_hash_table_unref(set->by_text);
    g_free(set);
}

Labels label_set_view(const LabelSet *set)
{
    return (Labels){set->numbers->len, (uint32_t)set->text->len, (int64_t *)(void *)set->numbers->data,
                    (uint32_t *)(void *)set->text_at->data, set->text->str};
}

int compare_integers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}
