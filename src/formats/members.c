#include "formats/members.h"

#include <string.h>

#include "formats/array.h"
#include "formats/column.h"
#include "support/json_in.h"

/* R's jsonlite writes a single value as a list of one. */
static const json_t *unboxed(const json_t *value)
{
    return json_array_size(value) == 1 ? json_array_get(value, 0) : value;
}

static bool read_single_number(const Source *source, const char *name, double *number, GError **error)
{
    if (source->json) {
        const json_t *value = unboxed(json_member(source->json, name));
        g_autofree char *given = json_excerpt(value);
        *number = json_number_value(value);
        return json_is_number(value) || invalid_field(error, name, "must be a number, not %s", given);
    }
    g_autoptr(Npy) array = npy_open(source->zip, name, error);
    return array && (npy_shape(array)->size == 1 ? npy_numbers(array, number, 1, error)
                                                 : invalid(error, "%s: must be a single number", name));
}

static bool read_gamma(const Input *input, Draft *draft, GError **error)
{
    const Source *source = input->source;
    double earlier = NAN;
    for (const Name *member = input->members.at; member < input->members.at + input->members.count; member++) {
        if (member->role != ROLE_GAMMA || (source->json && !json_member(source->json, member->text)))
            continue;
        if (!read_single_number(source, member->text, &draft->gamma, error))
            return false;
        if (!isnan(earlier) && earlier != draft->gamma)
            return invalid(error, "%s: the file has two discounts, %g and %g", member->text, earlier, draft->gamma);
        earlier = draft->gamma;
    }
    return true;
}

static bool read_name(const Input *input, Draft *draft, GError **error)
{
    g_autoptr(Column) column = column_open(input, ROLE_NAME, error);
    if (!column)
        return false;
    const char *name = column->npy ? npy_text(column->npy, error) : json_string_value(unboxed(column->json));
    if (column->npy && !name)
        return false;
    if (!name || strlen(name) > MAX_NAME_BYTES || !g_utf8_validate(name, -1, NULL))
        return invalid_field(error, column->name, "must be a text of at most %d bytes of UTF-8", MAX_NAME_BYTES);
    draft->name = g_strdup(name);
    return true;
}

static bool read_initial_array(const Input *input, Draft *draft, GError **error)
{
    g_autoptr(Array) initial = array_open(input, ROLE_INITIAL, error);
    if (!initial)
        return false;
    if (initial->shape.rank == 0) {
        Label state;
        return npy_label(initial->npy, &state, error) &&
               ((draft->initial = label_to_json(state)) || invalid(error, "%s: is not UTF-8", initial->name));
    }
    if (!builder_expect(draft->builder, (double)initial->shape.size, error))
        return fail_at(error, "%s: ", initial->name);
    double *weights = draft_new_start(draft, initial->shape.size, error);
    return weights && array_read(initial, weights, initial->shape.size, error);
}

static bool read_copies_array(const Input *input, Draft *draft, GError **error)
{
    g_autoptr(Array) array = array_open(input, ROLE_COPIES, error);
    g_autofree double *copies = array ? array_read_all(array, draft->builder, error) : NULL;
    /* JSON is counted by itself once it exists, so the claim only makes sure of the room. */
    enum { JSON_NUMBER_BYTES = 48 };
    g_auto(Claim) room = {0};
    if (!copies || !claim_memory(&room, (double)array->shape.size * JSON_NUMBER_BYTES, error))
        return false;
    draft->copies = json_array();
    for (size_t s = 0; s < array->shape.size; s++)
        json_array_append_new(draft->copies, json_number_or_null(copies[s]));
    return true;
}

