/* The native JSON form: {gamma, states, terminal_states, initial, transitions}. */
#include <string.h>

#include "formats/format.h"
#include "formats/rows.h"
#include "support/json_in.h"
#include "support/json_out.h"
#include "support/number.h"

enum { STATE, ACTION, NEXT, PROBABILITY, REWARD, REWARD_STD, PARTS };
static const char *const part_names[] = {"state", "action", "next", "probability", "reward", "reward_std", NULL};

static bool read_states(const json_t *states, Builder *builder, GError **error)
{
    if (json_is_number(states))
        return builder_count_states(builder, json_number_value(states), error) || fail_at(error, "states: ");
    if (!json_array_size(states))
        return invalid(error, "states: must be a count, or a list of labels that is not empty");
    for (size_t i = 0; i < json_array_size(states); i++) {
        Label label;
        if (!label_from_json(json_array_get(states, i), &label, error) ||
            !builder_declare_state(builder, label, error))
            return fail_at(error, "states[%zu]: ", i);
    }
    return true;
}

static bool read_terminal_states(const json_t *list, Builder *builder, GError **error)
{
    if (list && !json_is_array(list))
        return invalid(error, "terminal_states: must be a list of labels");
    for (size_t i = 0; i < json_array_size(list); i++) {
        Label label;
        uint32_t state;
        if (!label_from_json(json_array_get(list, i), &label, error) ||
            !builder_state(builder, label, &state, error) ||
            !builder_declare_terminal(builder, state, false, error))
            return fail_at(error, "terminal_states[%zu]: ", i);
    }
    return true;
}

static bool split_transition(const json_t *row, const json_t **parts, GError **error)
{
    if (!json_check_members(row, part_names, error))
        return false;
    if (!json_is_object(row) && (json_array_size(row) <= NEXT || json_array_size(row) > PARTS))
        return invalid(error, "must be an object, or the array [state, action, next, probability, reward, "
                              "reward_std], of which the last three may be left out");
    for (size_t i = 0; i < PARTS; i++) {
        parts[i] = json_is_object(row) ? json_object_get(row, part_names[i]) : json_array_get(row, i);
        if (!parts[i] && i <= NEXT)
            return invalid(error, "%s is missing%s", part_names[i], i == NEXT ? "; null ends the episode" : "");
        /* A null is how other tools write NaN, so it does not stand for the default. */
        if (parts[i] && i > NEXT && !json_is_number(parts[i])) {
            g_autofree char *given = json_excerpt(parts[i]);
            return invalid(error, "%s must be a number, not %s", part_names[i], given);
        }
    }
    return true;
}

/* A null is the empty cell of a table. */
static bool read_label(const json_t *const *parts, size_t part, Label *label, GError **error)
{
    *label = (Label){.text = ""};
    return json_is_null(parts[part]) || label_from_json(parts[part], label, error) ||
           fail_at(error, "%s: ", part_names[part]);
}

static bool read_transition(const json_t *given, Builder *builder, GError **error)
{
    const json_t *parts[PARTS];
    if (!split_transition(given, parts, error))
        return false;
    Row row = {.probability = parts[PROBABILITY] ? json_number_value(parts[PROBABILITY]) : 1,
               .reward = json_number_value(parts[REWARD]),
               .reward_std = json_number_value(parts[REWARD_STD]),
               .is_terminated = json_is_null(parts[NEXT])};
    if (!read_label(parts, STATE, &row.state, error) || !read_label(parts, ACTION, &row.action, error) ||
        !read_label(parts, NEXT, &row.next, error))
        return false;
    if (json_is_string(parts[NEXT]) && !row.next.text[0])
        return invalid(error, "next is empty; null ends the episode");
    return rows_add(builder, &row, error);
}

static bool fits(const Source *source) { return json_object_get(source->json, "transitions"); }

static bool read_native(const Source *source, Draft *draft, GError **error)
{
    const json_t *document = source->json;
    static const char *const members[] = {"name",        "gamma",  "states",       "terminal_states",
                                          "initial",     "copies", "observations", "observation_names",
                                          "transitions", NULL};
    const json_t *states = json_object_get(document, "states"),
                 *transitions = json_object_get(document, "transitions");
    ModelCounts counts = {.states = (double)json_array_size(states),
                          .transitions = (double)json_array_size(transitions)};
    if (!json_check_members(document, members, error) || !draft_read_common(draft, document, error) ||
        !observations_read(&draft->observations, source, error) ||
        !builder_reserve(draft->builder, counts, error) || !read_states(states, draft->builder, error) ||
        !read_terminal_states(json_member(document, "terminal_states"), draft->builder, error))
        return false;
    if (!json_is_array(transitions))
        return invalid(error, "transitions: must be a list");
    for (size_t i = 0; i < json_array_size(transitions); i++) {
        builder_locate(draft->builder, (Place){"transitions[", i, "]"});
        if (!read_transition(json_array_get(transitions, i), draft->builder, error))
            return fail_at(error, "transitions[%zu]: ", i);
    }
    return true;
}

