#include "formats/input.h"

#include <string.h>

#include "formats/frames.h"
#include "formats/npy.h"

static json_t *first_item(const json_t *list)
{
    size_t first = 0;
    while (json_is_null(json_array_get(list, first)))
        first++;
    return json_array_get(list, first);
}

static json_t *first_member(json_t *object) { return json_object_iter_value(json_object_iter(object)); }

static bool is_container(const json_t *value) { return json_is_array(value) || json_is_object(value); }

/* A list of [probability, next, reward], say, which may be empty. */
static bool holds_outcomes(const json_t *value)
{
    return json_is_array(value) && (!json_array_size(value) || is_container(first_item(value)));
}

/* What a state has in Gymnasium's P: outcomes by action. */
static bool holds_actions(json_t *value)
{
    if (json_is_object(value))
        return !json_object_size(value) || json_is_object(first_member(value)) ||
               holds_outcomes(first_member(value));
    return json_is_array(value) && (!json_array_size(value) || holds_outcomes(first_item(value)));
}

/* It looks only at the first entries. The readers check the rest. */
static Nesting nesting_of_json(json_t *value)
{
    if (json_is_object(value))
        return json_is_object(first_member(value)) || holds_actions(first_member(value)) ? NESTING_NESTED
                                                                                         : NESTING_SINGLE;
    if (!json_is_array(value))
        return NESTING_SINGLE;
    json_t *first = first_item(value);
    if (!is_container(first))
        return json_array_size(value) ? NESTING_COLUMN : NESTING_ROWS;
    for (size_t i = 0; i < json_array_size(first); i++)
        if (!json_is_array(json_array_get(first, i)) && !json_is_null(json_array_get(first, i)))
            return NESTING_ROWS;
    if (holds_actions(first))
        return NESTING_NESTED;
    return first_item(first) ? NESTING_CUBE : NESTING_ROWS;
}

/* An array that cannot be opened goes to a reader, which says why. */
static Nesting nesting_of_array(zip_t *zip, const char *name)
{
    static const Nesting by_rank[MAX_RANK + 1] = {NESTING_SINGLE, NESTING_COLUMN, NESTING_ROWS, NESTING_CUBE};
    g_autoptr(Npy) array = npy_open(zip, name, NULL);
    return array ? by_rank[npy_shape(array)->rank] : NESTING_CUBE;
}

static void list_members(Input *input)
{
    const Source *source = input->source;
    Names *members = &input->members;
    for (void *member = json_object_iter(source->json); member && members->count < MOST_NAMES;
         member = json_object_iter_next(source->json, member))
        members->at[members->count++] =
            (Name){json_object_iter_key(member), nesting_of_json(json_object_iter_value(member))};
    for (zip_int64_t i = 0; source->zip && i < MIN(zip_get_num_entries(source->zip, 0), MOST_NAMES); i++) {
        const char *file = zip_get_name(source->zip, (zip_uint64_t)i, 0);
        if (!file || !g_str_has_suffix(file, ".npy"))
            continue;
        const char *name = g_string_chunk_insert_len(input->texts, file, (gssize)(strlen(file) - strlen(".npy")));
        members->at[members->count++] = (Name){name, nesting_of_array(source->zip, name)};
    }
}

Input *input_open(FILE *file, const char *scratch_folder, const char *rename, json_t *refusal, GError **error)
{
    g_autoptr(Input) input = g_new0(Input, 1);
    input->renaming.refusal = refusal;
    input->texts = g_string_chunk_new(256);
    if (!renaming_read(&input->renaming, rename, error) ||
        !(input->source = source_open(file, scratch_folder, error)) || !frame_unwrap(&input->source->json, error))
        return NULL;
    list_members(input);
    return g_steal_pointer(&input);
}

void input_free(Input *input)
{
    g_clear_pointer(&input->source, source_free);
    renaming_clear(&input->renaming);
    g_string_chunk_free(input->texts);
    g_free(input);
}

const Name *input_find(const Input *input, NameRole role)
{
    const Name *best = NULL;
    uint32_t least = NO_SPELLING;
    for (const Name *member = input->members.at; member < input->members.at + input->members.count; member++) {
        PlainName name = renamed(&input->renaming, member->text);
        if (role_spelling(role, &name) < least) {
            best = member;
            least = role_spelling(role, &name);
        }
    }
    return best;
}

Nesting input_nesting(const Input *input, NameRole role)
{
    const Name *member = input_find(input, role);
    return member ? member->nesting : NESTING_SINGLE;
}

size_t input_count_nesting(const Input *input, Nesting nesting)
{
    size_t count = 0;
    for (size_t i = 0; i < input->members.count; i++)
        count +=
            input->members.at[i].nesting == nesting && renamed(&input->renaming, input->members.at[i].text).text[0];
    return count;
}

bool input_assign(Input *input, RoleSet required, RoleSet optional, GError **error)
{
    Vocabulary vocabulary = {input->source->zip ? "array" : "field", required, optional};
    if (json_object_size(input->source->json) > MOST_NAMES)
        return invalid(error, "the JSON has more than %d members", MOST_NAMES);
    return names_assign(&input->members, &vocabulary, &input->renaming, error);
}

const char *input_name(const Input *input, NameRole role)
{
    const Name *member = names_find(&input->members, role);
    return member && (input->source->zip || json_member(input->source->json, member->text)) ? member->text : NULL;
}

json_t *input_json(const Input *input, NameRole role)
{
    const char *name = input_name(input, role);
    return name ? json_member(input->source->json, name) : NULL;
}
