#include "formats/pair_table.h"

#include "formats/distribution.h"
#include "support/cost.h"
#include "support/json_in.h"

/* Makes sure of the room for so many tables by pair, and one by state. Whoever keeps a table accounts for it. */
static bool has_room(const Model *model, double tables, GError **error)
{
    g_auto(Claim) room = {0};
    return claim_memory(&room, (tables * model->mdp.pair_count + model->states.count) * sizeof(double), error);
}

static bool fail_at_state(const Model *model, uint32_t state, GError **error)
{
    return fail_at(error, "state %s: ", label_name(labels_at(&model->states, state)).text);
}

static bool spread_states(const json_t *table, const Model *model, const json_t **values, GError **error)
{
    if (!json_is_object(table) && json_array_size(table) != model->states.count)
        return invalid(error, "must be an object by state, or a list with an entry for each of the %u states",
                       model->states.count);
    for (size_t s = 0; s < json_array_size(table); s++)
        values[s] = json_array_get(table, s);
    g_autoptr(LabelSet) index = json_is_object(table) ? label_set_of(&model->states, error) : NULL;
    if (json_is_object(table) && !index)
        return false;
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)table, name, value) {
        uint32_t state = label_set_find(index, (Label){.text = name});
        if (state == NO_LABEL)
            return invalid(error, "there is no state %s", label_name((Label){.text = name}).text);
        values[state] = value;
    }
    return true;
}

const json_t **state_table_read(const json_t *table, const Model *model, GError **error)
{
    if (!has_room(model, 0, error))
        return NULL;
    g_autofree const json_t **values = g_new0(const json_t *, model->states.count);
    return spread_states(table, model, values, error) ? g_steal_pointer(&values) : NULL;
}

bool pair_find(const Model *model, uint32_t state, Label action, uint32_t *pair, GError **error)
{
    for (*pair = model->mdp.first_pair[state]; *pair < model->mdp.first_pair[state + 1]; ++*pair)
        if (labels_equal(model_action(model, *pair), action))
            return true;
    return invalid(error, "state %s has no action %s", label_name(labels_at(&model->states, state)).text,
                   label_name(action).text);
}

static bool spread_actions(const json_t *row, const Model *model, uint32_t state, const json_t **values,
                           GError **error)
{
    uint32_t actions = model->mdp.action_count[state], pair;
    /* Users' arrays are rectangular, so they have rows for terminal states too. */
    if (!actions)
        return true;
    if (row && !json_is_object(row) && json_array_size(row) != actions) {
        (void)invalid(error, "must be an object by action, or a list with an entry for each of its %u actions",
                      actions);
        return fail_at_state(model, state, error);
    }
    for (size_t a = 0; a < json_array_size(row); a++)
        values[model->mdp.first_pair[state] + a] = json_array_get(row, a);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)row, name, value) {
        if (!cost_go_on(error) || !pair_find(model, state, (Label){.text = name}, &pair, error))
            return false;
        values[pair] = value;
    }
    return true;
}

const json_t **pair_table_read(const json_t *table, const Model *model, GError **error)
{
    if (!has_room(model, 1, error))
        return NULL;
    g_autofree const json_t **rows = state_table_read(table, model, error),
                            **values = g_new0(const json_t *, model->mdp.pair_count);
    for (uint32_t s = 0; rows && s < model->states.count; s++)
        if (!spread_actions(rows[s], model, s, values, error))
            return NULL;
    return rows ? g_steal_pointer(&values) : NULL;
}

double *pair_numbers_read(const json_t *table, const Model *model, GError **error)
{
    if (!has_room(model, 2, error))
        return NULL;
    g_autofree const json_t **values = pair_table_read(table, model, error);
    g_autofree double *numbers = g_new(double, model->mdp.pair_count);
    for (uint32_t s = 0; values && s < model->states.count; s++)
        for (uint32_t pair = model->mdp.first_pair[s]; pair < model->mdp.first_pair[s + 1]; pair++) {
            numbers[pair] = json_number_value(values[pair]);
            if (values[pair] && !(json_is_number(values[pair]) && fabs(numbers[pair]) <= DYNPG_MAX_REWARD)) {
                g_autofree char *given = json_excerpt(values[pair]);
                (void)invalid(error, "needs numbers within ±%g, not %s", DYNPG_MAX_REWARD, given);
                fail_at_state(model, s, error);
                return NULL;
            }
        }
    return values ? g_steal_pointer(&numbers) : NULL;
}

static bool check_probabilities(double *row, uint32_t count, GError **error)
{
    for (uint32_t a = 0; a < count; a++)
        if (row[a] < 0)
            return invalid(error, "a probability cannot be %g", row[a]);
    return !count || distribution_check(row, count, error);
}

double *policy_read(const json_t *table, const Model *model, GError **error)
{
    g_autofree double *policy = pair_numbers_read(table, model, error);
    for (uint32_t s = 0; policy && s < model->states.count; s++)
        if (!check_probabilities(policy + model->mdp.first_pair[s], model->mdp.action_count[s], error)) {
            fail_at_state(model, s, error);
            return NULL;
        }
    return g_steal_pointer(&policy);
}

double *greedy_policy_read(const json_t *table, const Model *model, GError **error)
{
    if (!has_room(model, 1, error))
        return NULL;
    g_autofree const json_t **choices = state_table_read(table, model, error);
    g_autofree double *policy = g_new0(double, model->mdp.pair_count);
    for (uint32_t s = 0, pair; choices && s < model->states.count; s++) {
        Label action;
        /* Tools that know no terminal states name an action for them too. */
        if (!model->mdp.action_count[s])
            continue;
        if (!label_from_json(choices[s], &action, error)) {
            fail_at_state(model, s, error);
            return NULL;
        }
        if (!pair_find(model, s, action, &pair, error))
            return NULL;
        policy[pair] = 1;
    }
    return choices ? g_steal_pointer(&policy) : NULL;
}
