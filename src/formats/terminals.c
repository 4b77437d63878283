#include "formats/terminals.h"

#include <string.h>

#include "support/number.h"

enum { NAMED_STATES = 5 };

static bool is_blank(gunichar c) { return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT; }

static void blank(char *text, size_t length) { memset(text, ' ', length); }

/* Python prints a pair as (0, 1), [0, 1], [0 1], (0.0, 1.0) or (np.int64(0), np.int64(1)). This blanks what they
 * differ in. Inner brackets and commas stay, since they tell a game's positions apart. */
static void blank_notation(char *text)
{
    for (char *rest = text, *open, *close;
         (rest = strstr(rest, "np.")) && (open = strchr(rest, '(')) && (close = strchr(open, ')'));) {
        blank(rest, (size_t)(open - rest) + 1);
        blank(close, 1);
    }
    g_strdelimit(g_strdelimit(text, "[", '('), "]", ')');
    if (text[0] != '(' || !g_str_has_suffix(text, ")"))
        return;
    for (char *point = text; (point = strchr(point, '.')); point++) {
        size_t length = 1 + strspn(point + 1, "0");
        if (g_ascii_isdigit(point[-1]) && !g_ascii_isalnum(point[length]))
            blank(point, length);
    }
    text[0] = text[strlen(text) - 1] = ' ';
}

/* The label without case, spaces and notation. A space between digits counts as a comma, since "1 12" is no
 * spelling of "11 2". */
static char *plain_spelling(Label label)
{
    if (!label.text)
        return g_strdup(integer_text(label.number).text);
    bool is_ascii = g_str_is_ascii(label.text);
    g_autofree char *normal = is_ascii ? NULL : g_utf8_normalize(label.text, -1, G_NORMALIZE_NFC);
    g_autofree char *folded = is_ascii ? g_ascii_strdown(label.text, -1) : g_utf8_casefold(normal, -1);
    blank_notation(folded);
    g_autoptr(GString) plain = g_string_new(NULL);
    bool follows_blank = false;
    for (const char *rest = folded; *rest; rest = g_utf8_next_char(rest)) {
        gunichar c = g_utf8_get_char(rest);
        if (follows_blank && g_ascii_isdigit(*rest) && plain->len && g_ascii_isdigit(plain->str[plain->len - 1]))
            g_string_append_c(plain, ',');
        follows_blank = is_blank(c);
        if (!follows_blank)
            g_string_append_unichar(plain, c);
    }
    /* A GString has room to spare, which many spellings would add up. */
    return g_strdup(plain->str);
}

static bool is_undeclared(const Builder *builder, uint32_t state)
{
    return builder_role(builder, state) == STATE_NEVER_LEFT;
}

static bool refuse_twins(const Labels *states, uint32_t terminal, uint32_t other, GError **error)
{
    return invalid(
        error,
        "the state %s is never left, and differs from %s only in case, spaces or notation; spell them alike, or "
        "declare it terminal: in a table by a row with an empty action that stays put, and in JSON or "
        ".npz under terminal_states",
        label_name(labels_at(states, terminal)).text, label_name(labels_at(states, other)).text);
}

static bool check_twins(Draft *draft, GError **error)
{
    const Builder *builder = draft->builder;
    Labels states = builder_states(builder);
    g_autoptr(GHashTable) by_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* Where the file lists its states, twins that are both left are plainly meant. */
    bool needs_remark = !builder_has_listed_states(builder);
    g_auto(Claim) claim = {0};
    size_t bytes = 0;
    for (uint32_t s = 0; s < states.count; s++) {
        g_autofree char *spelling = plain_spelling(labels_at(&states, s));
        bytes += HASH_ENTRY_BYTES + strlen(spelling);
        if (!claim_growth(&claim, (double)bytes, error))
            return false;
        void *found;
        if (!g_hash_table_lookup_extended(by_spelling, spelling, NULL, &found)) {
            g_hash_table_insert(by_spelling, g_steal_pointer(&spelling), GUINT_TO_POINTER(s));
            continue;
        }
        uint32_t twin = GPOINTER_TO_UINT(found);
        if (is_undeclared(builder, s))
            return refuse_twins(&states, s, twin, error);
        if (is_undeclared(builder, twin))
            return refuse_twins(&states, twin, s, error);
        if (needs_remark && builder_role(builder, s) == STATE_LEFT && builder_role(builder, twin) == STATE_LEFT) {
            draft_note(draft, "The states %s and %s differ only in case, spaces or notation, and were read as two.",
                       label_name(labels_at(&states, twin)).text, label_name(labels_at(&states, s)).text);
            needs_remark = false;
        }
    }
    return true;
}

/* Returns how many there are. */
static uint32_t note_undeclared(Draft *draft)
{
    Labels states = builder_states(draft->builder);
    g_autoptr(GString) names = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t s = 0; s < states.count; s++)
        if (is_undeclared(draft->builder, s) && count++ < NAMED_STATES)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", label_name(labels_at(&states, s)).text);
    if (count == 1)
        draft_note(draft, "The state %s is never left, so it was read as terminal, with the value 0.", names->str);
    if (count > 1)
        draft_note(draft, "%u states are never left, so they were read as terminal, with the value 0: %s%s.", count,
                   names->str, count > NAMED_STATES ? " and others" : "");
    return count;
}

bool terminals_check(Draft *draft, GError **error)
{
    bool has_texts = builder_states(draft->builder).text_size > 1;
    bool may_be_misspelt = note_undeclared(draft) > 0 || !builder_has_listed_states(draft->builder);
    return !has_texts || !may_be_misspelt || check_twins(draft, error);
}