static bool note_time_limit(const Input *input, Draft *draft, GError **error)
{
    const char *name = input_name(input, ROLE_TIME_LIMIT);
    double steps;
    if (!read_single_number(input->source, name, &steps, error))
        return false;
    if (!(steps >= 1 && steps == floor(steps)))
        return invalid(error, "%s: must be a whole number from 1 on, or null", name);
    if (steps <= 0x1p53)
        draft_note(draft,
                   "The environment's time limit of %.0f steps is not part of the MDP. To keep it, give jobs that "
                   "horizon.",
                   steps);
    return true;
}

/* As a single number, mu or rho may as well be a queue's rate or load. */
static void note_doubtful_start(const Input *input, Draft *draft)
{
    const Name *start = names_find(&input->members, ROLE_INITIAL);
    if (!input_name(input, ROLE_INITIAL) || start->is_renamed || start->nesting != NESTING_SINGLE ||
        json_is_object(draft->initial))
        return;
    PlainName name = plain_name(start->text);
    if (g_str_has_prefix(name.text, "mu") || g_str_has_prefix(name.text, "rho"))
        draft_note(draft, "The file's %s was read as the state in which episodes start.", name.text);
}

bool members_read(Input *input, RoleSet required, RoleSet optional, Draft *draft, GError **error)
{
    if (!input_assign(input, required, optional, error))
        return false;
    bool is_zip = input->source->zip;
    draft->initial = json_incref(input_json(input, ROLE_INITIAL));
    note_doubtful_start(input, draft);
    draft->copies = json_incref(input_json(input, ROLE_COPIES));
    return (!input_name(input, ROLE_NAME) || read_name(input, draft, error)) && read_gamma(input, draft, error) &&
           (!is_zip || !input_name(input, ROLE_INITIAL) || read_initial_array(input, draft, error)) &&
           (!is_zip || !input_name(input, ROLE_COPIES) || read_copies_array(input, draft, error)) &&
           (!input_name(input, ROLE_TIME_LIMIT) || note_time_limit(input, draft, error)) &&
           observations_read(&draft->observations, input, error);
}

typedef bool LabelTaker(void *context, Label label, GError **error);

static bool take_labels(Column *list, LabelTaker *take, void *context, GError **error)
{
    for (size_t i = 0; i < list->shape.size; i++) {
        Label label;
        if (!cost_go_on_at(i, error) || !column_label(list, &label, error) || !take(context, label, error))
            return fail_at(error, "%s[%zu]: ", list->name, i);
    }
    return true;
}

static bool declare_state(void *builder, Label label, GError **error)
{
    return builder_declare_state(builder, label, error);
}

bool members_declare_states(const Input *input, Builder *builder, GError **error)
{
    if (!input_name(input, ROLE_STATES))
        return true;
    g_autoptr(Column) states = column_open(input, ROLE_STATES, error);
    if (!states)
        return false;
    double count;
    if (states->shape.rank == 0 && (states->npy || json_is_number(states->json)))
        return column_number(states, &count, error) &&
               (builder_count_states(builder, count, error) || fail_at(error, "%s: ", states->name));
    if (states->shape.rank != 1 || !states->shape.size)
        return invalid(error, "%s: must be a count, or a list of labels that is not empty", states->name);
    if (json_is_object(json_array_get(states->json, 0)))
        return invalid(error,
                       "%s: must be labels, not objects. If those hold no rewards, drop them with ?rename=%s:",
                       states->name, states->name);
    return take_labels(states, declare_state, builder, error);
}

static bool declare_terminal(void *builder, Label label, GError **error)
{
    uint32_t state;
    return builder_state(builder, label, &state, error) && builder_declare_terminal(builder, state, false, error);
}

static bool declare_masked(Column *mask, Builder *builder, GError **error)
{
    if (!builder_has_listed_states(builder) || mask->shape.size != builder_states(builder).count)
        return invalid(error, "%s: must be a list of states, or have true or false for each of the listed states",
                       mask->name);
    for (uint32_t s = 0; s < mask->shape.size; s++) {
        bool is_terminal;
        if (!column_flag(mask, &is_terminal, error) ||
            (is_terminal && !builder_declare_terminal(builder, s, false, error)))
            return false;
    }
    return true;
}

