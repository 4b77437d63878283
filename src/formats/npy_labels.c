#include "formats/npy_labels.h"

#include <string.h>

#include "support/number.h"

NpyType npy_text_type(size_t letters)
{
    NpyType type = {.item_size = letters * sizeof(gunichar)};
    g_snprintf(type.name, sizeof type.name, "<U%zu", letters);
    return type;
}

NpyType npy_label_type(const Labels *labels)
{
    size_t letters = 0;
    for (uint32_t i = 0; labels->text_size > 1 && i < labels->count; i++) {
        Label label = labels_at(labels, i);
        letters =
            MAX(letters, label.text ? (size_t)g_utf8_strlen(label.text, -1) : integer_text(label.number).length);
    }
    return letters ? npy_text_type(letters) : (NpyType){"<i8", sizeof(int64_t)};
}

void npy_put_text(const char *text, char *item)
{
    for (; *text; text = g_utf8_next_char(text), item += sizeof(gunichar))
        memcpy(item, &(gunichar){g_utf8_get_char(text)}, sizeof(gunichar));
}

void npy_put_label(const Labels *labels, Label label, char *item)
{
    if (labels->text_size <= 1)
        memcpy(item, &label.number, sizeof label.number);
    else
        npy_put_text(label.text ? label.text : integer_text(label.number).text, item);
}

void npy_fill_text(void *context, void *item)
{
    const char **next = context;
    npy_put_text(*next, item);
    *next += strlen(*next) + 1;
}
