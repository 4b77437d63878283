#include "support/json_in.h"

#include <string.h>

#include "support/cost.h"
#include "support/json_out.h"

/* What Jansson takes for each, with the allocator's headers. An entry includes its number. */
enum { OBJECT_BYTES = 240, ARRAY_BYTES = 140, STRING_BYTES = 64, ENTRY_BYTES = 44 };

#define MAX_TREE_BYTES ((size_t)2 << 30)
enum { MAX_DEPTH = 32, EXCERPT_LENGTH = 60 };

/* Jansson's tree can be eighty times the text, so its size is estimated before it is built. */
static bool check_size(const char *text, size_t size, GError **error)
{
    size_t tree = 0, longest_text = 0;
    int depth = 0;
    /* Looking at a mapped file brings it into memory. */
    g_auto(Claim) room = {0};
    if (size <= MAX_JSON_BYTES && !claim_memory(&room, (double)size, error))
        return false;
    for (size_t i = 0; i < size && size <= MAX_JSON_BYTES && depth <= MAX_DEPTH && tree <= MAX_TREE_BYTES; i++) {
        size_t start = i;
        switch (text[i]) {
        case '"':
            for (i++; i < size && text[i] != '"'; i++)
                i += text[i] == '\\';
            tree += STRING_BYTES;
            longest_text = MAX(longest_text, i - start);
            break;
        case '{':
        case '[':
            tree += text[i] == '{' ? OBJECT_BYTES : ARRAY_BYTES;
            depth++;
            break;
        case '}':
        case ']':
            depth--;
            break;
        case ',':
        case ':':
            tree += ENTRY_BYTES;
            break;
        default:
            break;
        }
    }
    if (depth > MAX_DEPTH)
        return malformed(error, "the JSON is nested more than %d levels deep", MAX_DEPTH);
    if (size > MAX_JSON_BYTES || tree > MAX_TREE_BYTES)
        return fail(error, PROBLEM_TOO_LARGE,
                    "the JSON is too large: the limits are %zu MiB of text and %zu GiB once parsed",
                    MAX_JSON_BYTES >> 20, MAX_TREE_BYTES >> 30);
    /* The tree is counted by itself once it exists, so the claim only makes sure of the room. The parser
     * has two more copies of the text that it is at. */
    return claim_memory(&room, (double)(tree + size + 2 * longest_text), error);
}

static void explain(const char *text, size_t size, const json_error_t *failure, GError **error)
{
    size_t end = MIN((size_t)failure->position + strlen("Infinity"), size),
           start = end - MIN(end, 2 * strlen("-Infinity"));
    if (size && (memmem(text + start, end - start, "Infinity", 8) || memmem(text + start, end - start, "NaN", 3)))
        (void)malformed(
            error,
            "line %d, column %d: Python writes -Infinity and NaN, which are not JSON. For an action that is "
            "not available write null, as np.where(np.isfinite(R), R, None).tolist() does, or send an .npz file",
            failure->line, failure->column);
    else
        (void)malformed(error, "the body is not JSON: %s, at line %d, column %d", failure->text, failure->line,
                        failure->column);
}

typedef struct {
    const char *text;
    size_t size;
} Unread;

static size_t feed_parser(void *buffer, size_t room, void *argument)
{
    Unread *unread = argument;
    size_t size = MIN(room, unread->size);
    if (!size || !cost_go_on(NULL))
        return 0;
    memcpy(buffer, unread->text, size);
    *unread = (Unread){unread->text + size, unread->size - size};
    return size;
}

json_t *json_parse_object(const char *text, size_t size, GError **error)
{
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        text += 3;
        size -= 3;
    }
    if (!check_size(text, size, error))
        return NULL;
    json_error_t failure;
    g_autoptr(json_t) value =
        json_load_callback(feed_parser, &(Unread){text, size}, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &failure);
    if (!cost_go_on(error))
        return NULL;
    if (!value)
        explain(text, size, &failure, error);
    else if (!json_is_object(value))
        (void)invalid(error, "the body must be a JSON object");
    return json_is_object(value) ? g_steal_pointer(&value) : NULL;
}

/* A copy that is written alike for more than an excerpt's length, and leaves out the rest. Each value and each
 * character uses up one of those that are left. */
static json_t *start_of(const json_t *value, glong *left)
{
    --*left;
    if (json_is_string(value)) {
        const char *text = json_string_value(value), *end = text;
        for (; *end && *left > 0; --*left)
            end = g_utf8_next_char(end);
        return json_stringn_nocheck(text, (size_t)(end - text));
    }
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref((json_t *)value);
    json_t *start = json_is_array(value) ? json_array() : json_object();
    for (size_t i = 0; i < json_array_size(value) && *left > 0; i++)
        json_array_append_new(start, start_of(json_array_get(value, i), left));
    for (void *member = json_object_iter((json_t *)value); member && *left > 0;
         member = json_object_iter_next((json_t *)value, member)) {
        const char *name = json_object_iter_key(member);
        g_autofree char *name_start = g_utf8_make_valid(name, (gssize)strnlen(name, (size_t)4 * EXCERPT_LENGTH));
        json_object_set_new(start, name_start, start_of(json_object_iter_value(member), left));
    }
    return start;
}

char *json_excerpt(const json_t *value)
{
    g_autoptr(json_t) start = start_of(value, &(glong){EXCERPT_LENGTH + 1});
    g_autofree char *text = json_to_text(start);
    if (g_utf8_strlen(text, -1) <= EXCERPT_LENGTH)
        return g_steal_pointer(&text);
    *g_utf8_offset_to_pointer(text, EXCERPT_LENGTH) = '\0';
    return g_strconcat(text, "…", NULL);
}

bool json_check_members(const json_t *object, const char *const *known, GError **error)
{
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)object, name, member)
        if (!g_strv_contains(known, name))
            return refuse_unknown("field", name, known, error);
    return true;
}

double json_tree_bytes(const json_t *value)
{
    double bytes = json_is_object(value)   ? OBJECT_BYTES
                   : json_is_array(value)  ? ARRAY_BYTES
                   : json_is_string(value) ? STRING_BYTES + (double)json_string_length(value)
                                           : 0;
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)value, name, member)
        bytes += 2 * ENTRY_BYTES + STRING_BYTES + json_tree_bytes(member);
    for (size_t i = 0; i < json_array_size(value); i++)
        bytes += ENTRY_BYTES + json_tree_bytes(json_array_get(value, i));
    return bytes;
}
