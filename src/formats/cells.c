#include "formats/cells.h"

#include <stdlib.h>
#include <string.h>

#include "support/number.h"

static bool is_space_at(const char *text)
{
    return (unsigned char)*text < 0x80 ? g_ascii_isspace(*text)
                                       : g_unichar_isspace(g_utf8_get_char_validated(text, -1));
}

/* Where the last character starts, if it is a space; else NULL. */
static const char *trailing_space(const char *text, const char *end)
{
    const char *last = end > text && (unsigned char)end[-1] < 0x80 ? end - 1 : g_utf8_find_prev_char(text, end);
    return last && is_space_at(last) ? last : NULL;
}

char *cell_trim(char *cell)
{
    while (is_space_at(cell))
        cell = g_utf8_next_char(cell);
    char *end = cell + strlen(cell);
    for (const char *space; (space = trailing_space(cell, end));)
        end = (char *)space;
    *end = '\0';
    return cell;
}

/* A decimal number, taken apart. */
typedef struct {
    const char *digits; /* behind the sign */
    size_t whole_digits;
    char *mark; /* or NULL */
    bool has_exponent;
    bool may_group; /* as in 1,234 */
} Numeral;

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

static bool scan_numeral(char *text, Numeral *numeral)
{
    text += *text == '-' || *text == '+';
    *numeral = (Numeral){text, count_digits(text)};
    text += numeral->whole_digits;
    numeral->mark = *text == '.' || *text == ',' ? text : NULL;
    size_t decimals = numeral->mark ? count_digits(text + 1) : 0;
    text += numeral->mark ? 1 + decimals : 0;
    if (*text == 'e' || *text == 'E') {
        const char *exponent = text + 1 + (text[1] == '-' || text[1] == '+');
        numeral->has_exponent = count_digits(exponent) > 0;
        text += numeral->has_exponent ? (size_t)(exponent - text) + count_digits(exponent) : 0;
    }
    numeral->may_group =
        decimals == 3 && !numeral->has_exponent && numeral->whole_digits - 1 < 3 && numeral->digits[0] != '0';
    return numeral->whole_digits + decimals > 0 && !*text;
}

static double value_of(const char *text, const Numeral *numeral)
{
    if (!numeral->mark && !numeral->has_exponent && numeral->whole_digits < 16) {
        double whole = 0;
        for (size_t i = 0; i < numeral->whole_digits; i++)
            whole = 10 * whole + (numeral->digits[i] - '0');
        return text[0] == '-' ? -whole : whole;
    }
    if (!numeral->mark || *numeral->mark == '.')
        return strtod(text, NULL);
    *numeral->mark = '.';
    double x = strtod(text, NULL);
    *numeral->mark = ',';
    return x;
}

static bool note_mark(CellReader *reader, const char *text, const Numeral *numeral, GError **error)
{
    if (!numeral->mark)
        return true;
    if (!reader->mark) {
        reader->mark = *numeral->mark;
        reader->mark_line = reader->line;
        g_strlcpy(reader->mark_example, text, sizeof reader->mark_example);
    }
    reader->is_sure |= !numeral->may_group;
    return reader->mark == *numeral->mark ||
           invalid(error,
                   "%.40s and %s in line %zu have different decimal marks; use one, and no separator of thousands",
                   text, reader->mark_example, reader->mark_line);
}

bool cell_infinity(const char *text, double *number)
{
    const char *word = text + (*text == '-' || *text == '+');
    if (g_ascii_strcasecmp(word, "inf") != 0 && g_ascii_strcasecmp(word, "infinity") != 0 && strcmp(word, "∞") != 0)
        return false;
    *number = *text == '-' ? -INFINITY : INFINITY;
    return true;
}

bool cell_number(CellReader *reader, char *cell, double *number, GError **error)
{
    Numeral numeral;
    cell = cell_trim(cell);
    /* The minus of typeset tables. */
    if (*cell & 0x80 && g_str_has_prefix(cell, "−"))
        cell = memset(cell + strlen("−") - 1, '-', 1);
    if (!scan_numeral(cell, &numeral))
        return cell_infinity(cell, number) ||
               (*cell ? invalid(error, "%s is not a plain number", label_name((Label){.text = cell}).text)
                      : invalid(error, "the cell is empty"));
    *number = value_of(cell, &numeral);
    return note_mark(reader, cell, &numeral, error);
}

bool cell_probability(CellReader *reader, char *cell, double *number, GError **error)
{
    char *sign = strpbrk(cell, "%/");
    bool is_percentage = sign && *sign == '%' && !*cell_trim(sign + 1);
    bool has_digit = sign && strcspn(cell, "0123456789") < (size_t)(sign - cell);
    if (!has_digit || (!is_percentage && (*sign == '%' || !sign[1])))
        return cell_number(reader, cell, number, error);
    *sign = '\0';
    double divisor = 100;
    if (!cell_number(reader, cell, number, error) ||
        (!is_percentage && !cell_number(reader, sign + 1, &divisor, error)))
        return false;
    *number /= divisor;
    return divisor != 0 || invalid(error, "it is a fraction over 0");
}

