#include "formats/draft.h"

void draft_clear(Draft *draft)
{
    builder_free(draft->builder);
    g_free(draft->name);
    json_decref(draft->initial);
    json_decref(draft->copies);
    json_decref(draft->facts);
    g_clear_pointer(&draft->initial_by_position, g_array_unref);
    g_clear_pointer(&draft->tally, tally_free);
    availability_clear(&draft->availability);
    observations_clear(&draft->observations);
    claim_clear(&draft->start_claim);
}

static bool is_listed_terminal(const Draft *draft, uint32_t state)
{
    return draft->has_terminal_list && builder_role(draft->builder, state) == STATE_DECLARED_TERMINAL;
}

/* Tables that have a row for every state let the terminal ones stay put, for nothing. */
static bool does_nothing(Transition t)
{
    if (t.reward == -INFINITY || (t.probability == 0 && t.next != BUILDER_END))
        return true;
    return (t.next == t.state || t.next == BUILDER_END) && t.reward == 0 && t.reward_std == 0;
}

bool draft_add(Draft *draft, Transition transition, GError **error)
{
    if (is_listed_terminal(draft, transition.state)) {
        Labels states = builder_states(draft->builder);
        return does_nothing(transition) ||
               invalid(
                   error,
                   "the state %s is declared terminal, and also has an action that pays or leads on. A terminal "
                   "state is worth 0; pay its reward on the way in",
                   label_name(labels_at(&states, transition.state)).text);
    }
    if (!availability_note(&draft->availability, &transition, error))
        return false;
    return draft->tally ? tally_add(draft->tally, draft->builder, transition, error)
                        : builder_add(draft->builder, transition, error);
}

bool draft_add_zero_row(Draft *draft, uint32_t state, uint32_t action, double reward, GError **error)
{
    if (reward != -INFINITY && draft->availability.zero_rows == ZERO_ROWS_REFUSED &&
        !is_listed_terminal(draft, state))
        return builder_refuse_sum(draft->builder, state, action, 0, error);
    /* The mean of no rewards is NaN. */
    return draft_add(draft, (Transition){state, action, BUILDER_END, 0, isnan(reward) ? 0 : reward}, error);
}

static void note_draws(Draft *draft, const Draws *draws)
{
    const Builder *builder = draft->builder;
    Labels states = builder_states(builder), actions = builder_actions(builder);
    double fewest = round(draws->fewest), possible = 0;
    json_object_set_new(draft->facts, "fewest_draws", json_integer((json_int_t)MIN(fewest, 0x1p53)));
    draft_note(draft,
               "The probabilities are frequencies among %.0f draws. The rarest pair had %.0f: state %s, action %s. "
               "A step counts as terminated (done) only if nothing can follow it, so that flag must not include "
               "time limits.",
               draws->draws, fewest, label_name(labels_at(&states, draws->rarest_state)).text,
               label_name(labels_at(&actions, draws->rarest_action)).text);
    for (uint32_t s = 0; s < states.count; s++)
        possible += builder_role(builder, s) == STATE_LEFT ? actions.count : 0;
    if (possible > draws->pairs)
        draft_note(draft, "Of the %.0f pairs of a state that is left and an action, only %u were drawn.", possible,
                   draws->pairs);
}

bool draft_finish_transitions(Draft *draft, GError **error)
{
    Availability *availability = &draft->availability;
    Draws draws = {0};
    if (draft->truncated_count && draft->truncated_ends == draft->truncated_count)
        return invalid(error,
                       "every truncated step is also terminated (done), so that flag seems to include time limits, "
                       "and the model would end where the environment does not. Set it to done and not truncated; "
                       "if it is right as it is, drop the column of truncations with ?rename=");
    if ((draft->tally && !tally_finish(draft->tally, draft->builder, &draws, error)) ||
        !availability_finish(availability, draft->builder, error))
        return false;
    g_clear_pointer(&draft->tally, tally_free);
    availability_clear(availability);
    if (draws.pairs)
        note_draws(draft, &draws);
    if (draft->has_costs)
        draft_note(draft, "The file gives costs. They were read as negative rewards.");
    if (availability->forbidden_count)
        draft_note(draft, "Actions with a reward of -inf are not available; the file has %u.",
                   availability->forbidden_count);
    if (availability->zero_count)
        draft_note(draft, "Actions whose probabilities are all 0 %s; the file has %u.",
                   availability->zero_rows == ZERO_ROWS_END ? "end the episode" : "are not available",
                   availability->zero_count);
    return true;
}

double *draft_new_start(Draft *draft, size_t count, GError **error)
{
    if (!claim_memory(&draft->start_claim, (double)(count * sizeof(double)), error))
        return NULL;
    draft->initial_by_position = g_array_set_size(g_array_new(false, true, sizeof(double)), (guint)count);
    return &g_array_index(draft->initial_by_position, double, 0);
}

void draft_note(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(draft->facts, "remarks"), json_string(note));
}
