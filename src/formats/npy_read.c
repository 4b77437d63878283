#include <stdlib.h>
#include <string.h>

#include "formats/npy.h"
#include "support/cost.h"

enum { BUFFER_BYTES = 1 << 16, MAX_ITEM_BYTES = 4 * MAX_LABEL_BYTES };

struct Npy {
    char *name;
    zip_file_t *member;
    Shape shape;
    char kind; /* NumPy's: b, i, u, f, U or S */
    bool is_big_endian;
    size_t item_size, unread; /* items that are not in the buffer yet */
    unsigned char *item, *end;
    GString *text;
    unsigned char buffer[BUFFER_BYTES + sizeof(uint64_t)]; /* an item is always read as 8 bytes */
};

LabelName shape_name(const Shape *shape)
{
    LabelName name = {"a single number"};
    for (size_t i = 0, used = 0; i < shape->rank; i++)
        used += (size_t)g_snprintf(name.text + used, sizeof name.text - used, "[%zu]", shape->extent[i]);
    return name;
}

static bool read_bytes(Npy *npy, void *bytes, size_t size, GError **error)
{
    return zip_fread(npy->member, bytes, size) == (zip_int64_t)size ||
           malformed(error, "the array is damaged or cut short");
}

/* Where the value of a key starts in the header, which is a Python dict. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_type(Npy *npy, const char *type, GError **error)
{
    bool has_order = type[0] && strchr("<>|", type[0]);
    npy->kind = type[has_order];
    npy->is_big_endian = type[0] == '>';
    if (npy->kind == 'O')
        return invalid(error,
                       "it is an array of Python objects, as ragged lists and sparse matrices become. Save "
                       "numbers, or for a sparse model the columns state, action, next, probability and reward");
    size_t size = has_order && npy->kind ? strtoul(type + 2, NULL, 10) : 0;
    npy->item_size = MIN(size, MAX_ITEM_BYTES + 1) * (npy->kind == 'U' ? 4 : 1);
    bool is_integer = npy->kind && strchr("biu", npy->kind) && (size == 1 || size == 2 || size == 4 || size == 8);
    bool is_text = (npy->kind == 'U' || npy->kind == 'S') && size && npy->item_size <= MAX_ITEM_BYTES;
    return is_integer || is_text || (npy->kind == 'f' && (size == 4 || size == 8)) ||
           invalid(error, "its type %.*s is not an integer, float32, float64 or a short text",
                   (int)MIN(strcspn(type, "'\""), 40), type);
}

static bool parse_shape(Npy *npy, const char *tuple, GError **error)
{
    Shape *shape = &npy->shape;
    double size = 1;
    if (*tuple != '(')
        return malformed(error, "its header has no shape");
    for (tuple++; g_ascii_isdigit(*tuple); tuple += strspn(tuple, "L, ")) {
        if (shape->rank == MAX_RANK)
            return invalid(error, "it has more than %d dimensions", MAX_RANK);
        size *= (double)(shape->extent[shape->rank++] = strtoul(tuple, (char **)&tuple, 10));
    }
    if (*tuple != ')')
        return malformed(error, "its header has no shape");
    if (size * (double)MAX(npy->item_size, sizeof(double)) > (double)MAX_ARRAY_BYTES)
        return fail(error, PROBLEM_TOO_LARGE,
                    "its shape %s takes more than the limit of %zu GiB; send a large model as sparse columns",
                    shape_name(shape).text, MAX_ARRAY_BYTES >> 30);
    npy->unread = shape->size = (size_t)size;
    return shape->size || shape->rank == 1 || invalid(error, "it is empty");
}

static bool read_header(Npy *npy, GError **error)
{
    unsigned char start[12] = {0};
    if (!read_bytes(npy, start, 10, error) || (start[6] > 1 && !read_bytes(npy, start + 10, 2, error)))
        return false;
    size_t size = start[8] | (size_t)start[9] << 8;
    if (memcmp(start, "\x93NUMPY", 6) != 0 || start[10] || start[11])
        return malformed(error, "it is not in NumPy's format");
    g_autofree char *header = g_malloc0(size + 1);
    if (!read_bytes(npy, header, size, error))
        return false;
    npy->shape.is_fortran = g_str_has_prefix(value_of(header, "fortran_order"), "True");
    return parse_type(npy, value_of(header, "descr"), error) && parse_shape(npy, value_of(header, "shape"), error);
}

Npy *npy_open(zip_t *zip, const char *name, GError **error)
{
    g_autofree char *member = g_strconcat(name, ".npy", NULL);
    g_autoptr(Npy) npy = g_new0(Npy, 1);
    npy->name = g_strdup(name);
    npy->text = g_string_new(NULL);
    npy->member = zip_fopen(zip, member, 0);
    if (npy->member ? read_header(npy, error) : invalid(error, "cannot open the array: %s", zip_strerror(zip)))
        return g_steal_pointer(&npy);
    (void)fail_at(error, "%s: ", name);
    return NULL;
}

void npy_free(Npy *npy)
{
    if (!npy)
        return;
    g_clear_pointer(&npy->member, zip_fclose);
    g_string_free(npy->text, true);
    g_free(npy->name);
    g_free(npy);
}

const Shape *npy_shape(const Npy *npy) { return &npy->shape; }

static bool refill(Npy *npy, GError **error)
{
    if (!cost_go_on(error))
        return false;
    size_t items = MIN(npy->unread, BUFFER_BYTES / npy->item_size), unit = npy->kind == 'U' ? 4 : npy->item_size;
    npy->unread -= items;
    npy->item = npy->buffer;
    npy->end = npy->buffer + items * npy->item_size;
    /* libzip checks the checksum only when it is asked for more than there is. */
    bool is_whole = items && read_bytes(npy, npy->buffer, items * npy->item_size, NULL) &&
                    (npy->unread || zip_fread(npy->member, &(char){0}, 1) == 0);
    for (unsigned char *word = npy->buffer; npy->is_big_endian && word < npy->end; word += unit)
        for (size_t i = 0; i < unit / 2; i++) {
            unsigned char byte = word[i];
            word[i] = word[unit - 1 - i];
            word[unit - 1 - i] = byte;
        }
    return is_whole || malformed(error, "%s: the array is damaged or cut short", npy->name);
}