static bool check_padding(const CellReader *reader, const Labels *labels, char kind, GError **error)
{
    for (uint32_t i = 0; reader->spellings && i < labels->count; i++) {
        if (!cost_go_on_at(i, error))
            return false;
        g_autofree char *key = g_strdup_printf("%c%" G_GINT64_FORMAT, kind, labels->numbers[i]);
        const char *other = labels->text_at[i] ? NULL : g_hash_table_lookup(reader->spellings, key);
        if (other)
            return invalid(error,
                           "%.40s and %s could be one label or two; spell them alike, or put a letter before them",
                           other, key + 1);
    }
    return true;
}

bool cell_reader_check(const CellReader *reader, const Labels *states, const Labels *actions, GError **error)
{
    if (!check_padding(reader, states, 's', error) || !check_padding(reader, actions, 'a', error))
        return false;
    char usual = reader->delimiter == ';' ? ',' : '.';
    return !reader->mark || reader->is_sure || reader->mark == usual ||
           invalid(error,
                   "line %zu: in %s, the mark could be decimal or a separator of thousands; write it with \"%c\" "
                   "or without any",
                   reader->mark_line, reader->mark_example, usual);
}

void cell_reader_clear(CellReader *reader)
{
    g_clear_pointer(&reader->spellings, g_hash_table_unref);
    claim_clear(&reader->claim);
}

/* 01 and 1, or 0.5 and 0.50, may be one state or two. */
static bool check_spelling(CellReader *reader, const char *text, double x, bool is_action, GError **error)
{
    if (!reader->spellings)
        reader->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *key = g_strconcat(is_action ? "a" : "s", number_text(x).text, NULL);
    const char *earlier = g_hash_table_lookup(reader->spellings, key);
    if (!earlier) {
        reader->spelling_bytes += (size_t)2 * HASH_ENTRY_BYTES + strlen(text);
        g_hash_table_insert(reader->spellings, g_steal_pointer(&key), g_strdup(text));
        return claim_growth(&reader->claim, (double)reader->spelling_bytes, error);
    }
    return strcmp(earlier, text) == 0 ||
           invalid(error,
                   "%.40s and %.40s could be one label or two; spell them alike, or put a letter before them",
                   earlier, text);
}

/* NULL if the text is in Unicode's composed form already, or is not UTF-8. */
static char *composed(const char *text)
{
    g_autofree char *normal = g_str_is_ascii(text) || !g_utf8_validate(text, -1, NULL)
                                  ? NULL
                                  : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return normal && strcmp(normal, text) != 0 && strlen(normal) <= strlen(text) ? g_steal_pointer(&normal) : NULL;
}

static bool needs_apostrophe(const char *text)
{
    g_autofree char *copy = g_strdup(text), *normal = composed(text);
    Numeral numeral;
    return *text &&
           (normal || strchr("=+-@", *text) || is_space_at(text) || trailing_space(text, text + strlen(text)) ||
            scan_numeral(copy, &numeral) || (*text == '\'' && needs_apostrophe(text + 1)));
}

bool cell_label(CellReader *reader, char *cell, bool is_action, Label *label, GError **error)
{
    Numeral numeral;
    if (cell[0] == '\'' && strlen(cell) <= MAX_LABEL_BYTES + 1 && needs_apostrophe(cell + 1)) {
        *label = (Label){.text = cell + 1};
        return true;
    }
    cell = cell_trim(cell);
    /* An é that is typed as one character and as two must not make two states. */
    g_autofree char *normal = composed(cell);
    if (normal)
        g_strlcpy(cell, normal, strlen(cell) + 1);
    *label = (Label){.text = cell};
    /* "1,0" in a file of commas is a pair of coordinates. */
    if (!scan_numeral(cell, &numeral) || (numeral.mark && *numeral.mark == reader->delimiter))
        return true;
    double x = value_of(cell, &numeral);
    bool is_padded = numeral.whole_digits > 1 && numeral.digits[0] == '0';
    if (x == floor(x) && fabs(x) < 0x1p53 && !is_padded) {
        *label = (Label){.number = (int64_t)x};
        return note_mark(reader, cell, &numeral, error);
    }
    *label = label_from_text(cell);
    return fabs(x) >= 0x1p53 || check_spelling(reader, cell, x, is_action, error);
}

bool cell_flag(char *cell, bool *flag, GError **error)
{
    static const char *const words[] = {"false", "true", "0",   "1",   "f",   "t", "no",
                                        "yes",   "0.0",  "1.0", "0,0", "1,0", ""};
    cell = cell_trim(cell);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(cell, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    return invalid(error, "must be true, false, 1 or 0, not %s", label_name((Label){.text = cell}).text);
}

static void write_text(GString *out, const char *text)
{
    g_string_append(out, needs_apostrophe(text) ? "\"'" : "\"");
    for (; *text; text++)
        g_string_append_len(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    g_string_append_c(out, '"');
}

void cell_write_label(GString *out, Label label)
{
    int64_t number;
    if (label_as_integer(label, &number))
        g_string_append(out, integer_text(number).text);
    else if (label.text[0])
        write_text(out, label.text);
}