bool members_declare_terminal_states(const Input *input, Draft *draft, GError **error)
{
    if (!input_name(input, ROLE_TERMINAL_STATES))
        return true;
    draft->has_terminal_list = true;
    g_autoptr(Column) states = column_open(input, ROLE_TERMINAL_STATES, error);
    if (states && (states->npy ? npy_is_boolean(states->npy) : json_is_boolean(json_array_get(states->json, 0))))
        return declare_masked(states, draft->builder, error);
    return states && take_labels(states, declare_terminal, draft->builder, error);
}

static bool declare_action(void *builder, Label label, GError **error)
{
    uint32_t count = builder_actions(builder).count, action;
    return builder_action(builder, label, &action, error) &&
           (action == count || invalid(error, "the action %s is listed twice", label_name(label).text));
}

static bool check_extent(const Input *input, NameRole role, size_t listed, size_t extent, GError **error)
{
    return listed == extent ||
           invalid(error, "%s: there are %zu, and the arrays have %zu", input_name(input, role), listed, extent);
}

bool members_declare_axes(const Input *input, size_t states, size_t actions, Builder *builder, GError **error)
{
    if (!builder_expect(builder, (double)states * (double)actions, error) ||
        !(input_name(input, ROLE_STATES) ? members_declare_states(input, builder, error)
                                         : builder_count_states(builder, (double)states, error)) ||
        !check_extent(input, ROLE_STATES, builder_states(builder).count, states, error))
        return false;
    if (!input_name(input, ROLE_ACTIONS) || names_find(&input->members, ROLE_ACTIONS)->nesting == NESTING_SINGLE)
        return builder_count_actions(builder, (double)actions, error);
    g_autoptr(Column) labels = column_open(input, ROLE_ACTIONS, error);
    return labels && check_extent(input, ROLE_ACTIONS, labels->shape.size, actions, error) &&
           take_labels(labels, declare_action, builder, error);
}

static bool compare_count(const Input *input, NameRole role, uint32_t count, Draft *draft, GError **error)
{
    const char *name = input_name(input, role);
    double given = count;
    if (name && !read_single_number(input->source, name, &given, error))
        return false;
    if (given != count)
        draft_note(draft, "The file gives %s as %g, and its transitions have %u.", name, given, count);
    return true;
}

static bool add_to_set(void *set, Label label, GError **error)
{
    return label_set_intern(set, label, &(uint32_t){0}, error);
}

/* Transitions may also give an action by its place in the list. */
static bool compare_actions(const Input *input, Draft *draft, GError **error)
{
    Labels used = builder_actions(draft->builder);
    if (names_find(&input->members, ROLE_ACTIONS)->nesting == NESTING_SINGLE)
        return json_is_object(input_json(input, ROLE_ACTIONS)) ||
               compare_count(input, ROLE_ACTIONS, used.count, draft, error);
    g_autoptr(Column) list = column_open(input, ROLE_ACTIONS, error);
    g_autoptr(LabelSet) listed = label_set_new();
    if (!list || !take_labels(list, add_to_set, listed, error))
        return false;
    for (uint32_t a = 0; a < used.count; a++) {
        Label action = labels_at(&used, a);
        if (label_set_find(listed, action) == NO_LABEL &&
            (action.text || (uint64_t)action.number >= list->shape.size)) {
            draft_note(draft, "The action %s is not among the file's %s.", label_name(action).text, list->name);
            break;
        }
    }
    return true;
}

bool members_compare(const Input *input, Draft *draft, GError **error)
{
    return compare_count(input, ROLE_STATE_COUNT, builder_states(draft->builder).count, draft, error) &&
           compare_count(input, ROLE_ACTION_COUNT, builder_actions(draft->builder).count, draft, error) &&
           (!input_name(input, ROLE_ACTIONS) || compare_actions(input, draft, error));
}
