/* Gymnasium's env.unwrapped.P: {state: {action: [[probability, next, reward, terminated], …]}}, alone or under "P".
 * Lists may stand for the objects, and then states and actions count from 0. */
#include "formats/format.h"
#include "formats/members.h"
#include "formats/records.h"
#include "support/sort.h"

static bool is_wrapped(const Input *input) { return input_nesting(input, ROLE_P) == NESTING_NESTED; }

static bool is_bare(const Input *input)
{
    const char *state;
    json_t *actions;
    json_object_foreach (input->source->json, state, actions)
        if (!json_is_object(actions))
            return false;
    return json_object_size(input->source->json) > 0 && !is_wrapped(input);
}

static bool fits(const Input *input) { return is_wrapped(input) || is_bare(input); }

static bool resembles(const Input *input) { return input_count_nesting(input, NESTING_NESTED) > 0; }

/* Walks an object's members or a list's items. Starts zeroed but for the container. */
typedef struct {
    json_t *container;
    void *member;
    size_t count; /* so far */
    Label label;
    json_t *value;
} Entry;

static size_t entry_count(const json_t *container)
{
    return json_object_size(container) + json_array_size(container);
}

static bool entry_next(Entry *entry)
{
    if (entry->count == entry_count(entry->container))
        return false;
    entry->member =
        entry->count ? json_object_iter_next(entry->container, entry->member) : json_object_iter(entry->container);
    entry->label = entry->member ? label_from_text(json_object_iter_key(entry->member))
                                 : (Label){.number = (int64_t)entry->count};
    entry->value =
        entry->member ? json_object_iter_value(entry->member) : json_array_get(entry->container, entry->count);
    entry->count++;
    return true;
}

static int compare_keys(const void *a, const void *b, void *unused G_GNUC_UNUSED) { return compare_integers(a, b); }

static bool reserve(json_t *table, Builder *builder, GError **error)
{
    ModelCounts counts = {.states = (double)entry_count(table)};
    for (Entry state = {table}; entry_next(&state);)
        for (Entry action = {state.value}; entry_next(&action);)
            counts.transitions += (double)json_array_size(action.value);
    return builder_reserve(builder, counts, error);
}

/* In numeric order if all are integers, since json.dump may have sorted them as text. */
static bool declare_states(json_t *table, Builder *builder, GError **error)
{
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)(entry_count(table) * sizeof(int64_t)), error))
        return false;
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    for (Entry state = {table}; entry_next(&state);)
        if (!state.label.text)
            g_array_append_val(numbers, state.label.number);
    if (!sort_long(numbers->data, numbers->len, sizeof(int64_t), compare_keys, NULL, error))
        return false;
    for (Entry state = {table}; entry_next(&state);) {
        if (numbers->len == entry_count(table))
            state.label.number = g_array_index(numbers, int64_t, state.count - 1);
        if (!builder_declare_state(builder, state.label, error))
            return false;
    }
    return true;
}

static bool read_outcome(RecordReader *reader, json_t *outcome, Label state, Label action, Draft *draft,
                         GError **error)
{
    Row row = {state, action, .probability = 1};
    RoleSet roles;
    if (!record_read(reader, outcome, &row, &roles, error))
        return false;
    /* The flag belongs to the transition: Taxi enters the same state both with and without it. */
    if (row.is_terminated)
        row.next.text = "";
    return rows_add(draft, &row, roles, error);
}

static bool read_action(RecordReader *reader, Label state, const Entry *action, Draft *draft, GError **error)
{
    Transition pair = {0};
    if (!json_is_array(action->value))
        return invalid(error, ": must be a list of outcomes such as [probability, next, reward, terminated]");
    if (!builder_state(draft->builder, state, &pair.state, error) ||
        !builder_action(draft->builder, action->label, &pair.action, error) ||
        (!json_array_size(action->value) && !draft_add_zero_row(draft, pair.state, pair.action, 0, error)))
        return fail_at(error, ": ");
    for (size_t i = 0; i < json_array_size(action->value); i++)
        if (!read_outcome(reader, json_array_get(action->value, i), state, action->label, draft, error))
            return fail_at(error, "[%zu]: ", i);
    return true;
}

static bool read_state(RecordReader *reader, const Entry *state, Draft *draft, GError **error)
{
    uint32_t index;
    if (!json_is_object(state->value) && !json_is_array(state->value))
        return invalid(error, ": must be an object or a list by action");
    if (!entry_count(state->value))
        return builder_state(draft->builder, state->label, &index, error) &&
               builder_declare_terminal(draft->builder, index, true, error);
    for (Entry action = {state->value}; entry_next(&action);)
        if (!read_action(reader, state->label, &action, draft, error))
            return fail_at(error, "[%s]", label_name(action.label).text);
    return true;
}

static bool read_gymnasium(Input *input, Draft *draft, GError **error)
{
    static const NameRole order[] = {ROLE_PROBABILITY, ROLE_NEXT, ROLE_REWARD, ROLE_TERMINATED, ROLE_DROPPED};
    bool is_alone = is_bare(input);
    if (!is_alone && !members_read(input, HAS(ROLE_P), COMMON_MEMBERS | LISTS_OF_LABELS | HAS(ROLE_TERMINAL_STATES),
                                   draft, error))
        return false;
    json_t *table = is_alone ? input->source->json : input_json(input, ROLE_P);
    /* A list of states gives their order, and may have terminal ones that the table leaves out. */
    bool has_list = json_is_object(table) && json_is_array(input_json(input, ROLE_STATES));
    if (!reserve(table, draft->builder, error) ||
        !(has_list ? members_declare_states(input, draft->builder, error)
                   : declare_states(table, draft->builder, error)) ||
        !members_declare_terminal_states(input, draft, error))
        return false;
    g_autofree RecordReader *reader = g_new0(RecordReader, 1);
    reader->vocabulary = (Vocabulary){"field", HAS(ROLE_NEXT), ROW_PARTS & ~(HAS(ROLE_STATE) | HAS(ROLE_ACTION))};
    reader->renaming = &input->renaming;
    reader->list_order = renaming_has_positions(&input->renaming) ? NULL : order;
    for (Entry state = {table}; entry_next(&state);)
        if (!read_state(reader, &state, draft, error))
            return fail_at(error, "%s[%s]", is_alone ? "P" : input_name(input, ROLE_P),
                           label_name(state.label).text);
    return true;
}

const Format gymnasium_format = {"gymnasium", IN_JSON, fits, resembles, read_gymnasium};
