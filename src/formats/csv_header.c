#include "formats/csv_header.h"

#include <string.h>

#include "formats/cells.h"
#include "formats/rows.h"
#include "support/number.h"

enum { FEWEST_NAMED = 3, FEWEST_COLUMNS = 4 };

/* A comma comes last, since it may also be the decimal mark. */
static const char delimiters[] = "\t;|,";

static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + (line[0] == '\r' && line[1] == '\n' ? 2 : line[0] != '\0');
}

typedef struct {
    size_t cells, filled, numbers;
    size_t counting; /* filled cells that go 0, 1, 2, …, as pandas' columns without names do */
    int named;       /* distinct parts of a transition */
} Line;

static Line survey(const char *line, char delimiter, const Renaming *renaming)
{
    Line found = {0};
    RoleSet roles = 0;
    g_autoptr(GString) cell = g_string_new(NULL);
    for (bool is_quoted = false, is_over = false; !is_over; line++) {
        is_over = !*line || *line == '\r' || *line == '\n';
        is_quoted ^= *line == '"';
        if (!is_over && (is_quoted || *line != delimiter)) {
            g_string_append_len(cell, line, *line != '"');
            continue;
        }
        char *text = cell_trim(cell->str);
        PlainName name = renamed(renaming, text);
        roles |= HAS(role_spelt(ROW_PARTS & ~HAS(ROLE_REMARK), &name)) & ROW_PARTS;
        found.cells++;
        found.counting += strcmp(text, integer_text((int64_t)found.filled).text) == 0;
        found.filled += text[0] != '\0';
        found.numbers += cell_probability(&(CellReader){0}, text, &(double){0}, NULL);
        g_string_truncate(cell, 0);
    }
    found.named = __builtin_popcountll(roles);
    return found;
}

/* In Cassandra's files, one may also follow an entry. */
static bool has_comment(const char *line)
{
    size_t length = strcspn(line, "#,;|\r\n");
    return line[length] == '#' && (length == strspn(line, " \t") || memchr(line, ':', length));
}

/* A title may have some of the names too, so a later line that has enough for a table is preferred. */
static Header find_named(const char *head, const Renaming *renaming, bool in_comments)
{
    Header found = {0};
    size_t number = 1;
    for (const char *line = head; *line; line = next_line(line), number++)
        for (const char *delimiter = delimiters; *delimiter && has_comment(line) == in_comments; delimiter++) {
            int named = survey(line, *delimiter, renaming).named;
            if (named >= FEWEST_COLUMNS || (named >= FEWEST_NAMED && !found.delimiter))
                found = (Header){(size_t)(line - head), number, *delimiter};
            if (named >= FEWEST_COLUMNS)
                return found;
        }
    return found;
}

Header header_find(const char *head, const Renaming *renaming) { return find_named(head, renaming, false); }

static bool is_blank(const char *line) { return strspn(line, " \t,;|") >= strcspn(line, "\r\n"); }

/* Every row has a reward, so a line without any number is a header. So is one with a state, an action, and a column
 * for each numbered next state. */
static Header guess_at(const char *line, const Renaming *renaming)
{
    const char *following = next_line(line);
    while (*following && is_blank(following))
        following = next_line(following);
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        Line first = survey(line, *delimiter, renaming), second = survey(following, *delimiter, renaming);
        bool is_data = first.numbers > 0 && first.counting < first.filled &&
                       !(first.named >= 2 && second.named == 0 && second.numbers > first.numbers);
        if (first.filled >= FEWEST_COLUMNS &&
            (*following ? second.cells == first.cells && second.numbers > 0 : is_data))
            return (Header){.delimiter = *delimiter, .is_data = is_data};
    }
    return (Header){0};
}

Header header_guess(const char *head, const Renaming *renaming)
{
    Header header = header_find(head, renaming);
    /* NumPy's savetxt puts a # before the header, where Cassandra's files have their comments. */
    header = header.delimiter ? header : find_named(head, renaming, true);
    bool has_title = false;
    size_t number = 1;
    for (const char *line = head; *line && !header.delimiter; line = next_line(line), number++) {
        if (is_blank(line) || line[0] == '#' || g_str_has_prefix(line, "sep="))
            continue;
        header = guess_at(line, renaming);
        /* Above bare rows, what looks like a title may be a row with a slip. */
        if (header.is_data && has_title)
            return (Header){0};
        header.offset = (size_t)(line - head);
        header.line = number;
        has_title = true;
    }
    return header;
}
