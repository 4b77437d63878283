/* The native JSON form: {gamma, states, terminal_states, initial, transitions}. */
#include <string.h>

#include "formats/format.h"
#include "formats/grid_facts.h"
#include "formats/members.h"
#include "formats/records.h"
#include "support/json_out.h"

/* Beside rewards in rows of their own, "transitions" holds the next states by state and action. */
static bool fits(const Input *input)
{
    return input_nesting(input, ROLE_TRANSITIONS) == NESTING_ROWS &&
           input_nesting(input, ROLE_REWARD) != NESTING_ROWS && input_nesting(input, ROLE_COST) != NESTING_ROWS;
}

static bool resembles(const Input *input)
{
    return input_count_nesting(input, NESTING_ROWS) > 0 || input_find(input, ROLE_TRANSITIONS);
}

static bool read_transitions(Input *input, const json_t *transitions, Draft *draft, GError **error)
{
    static const NameRole order[] = {ROLE_STATE,  ROLE_ACTION,     ROLE_NEXT,   ROLE_PROBABILITY,
                                     ROLE_REWARD, ROLE_REWARD_STD, ROLE_DROPPED};
    g_autofree RecordReader *reader = g_new0(RecordReader, 1);
    reader->vocabulary = rows_vocabulary(draft, "field");
    reader->vocabulary.required &= ~HAS(ROLE_REWARD);
    reader->vocabulary.optional |= HAS(ROLE_REWARD);
    reader->renaming = &input->renaming;
    /* People log their steps in any order. */
    reader->list_order = draft->is_log || renaming_has_positions(&input->renaming) ? NULL : order;
    RoleSet given = 0;
    for (size_t i = 0; i < json_array_size(transitions); i++) {
        Row row = {.probability = 1};
        RoleSet roles;
        builder_locate(draft->builder, (Place){"transitions[", i, "]"});
        if (!cost_go_on_at(i, error) || !record_read(reader, json_array_get(transitions, i), &row, &roles, error) ||
            !rows_add(draft, &row, roles, error))
            return fail_at(error, "transitions[%zu]: ", i);
        given |= roles;
    }
    if (!(given & (HAS(ROLE_REWARD) | HAS(ROLE_COST))))
        draft_note(draft,
                   "No transition has a reward, so all are 0. In a list, the reward follows the probability.");
    return true;
}

/* Other files have a grid of their own kind, which is no reason to refuse them. */
static bool read_grid(const Input *input, Draft *draft)
{
    const json_t *given = input_json(input, ROLE_GRID);
    uint32_t states = builder_has_listed_states(draft->builder) ? builder_states(draft->builder).count : 0;
    json_object_set_new(draft->facts, "grid", grid_facts_read(given, states));
    if (given && !json_member(draft->facts, "grid"))
        draft_note(draft,
                   "The file's grid was left out. It must be {rows, columns}, with a listed state for each cell.");
    return true;
}

static bool read_native(Input *input, Draft *draft, GError **error)
{
    if (!members_read(input, HAS(ROLE_TRANSITIONS),
                      COMMON_MEMBERS | LISTS_OF_LABELS | HAS(ROLE_TERMINAL_STATES) | HAS(ROLE_GRID), draft, error))
        return false;
    const json_t *transitions = input_json(input, ROLE_TRANSITIONS);
    if (!json_is_array(transitions))
        return invalid_field(error, "transitions", "must be a list");
    ModelCounts counts = {.states = (double)json_array_size(input_json(input, ROLE_STATES)),
                          .transitions = (double)json_array_size(transitions)};
    return rows_reserve(draft, counts, error) && members_declare_states(input, draft->builder, error) &&
           members_declare_terminal_states(input, draft, error) &&
           read_transitions(input, transitions, draft, error) && read_grid(input, draft);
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
    g_autofree char *grid = export->grid ? json_to_text(export->grid) : g_strdup("");
    return HEAD_BYTES + (double)strlen(grid) + rows_label_bytes(model, label_width, 1) + rows_number_bytes(model) +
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
    g_autoptr(json_t) head =
        json_pack("{ss? sf sO*}", "name", export->name, "gamma", export->gamma, "grid", export->grid);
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

const Format native_format = {"native",     IN_JSON | CAN_ESTIMATE, fits,  resembles, read_native, native_size,
                              write_native, "application/json",     "json"};