static size_t label_width(Label label) { return written_width(label, out_label); }

static double observations_bytes(const Model *model)
{
    const DynpgMdp *mdp = &model->mdp;
    g_autoptr(json_t) names = model_observation_names(model);
    g_autofree char *text = names ? json_to_text(names) : g_strdup("");
    double brackets = mdp->observations ? (double)strlen("[]") * mdp->state_count : 0;
    return numbers_bytes(mdp->observations, model_observed_numbers(model)) + brackets + (double)strlen(text);
}

static double native_size(const Export *export)
{
    enum { HEAD_BYTES = 250 + 6 * MAX_NAME_BYTES };
    const Model *model = export->model;
    const DynpgMdp *mdp = &model->mdp;
    return HEAD_BYTES + rows_label_bytes(model, label_width, 1) + rows_number_bytes(model) +
           (double)strlen("[]") * mdp->transition_count + numbers_bytes(mdp->initial, mdp->state_count) +
           numbers_bytes(mdp->copies, mdp->state_count) + observations_bytes(model);
}

static bool write_states(const Model *model, bool only_terminal, GString *out, FILE *file, GError **error)
{
    out_key(out, only_terminal ? "terminal_states" : "states");
    out_open(out, '[');
    for (uint32_t s = 0; s < model->states.count; s++) {
        if (!only_terminal || !model->mdp.action_count[s])
            out_label(out, labels_at(&model->states, s));
        if (!out_spill(out, file, error))
            return false;
    }
    out_close(out, ']');
    return true;
}

static bool write_numbers(const char *name, const double *numbers, uint32_t count, GString *out, FILE *file,
                          GError **error)
{
    out_key(out, name);
    out_open(out, '[');
    for (uint32_t i = 0; i < count; i++) {
        out_number(out, numbers[i]);
        if (!out_spill(out, file, error))
            return false;
    }
    out_close(out, ']');
    return true;
}

static bool write_observations(const Model *model, GString *out, FILE *file, GError **error)
{
    const DynpgMdp *mdp = &model->mdp;
    g_autoptr(json_t) names = json_pack("{so*}", "observation_names", model_observation_names(model));
    out_members(out, names);
    out_key(out, "observations");
    out_open(out, '[');
    for (size_t s = 0; s < mdp->state_count; s++) {
        out_numbers(out, mdp->observations + s * mdp->observation_size, mdp->observation_size);
        if (!out_spill(out, file, error))
            return false;
    }
    out_close(out, ']');
    return true;
}

static void write_row(GString *out, Row row, bool has_noise)
{
    out_open(out, '[');
    out_label(out, row.state);
    out_label(out, row.action);
    if (row.is_terminated)
        out_null(out);
    else
        out_label(out, row.next);
    out_number(out, row.probability);
    out_number(out, row.reward);
    if (has_noise)
        out_number(out, row.reward_std);
    out_close(out, ']');
}

static bool write_native(const Export *export, FILE *file, GError **error)
{
    const Model *model = export->model;
    const DynpgMdp *mdp = &model->mdp;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(json_t) head = json_pack("{ss? sf}", "name", export->name, "gamma", export->gamma);
    out_open(out, '{');
    out_members(out, head);
    if (!write_states(model, false, out, file, error) ||
        (mdp->terminal_count && !write_states(model, true, out, file, error)) ||
        !write_numbers("initial", mdp->initial, mdp->state_count, out, file, error) ||
        (mdp->copies && !write_numbers("copies", mdp->copies, mdp->state_count, out, file, error)) ||
        (mdp->observations && !write_observations(model, out, file, error)))
        return false;
    out_key(out, "transitions");
    out_open(out, '[');
    for (RowCursor cursor = {model}; cursor.transition < mdp->transition_count;) {
        write_row(out, rows_next(&cursor), mdp->reward_std);
        if (!out_spill(out, file, error))
            return false;
    }
    return out_finish(g_string_append(out, "]}\n"), file, error);
}

const Format native_format = {"native", fits, read_native, native_size, write_native, "application/json", "json"};