static inline const unsigned char *next_item(Npy *npy, GError **error)
{
    if (npy->item == npy->end && !refill(npy, error))
        return NULL;
    npy->item += npy->item_size;
    return npy->item - npy->item_size;
}

static inline int64_t integer_at(const Npy *npy, const unsigned char *item)
{
    uint64_t bits;
    size_t unused = 64 - 8 * npy->item_size;
    memcpy(&bits, item, sizeof bits);
    return npy->kind == 'i' ? (int64_t)(bits << unused) >> unused : (int64_t)(bits << unused >> unused);
}

static inline double number_at(const Npy *npy, const unsigned char *item)
{
    if (npy->kind != 'f')
        return npy->kind == 'u' ? (double)(uint64_t)integer_at(npy, item) : (double)integer_at(npy, item);
    union {
        float narrow;
        double wide;
    } number;
    memcpy(&number, item, sizeof number);
    return npy->item_size == sizeof(float) ? number.narrow : number.wide;
}

bool npy_is_boolean(const Npy *npy) { return npy->kind == 'b'; }

static bool is_text(const Npy *npy) { return npy->kind == 'U' || npy->kind == 'S'; }

bool npy_numbers(Npy *npy, double *numbers, size_t count, GError **error)
{
    if (is_text(npy))
        return invalid(error, "%s: must hold numbers, not text", npy->name);
    for (size_t i = 0; i < count; i++) {
        const unsigned char *item = next_item(npy, error);
        if (!item)
            return false;
        numbers[i] = number_at(npy, item);
    }
    return true;
}

static const char *text_at(Npy *npy, const unsigned char *item)
{
    g_string_truncate(npy->text, 0);
    if (npy->kind == 'S')
        return g_string_append_len(npy->text, (const char *)item, (gssize)npy->item_size)->str;
    for (size_t i = 0; i < npy->item_size; i += sizeof(gunichar)) {
        gunichar letter;
        memcpy(&letter, item + i, sizeof letter);
        if (!letter)
            break;
        g_string_append_unichar(npy->text, letter);
    }
    return npy->text->str;
}

bool npy_label(Npy *npy, Label *label, GError **error)
{
    const unsigned char *item = next_item(npy, error);
    if (!item)
        return false;
    /* Beyond int64, a label is the text of its digits, as in a table. */
    if (npy->kind == 'u' && integer_at(npy, item) < 0) {
        g_string_printf(npy->text, "%" G_GUINT64_FORMAT, (guint64)integer_at(npy, item));
        *label = (Label){.text = npy->text->str};
        return true;
    }
    if (npy->kind != 'f') {
        *label = is_text(npy) ? label_from_text(text_at(npy, item)) : (Label){.number = integer_at(npy, item)};
        return true;
    }
    double x = number_at(npy, item);
    /* NaN is how pandas writes a missing cell, and reads here as the empty label. */
    bool is_whole = x == floor(x) && fabs(x) <= (npy->item_size == sizeof(float) ? 0x1p24 : 0x1p53);
    *label = is_whole ? (Label){.number = (int64_t)x} : (Label){.text = ""};
    return is_whole || isnan(x) || invalid(error, "%s: a label must be an integer or a text, not %g", npy->name, x);
}

const char *npy_text(Npy *npy, GError **error)
{
    if (!is_text(npy) || npy->shape.size != 1) {
        (void)invalid(error, "%s: must be a single text", npy->name);
        return NULL;
    }
    const unsigned char *item = next_item(npy, error);
    return item ? text_at(npy, item) : NULL;
}

bool npy_words(Npy *npy, void *words, size_t count, GError **error)
{
    if (npy->item_size != sizeof(uint64_t))
        return invalid(error, "%s: must have items of 8 bytes", npy->name);
    for (size_t i = 0; i < count; i++) {
        const unsigned char *item = next_item(npy, error);
        if (!item)
            return false;
        memcpy((char *)words + i * sizeof(uint64_t), item, sizeof(uint64_t));
    }
    return true;
}
