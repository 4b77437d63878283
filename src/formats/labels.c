#include "formats/labels.h"

#include <stdlib.h>
#include <string.h>

#include "dynpg/mdp.h"
#include "support/cost.h"
#include "support/json_in.h"
#include "support/json_out.h"
#include "support/number.h"

#define MAX_TEXT_BYTES ((size_t)1 << 30)
enum { PAGE_LABELS = 1024 };

struct LabelSet {
    GArray *numbers, *text_at;
    GString *text;
    /* Both give one more than the index. Most labels are small integers, which need no hashing. Their
     * table is made a page at a time, so that one large number takes little memory. */
    GPtrArray *pages;
    GHashTable *by_text;
    size_t bytes;
    Claim claim;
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

bool labels_equal(Label a, Label b)
{
    int64_t x, y;
    bool is_integer = label_as_integer(a, &x);
    return is_integer == label_as_integer(b, &y) && (is_integer ? x == y : strcmp(a.text, b.text) == 0);
}

bool labels_contain(const Labels *labels, Label label)
{
    for (uint32_t i = 0; i < labels->count; i++)
        if (labels_equal(labels_at(labels, i), label))
            return true;
    return false;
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

static uint32_t *page_of(const LabelSet *set, size_t number)
{
    size_t page = number / PAGE_LABELS;
    return page < set->pages->len ? set->pages->pdata[page] : NULL;
}

uint32_t label_set_find(const LabelSet *set, Label label)
{
    int64_t number;
    if (is_small_integer(label, &number)) {
        const uint32_t *page = page_of(set, (size_t)number);
        return page ? page[(size_t)number % PAGE_LABELS] - 1 : NO_LABEL;
    }
    return GPOINTER_TO_UINT(
               g_hash_table_lookup(set->by_text, label.text ? label.text : integer_text(number).text)) -
           1;
}

static void index_small_integer(LabelSet *set, size_t number, uint32_t entry)
{
    uint32_t *page = page_of(set, number);
    if (!page) {
        guint place = (guint)(number / PAGE_LABELS), pages = MAX(set->pages->len, place + 1);
        set->bytes += PAGE_LABELS * sizeof *page + (pages - set->pages->len) * sizeof page;
        g_ptr_array_set_size(set->pages, (gint)pages);
        set->pages->pdata[place] = page = g_new0(uint32_t, PAGE_LABELS);
    }
    page[number % PAGE_LABELS] = entry;
}

static bool append(LabelSet *set, Label label, GError **error)
{
    uint32_t text_at = label.text ? (uint32_t)set->text->len : 0, count = set->numbers->len + 1;
    int64_t number = label.text ? 0 : label.number;
    size_t text_size = label.text ? strlen(label.text) + 1 : 0;
    set->bytes += sizeof number + sizeof text_at + text_size;
    if (!claim_growth(&set->claim, (double)set->bytes, error))
        return false;
    g_array_append_val(set->numbers, number);
    g_array_append_val(set->text_at, text_at);
    if (label.text)
        g_string_append_len(set->text, label.text, (gssize)text_size);
    if (is_small_integer(label, &number)) {
        index_small_integer(set, (size_t)number, count);
    } else {
        char *key = g_strdup(label.text ? label.text : integer_text(number).text);
        set->bytes += HASH_ENTRY_BYTES + strlen(key);
        g_hash_table_insert(set->by_text, key, GUINT_TO_POINTER(count));
    }
    return true;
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
    return append(set, label, error);
}

LabelSet *label_set_new(void)
{
    LabelSet *set = g_new0(LabelSet, 1);
    set->numbers = g_array_new(false, false, sizeof(int64_t));
    set->text_at = g_array_new(false, false, sizeof(uint32_t));
    set->text = g_string_new_len("", 1);
    set->pages = g_ptr_array_new_with_free_func(g_free);
    set->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return set;
}

LabelSet *label_set_of(const Labels *labels, GError **error)
{
    g_autoptr(LabelSet) set = label_set_new();
    for (uint32_t i = 0; i < labels->count; i++)
        if (!append(set, labels_at(labels, i), error))
            return NULL;
    return g_steal_pointer(&set);
}

void label_set_free(LabelSet *set)
{
    if (!set)
        return;
    g_array_unref(set->numbers);
    g_array_unref(set->text_at);
    g_string_free(set->text, true);
    g_ptr_array_unref(set->pages);
    g_hash_table_unref(set->by_text);
    claim_clear(&set->claim);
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

void out_label(GString *out, Label label)
{
    if (label.text)
        out_text(out, label.text);
    else
        out_integer(out, label.number);
}

size_t written_width(Label label, void (*write_label)(GString *, Label))
{
    if (!label.text)
        return integer_text(label.number).length + 1;
    g_autoptr(GString) out = g_string_new(NULL);
    write_label(out, label);
    return out->len + 1;
}

void out_labels(GString *out, const Labels *labels, uint32_t begin, uint32_t end)
{
    out_open(out, '[');
    for (uint32_t i = begin; i < end; i++)
        out_label(out, labels_at(labels, i));
    out_close(out, ']');
}
