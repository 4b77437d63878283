/* Gymnasium's env.unwrapped.P: {state: {action: [[probability, next, reward, terminated], …]}}, alone or under "P".
 */
#include "formats/format.h"
#include "support/json_in.h"
#include "support/sort.h"

static json_t *first_member(json_t *object) { return json_object_iter_value(json_object_iter(object)); }

static bool is_wrapped(const Source *source)
{
    return json_is_object(first_member(json_object_get(source->json, "P")));
}

static bool fits(const Source *source)
{
    if (source_has(source, "P"))
        return is_wrapped(source) && !source_has(source, "R");
    const char *state;
    json_t *actions;
    json_object_foreach (source->json, state, actions)
        if (!json_is_object(actions))
            return false;
    return json_object_size(source->json) > 0;
}

static int compare_keys(const void *a, const void *b, void *unused G_GNUC_UNUSED) { return compare_integers(a, b); }

static bool reserve(json_t *table, Builder *builder, GError **error)
{
    ModelCounts counts = {.states = (double)json_object_size(table)};
    const char *state, *action;
    json_t *actions, *outcomes;
    json_object_foreach (table, state, actions)
        json_object_foreach (actions, action, outcomes)
            counts.transitions += (double)json_array_size(outcomes);
    return builder_reserve(builder, counts, error);
}

/* In numeric order if all are integers, since json.dump may have sorted them as text. */
static bool declare_states(json_t *table, Builder *builder, GError **error)
{
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)(json_object_size(table) * sizeof(int64_t)), error))
        return false;
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    const char *key;
    json_t *actions;
    json_object_foreach (table, key, actions) {
        Label label = label_from_text(key);
        if (!label.text)
            g_array_append_val(numbers, label.number);
    }
    if (!sort_long(numbers->data, numbers->len, sizeof(int64_t), compare_keys, NULL, error))
        return false;
    guint i = 0;
    json_object_foreach (table, key, actions) {
        Label label = numbers->len == json_object_size(table)
                          ? (Label){.number = g_array_index(numbers, int64_t, i++)}
                          : label_from_text(key);
        if (!builder_declare_state(builder, label, error))
            return false;
    }
    return true;
}

static bool read_outcome(const json_t *outcome, Transition transition, Builder *builder, GError **error)
{
    const json_t *probability = json_array_get(outcome, 0), *reward = json_array_get(outcome, 2),
                 *terminated = json_array_get(outcome, 3);
    bool ends = json_is_true(terminated) || json_number_value(terminated) == 1;
    bool goes_on = json_is_false(terminated) || (json_is_number(terminated) && json_number_value(terminated) == 0);
    if (json_array_size(outcome) != 4 || !json_is_number(probability) || !json_is_number(reward) ||
        (!ends && !goes_on)) {
        g_autofree char *given = json_excerpt(outcome);
        return invalid(error, "must be [probability, next, reward, terminated], not %s", given);
    }
    /* The flag belongs to the transition: Taxi enters the same state both with and without it. */
    Label next;
    if (goes_on && (!label_from_json(json_array_get(outcome, 1), &next, error) ||
                    !builder_state(builder, next, &transition.next, error)))
        return false;
    transition.probability = json_number_value(probability);
    transition.reward = json_number_value(reward);
    return builder_add(builder, transition, error);
}

static bool read_state(const char *state, json_t *actions, Builder *builder, GError **error)
{
    Transition transition = {.next = BUILDER_END};
    if (!json_is_object(actions))
        return invalid(error, "P[%.80s]: must be an object by action", state);
    if (!builder_state(builder, label_from_text(state), &transition.state, error))
        return false;
    if (!json_object_size(actions))
        return builder_declare_terminal(builder, transition.state, true, error);
    const char *action;
    json_t *outcomes;
    json_object_foreach (actions, action, outcomes) {
        if (!json_array_size(outcomes))
            return invalid(error, "P[%.80s][%.80s]: must be a list of outcomes that is not empty", state, action);
        for (size_t i = 0; i < json_array_size(outcomes); i++)
            if (!builder_action(builder, label_from_text(action), &transition.action, error) ||
                !read_outcome(json_array_get(outcomes, i), transition, builder, error))
                return fail_at(error, "P[%.80s][%.80s][%zu]: ", state, action, i);
    }
    return true;
}

static bool note_time_limit(const json_t *limit, Draft *draft, GError **error)
{
    json_int_t steps = json_integer_value(limit);
    if (steps > 0)
        draft_note(draft,
                   "The environment's time limit of %" JSON_INTEGER_FORMAT " steps is not part of the MDP. To keep "
                   "it, give jobs that horizon.",
                   steps);
    return !limit || steps > 0 || invalid(error, "max_episode_steps: must be a whole number from 1 on, or null");
}

static bool read_gymnasium(const Source *source, Draft *draft, GError **error)
{
    static const char *const members[] = {
        "P", "initial", "gamma", "name", "max_episode_steps", "observations", "observation_names", NULL};
    json_t *table = is_wrapped(source) ? json_object_get(source->json, "P") : source->json, *actions;
    if (is_wrapped(source) &&
        (!source_check_members(source, members, error) || !draft_read_common(draft, source->json, error) ||
         !observations_read(&draft->observations, source, error) ||
         !note_time_limit(json_member(source->json, "max_episode_steps"), draft, error)))
        return false;
    if (!reserve(table, draft->builder, error) || !declare_states(table, draft->builder, error))
        return false;
    const char *state;
    json_object_foreach (table, state, actions)
        if (!read_state(state, actions, draft->builder, error))
            return false;
    return true;
}

const Format gymnasium_format = {"gymnasium", fits, read_gymnasium};
