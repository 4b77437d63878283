#include "support/names.h"

#include <string.h>

enum { LONGEST_COMPARED = 64, MOST_SLIPS = 2, LETTERS_PER_SLIP = 3, SHORTEST_ABBREVIATION = 4, MOST_LISTED = 20 };

/* How far a name is from a known one: two for each slip of the finger, and these. */
enum { WRONG_LEVEL = 1, ABBREVIATED = 2 * MOST_SLIPS + 2, FAR = 100 };

char *join_choices(const char *const *names)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; names[i]; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    return g_string_free(text, false);
}

static bool are_alike(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b) || (strchr("-_ ", a) && strchr("-_ ", b));
}

/* The fewest letters to add, drop, replace or swap with a neighbour. */
static size_t edit_distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t d[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            d[i][j] = MIN(d[i - 1][j - 1] + !are_alike(a[i - 1], b[j - 1]), 1 + MIN(d[i - 1][j], d[i][j - 1]));
            if (i > 1 && j > 1 && are_alike(a[i - 1], b[j - 2]) && are_alike(a[i - 2], b[j - 1]))
                d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d[rows][columns];
}

/* Without the object that it is a member of, or the dashes of an option. */
static const char *own_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name + strspn(name, "-");
}

static size_t spelling_distance(const char *name, const char *known)
{
    size_t length = strlen(name), known_length = strlen(known);
    if (MAX(length, known_length) > LONGEST_COMPARED)
        return FAR;
    size_t slips = edit_distance(name, length, known, known_length);
    size_t letters = MIN(strlen(own_part(name)), strlen(own_part(known)));
    if (slips <= MOST_SLIPS && slips * LETTERS_PER_SLIP <= letters)
        return 2 * slips;
    bool is_abbreviation =
        strlen(own_part(name)) >= SHORTEST_ABBREVIATION && g_ascii_strncasecmp(name, known, length) == 0;
    return is_abbreviation ? ABBREVIATED : FAR;
}

/* A name may also lack the first words of the known one, as step_size does of schedule.step_size, or be in an
 * object that it does not belong to. */
static size_t distance_to(const char *name, const char *known)
{
    size_t least = spelling_distance(name, known);
    for (const char *tail = known; *tail; tail++)
        if (tail == known || tail[-1] == '.' || tail[-1] == '-') {
            size_t distance = WRONG_LEVEL + spelling_distance(own_part(name), tail);
            least = MIN(least, distance);
        }
    return least;
}

char *close_names(const char *name, const char *const *known)
{
    g_autoptr(GPtrArray) closest = g_ptr_array_new();
    size_t least = FAR - 1;
    for (size_t i = 0; known[i]; i++) {
        size_t distance = distance_to(name, known[i]);
        if (distance < least)
            g_ptr_array_set_size(closest, 0);
        if (distance <= least)
            g_ptr_array_add(closest, (char *)known[i]);
        least = MIN(least, distance);
    }
    g_ptr_array_add(closest, NULL);
    return closest->pdata[0] ? join_choices((const char *const *)closest->pdata) : NULL;
}

bool refuse_unknown_with(const char *kind, const char *name, const char *advice, GError **error)
{
    g_autofree char *start = g_utf8_make_valid(name, (gssize)strnlen(name, 100));
    return invalid_field(error, start, "unknown %s; %s", kind, advice);
}

static char *advice_on(const char *name, const char *const *known)
{
    guint count = g_strv_length((char **)known);
    g_autofree char *close = close_names(name, known), *all = join_choices(known);
    if (close)
        return g_strdup_printf("did you mean %s?", close);
    if (count > MOST_LISTED)
        return g_strdup("none of the known ones is like it");
    return count ? g_strdup_printf("it must be %s", all) : g_strdup("none is taken here");
}

bool refuse_unknown(const char *kind, const char *name, const char *const *known, GError **error)
{
    g_autofree char *advice = advice_on(name, known);
    return refuse_unknown_with(kind, name, advice, error);
}
