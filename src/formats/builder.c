#include "formats/builder.h"

#include <string.h>

#include "formats/distribution.h"
#include "support/cost.h"
#include "support/number.h"

/* The most that is held at once, which is while builder_finish has a column both here and in the model. Each
 * transition counts as a pair of its own. The sets of labels claim theirs themselves. */
enum { TRANSITION_BYTES = 40, NOISE_BYTES = 8, STATE_BYTES = 25, ACTION_BYTES = 20 };
enum { STEPS_PER_CLAIM = 4096 };

/* Columns, so that each can be freed as soon as it is moved to its place. */
struct Builder {
    LabelSet *states, *actions;
    bool states_are_declared;
    GArray *roles;            /* of uint8_t, by state; it may end early */
    GArray *states_with_rows; /* of uint32_t */
    Places places;
    uint32_t count, capacity, limit;
    uint32_t *state, *action, *next;
    double *probability, *reward, *reward_std; /* the last is NULL until there is noise */
    ModelCounts reserved;
    uint32_t steps;
    Claim claim;
};

Builder *builder_new(uint32_t most_transitions)
{
    Builder *builder = g_new0(Builder, 1);
    builder->limit = most_transitions;
    builder->states = label_set_new();
    builder->actions = label_set_new();
    builder->roles = g_array_new(false, true, sizeof(uint8_t));
    builder->states_with_rows = g_array_new(false, false, sizeof(uint32_t));
    return builder;
}

void builder_free(Builder *builder)
{
    if (!builder)
        return;
    label_set_free(builder->states);
    label_set_free(builder->actions);
    g_array_unref(builder->roles);
    g_array_unref(builder->states_with_rows);
    places_clear(&builder->places);
    void *columns[] = {builder->state,       builder->action, builder->next,
                       builder->probability, builder->reward, builder->reward_std};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_free(columns[i]);
    claim_clear(&builder->claim);
    g_free(builder);
}

static double transition_bytes(double count, bool has_noise)
{
    return count * (has_noise ? TRANSITION_BYTES + NOISE_BYTES : TRANSITION_BYTES);
}

static bool claim_peak(Builder *builder, double transitions, GError **error)
{
    Labels states = builder_states(builder), actions = builder_actions(builder);
    bool has_noise = builder->reward_std || builder->reserved.has_noise;
    double bytes = transition_bytes(transitions, has_noise) + (double)states.count * STATE_BYTES +
                   states.text_size + (double)actions.count * ACTION_BYTES + actions.text_size +
                   (double)places_size(&builder->places);
    return claim_memory(&builder->claim, bytes, error) && cost_go_on(error);
}

static bool claim_ahead(Builder *builder, GError **error)
{
    return claim_peak(builder, MAX(builder->reserved.transitions, builder->count + STEPS_PER_CLAIM), error);
}

/* Before each addition. */
static bool take_step(Builder *builder, GError **error)
{
    return ++builder->steps % STEPS_PER_CLAIM || claim_ahead(builder, error);
}

bool builder_declare_state(Builder *builder, Label label, GError **error)
{
    uint32_t state;
    builder->states_are_declared = true;
    if (label_set_find(builder->states, label) != NO_LABEL)
        return invalid(error, "the state %s is listed twice", label_name(label).text);
    return take_step(builder, error) && label_set_intern(builder->states, label, &state, error);
}

static bool count_labels(Builder *builder, LabelSet *labels, const char *kind, double count, GError **error)
{
    uint32_t most = MIN(DYNPG_MAX_STATES, builder->limit), index;
    if (!(count >= 1 && count <= most && count == floor(count)))
        return invalid(error, "the number of %s must be whole and from 1 to %u, not %s", kind, most,
                       number_text(count).text);
    for (int64_t i = 0; i < (int64_t)count; i++)
        if (!label_set_intern(labels, (Label){.number = i}, &index, error))
            return false;
    return claim_ahead(builder, error);
}

bool builder_count_states(Builder *builder, double count, GError **error)
{
    builder->states_are_declared = true;
    return count_labels(builder, builder->states, "states", count, error);
}

bool builder_count_actions(Builder *builder, double count, GError **error)
{
    return count_labels(builder, builder->actions, "actions", count, error);
}

bool builder_state(Builder *builder, Label label, uint32_t *state, GError **error)
{
    if (!builder->states_are_declared)
        return label_set_intern(builder->states, label, state, error);
    *state = label_set_find(builder->states, label);
    return *state != NO_LABEL ||
           invalid(error, "the state %s is not among the declared states", label_name(label).text);
}

bool builder_action(Builder *builder, Label label, uint32_t *action, GError **error)
{
    return label_set_intern(builder->actions, label, action, error);
}

bool builder_expect(const Builder *builder, double transitions, GError **error)
{
    return transitions <= builder->limit ||
           invalid(error, "the model would have %s transitions, and the limit is %u", number_text(transitions).text,
                   builder->limit);
}

uint32_t builder_transition_count(const Builder *builder) { return builder->count; }

Labels builder_states(const Builder *builder) { return label_set_view(builder->states); }

Labels builder_actions(const Builder *builder) { return label_set_view(builder->actions); }

bool builder_has_listed_states(const Builder *builder) { return builder->states_are_declared; }

const GArray *builder_states_with_rows(const Builder *builder) { return builder->states_with_rows; }

StateRole builder_role(const Builder *builder, uint32_t state)
{
    return state < builder->roles->len ? g_array_index(builder->roles, uint8_t, state) : STATE_NEVER_LEFT;
}

static bool give_role(Builder *builder, uint32_t state, StateRole role, bool is_row, GError **error)
{
    if (builder_role(builder, state) == role)
        return true;
    Labels states = builder_states(builder);
    if (builder_role(builder, state) != STATE_NEVER_LEFT)
        return invalid(error, "the state %s is declared terminal, and also has an action",
                       label_name(labels_at(&states, state)).text);
    g_array_set_size(builder->roles, MAX(builder->roles->len, state + 1));
    g_array_index(builder->roles, uint8_t, state) = (uint8_t)role;
    if (is_row)
        g_array_append_val(builder->states_with_rows, state);
    return true;
}

bool builder_declare_terminal(Builder *builder, uint32_t state, bool is_row, GError **error)
{
    return take_step(builder, error) && give_role(builder, state, STATE_DECLARED_TERMINAL, is_row, error);
}

void builder_locate(Builder *builder, Place place) { places_add(&builder->places, builder->count, place); }

static bool resize(void *column, size_t size)
{
    void *moved = g_try_realloc(*(void **)column, size);
    *(void **)column = moved ? moved : *(void **)column;
    return moved;
}

static bool set_capacity(Builder *builder, size_t capacity, GError **error)
{
    bool has_memory = resize(&builder->state, capacity * sizeof(uint32_t)) &&
                      resize(&builder->action, capacity * sizeof(uint32_t)) &&
                      resize(&builder->next, capacity * sizeof(uint32_t)) &&
                      resize(&builder->probability, capacity * sizeof(double)) &&
                      resize(&builder->reward, capacity * sizeof(double)) &&
                      (!builder->reward_std || resize(&builder->reward_std, capacity * sizeof(double)));
    builder->capacity = has_memory ? (uint32_t)capacity : builder->capacity;
    return has_memory || engine_succeeded(DYNPG_NO_MEMORY, error);
}

/* Capacity that is not written to takes no memory, so only the rows are claimed. */
static bool make_room(Builder *builder, bool has_noise, GError **error)
{
    if (builder->count == builder->capacity &&
        (!builder_expect(builder, builder->count + 1.0, error) ||
         !set_capacity(builder, MIN(builder->capacity + builder->capacity / 2 + 1024, builder->limit), error)))
        return false;
    if (has_noise && !builder->reward_std && !(builder->reward_std = g_try_new0(double, builder->capacity)))
        return engine_succeeded(DYNPG_NO_MEMORY, error);
    return take_step(builder, error);
}

static double labels_to_come(const Builder *builder, const LabelSet *labels, double count)
{
    return MAX(MIN(count, MIN(DYNPG_MAX_STATES, builder->limit)) - label_set_view(labels).count, 0);
}

bool builder_reserve(Builder *builder, ModelCounts counts, GError **error)
{
    counts.transitions = MIN(counts.transitions, builder->limit);
    builder->reserved = counts;
    /* Labels are claimed as they come, so this only makes sure of the room. A state may also get a chance to start
     * in, and actions are listed a second time. */
    g_auto(Claim) room = {0};
    double bytes =
        labels_to_come(builder, builder->states, counts.states) *
            (STATE_BYTES + COUNTED_LABEL_BYTES + sizeof(double)) +
        labels_to_come(builder, builder->actions, counts.actions) * (ACTION_BYTES + 2 * COUNTED_LABEL_BYTES);
    double rows = transition_bytes(counts.transitions, counts.has_noise);
    if (!claim_memory(&room, bytes + rows, error))
        return false;
    claim_clear(&room);
    return claim_ahead(builder, error) &&
           (counts.transitions <= builder->capacity || set_capacity(builder, (size_t)counts.transitions, error));
}

static bool fail_at_pair(const Labels *states, uint32_t state, const Labels *actions, uint32_t action,
                         GError **error)
{
    return fail_at(error, "state %s, action %s: ", label_name(labels_at(states, state)).text,
                   label_name(labels_at(actions, action)).text);
}

static bool check_numbers(Transition t, GError **error)
{
    if (!(t.probability >= 0 && t.probability <= 1 + 2 * SUM_TOLERANCE))
        return invalid(error, "a probability must be from 0 to 1, not %s", number_text(t.probability).text);
    if (!(fabs(t.reward) <= DYNPG_MAX_REWARD))
        return invalid(error, "a reward must lie within ±%g, not %s", DYNPG_MAX_REWARD, number_text(t.reward).text);
    if (!(t.reward_std >= 0 && t.reward_std <= DYNPG_MAX_REWARD))
        return invalid(error, "reward_std must be from 0 to %g, not %s", DYNPG_MAX_REWARD,
                       number_text(t.reward_std).text);
    return true;
}

static void set_row(Builder *builder, uint32_t row, Transition transition)
{
    builder->state[row] = transition.state;
    builder->action[row] = transition.action;
    builder->next[row] = transition.next;
    /* Adding 0 turns −0 into 0, so that equal models have equal bytes. */
    builder->probability[row] = transition.probability + 0.0;
    builder->reward[row] = transition.reward + 0.0;
    if (builder->reward_std)
        builder->reward_std[row] = transition.reward_std + 0.0;
}

bool builder_add(Builder *builder, Transition transition, GError **error)
{
    if (!check_numbers(transition, error)) {
        Labels states = label_set_view(builder->states), actions = label_set_view(builder->actions);
        return fail_at_pair(&states, transition.state, &actions, transition.action, error);
    }
    if (!give_role(builder, transition.state, STATE_LEFT, true, error) ||
        !make_room(builder, transition.reward_std > 0, error))
        return false;
    set_row(builder, builder->count++, transition);
    return true;
}

bool builder_revise(Builder *builder, Reviser *revise, void *context, GError **error)
{
    uint8_t *roles = (uint8_t *)builder->roles->data;
    for (uint32_t row = 0; row < builder->count; row++)
        roles[builder->state[row]] = STATE_NEVER_LEFT;
    Places places = builder->places;
    builder->places = (Places){0};
    uint32_t count = builder->count, row = 0;
    for (builder->count = 0; row < count && cost_go_on_at(row, error); row++) {
        Transition transition = {builder->state[row],  builder->action[row],
                                 builder->next[row],   builder->probability[row],
                                 builder->reward[row], builder->reward_std ? builder->reward_std[row] : 0};
        Place place;
        if (!revise(context, &transition))
            continue;
        if (places_find(&places, row, &place))
            builder_locate(builder, place);
        roles[transition.state] = STATE_LEFT;
        set_row(builder, builder->count++, transition);
    }
    places_clear(&places);
    return row == count;
}

static bool refuse_sum(double sum, GError **error)
{
    const char *advice = "";
    if (sum == 0)
        advice = ". Say what that means: ?zero_rows=forbidden if such an action is not available, or "
                 "?zero_rows=end if it ends the episode";
    else if (sum >= 2 && sum == floor(sum))
        advice = ". If each row is one observed step, say ?estimate=true";
    (void)invalid(error, "the probabilities sum to %.10g, not 1%s", sum, advice);
    if (*advice)
        problem_point_at(error, sum == 0 ? "zero_rows" : "estimate");
    return false;
}

bool builder_refuse_sum(const Builder *builder, uint32_t state, uint32_t action, double sum, GError **error)
{
    Labels states = builder_states(builder), actions = builder_actions(builder);
    return refuse_sum(sum, error) || fail_at_pair(&states, state, &actions, action, error);
}

bool builder_reorder_states(Builder *builder, const uint32_t *order, GError **error)
{
    Labels found = label_set_view(builder->states);
    if (!claim_ahead(builder, error))
        return false;
    g_autoptr(LabelSet) states = label_set_new();
    g_autoptr(GArray) roles = g_array_set_size(g_array_new(false, true, sizeof(uint8_t)), found.count);
    g_autofree uint32_t *renumbered = g_new(uint32_t, found.count);
    for (uint32_t s = 0; s < found.count; s++) {
        if (!label_set_intern(states, labels_at(&found, order[s]), &renumbered[order[s]], error))
            return false;
        g_array_index(roles, uint8_t, s) = (uint8_t)builder_role(builder, order[s]);
    }
    for (guint i = 0; i < builder->states_with_rows->len; i++) {
        uint32_t *state = &g_array_index(builder->states_with_rows, uint32_t, i);
        *state = renumbered[*state];
    }
    for (uint32_t row = 0; row < builder->count; row++) {
        builder->state[row] = renumbered[builder->state[row]];
        builder->next[row] = builder->next[row] == BUILDER_END ? BUILDER_END : renumbered[builder->next[row]];
    }
    label_set_free(builder->states);
    builder->states = g_steal_pointer(&states);
    g_array_unref(builder->roles);
    builder->roles = g_steal_pointer(&roles);
    return cost_go_on(error);
}

/* Turns counts into the offsets at which they start. There is room for one more. */
static void accumulate(uint32_t *counts, uint32_t size)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i <= size; i++) {
        uint32_t count = counts[i];
        counts[i] = total;
        total += count;
    }
}

typedef struct {
    uint32_t count;
    uint32_t *first_pair;     /* by state */
    uint32_t *action_of_pair; /* indices into actions */
    LabelSet *actions;        /* in the order of the pairs, whatever the order of the file */
} Pairs;

static void pairs_clear(Pairs *pairs)
{
    g_clear_pointer(&pairs->first_pair, g_free);
    g_clear_pointer(&pairs->action_of_pair, g_free);
    g_clear_pointer(&pairs->actions, label_set_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pairs, pairs_clear)

/* Numbers the pairs by state, then by first mention. Afterwards builder->action holds each row's pair. */
static bool find_pairs(Builder *builder, Pairs *pairs, GError **error)
{
    uint32_t states = label_set_view(builder->states).count;
    Labels actions = label_set_view(builder->actions);
    g_autofree uint32_t *end = g_new0(uint32_t, states + 1), *by_state = g_new0(uint32_t, builder->count);
    g_autofree uint32_t *pair_after = g_new0(uint32_t, actions.count),
                        *index_after = g_new0(uint32_t, actions.count);
    for (uint32_t row = 0; row < builder->count; row++)
        end[builder->state[row]]++;
    accumulate(end, states);
    for (uint32_t row = 0; row < builder->count; row++)
        by_state[end[builder->state[row]]++] = row;

    *pairs = (Pairs){0, g_new(uint32_t, states + 1), g_steal_pointer(&builder->state), label_set_new()};
    uint32_t count = 0;
    for (uint32_t s = 0, i = 0; s < states; s++) {
        uint32_t first = pairs->first_pair[s] = count;
        for (; i < end[s]; i++) {
            uint32_t action = builder->action[by_state[i]];
            if (!index_after[action]) {
                if (!label_set_intern(pairs->actions, labels_at(&actions, action), &index_after[action], error))
                    return false;
                index_after[action]++;
            }
            if (pair_after[action] <= first) {
                pairs->action_of_pair[count] = index_after[action] - 1;
                pair_after[action] = ++count;
            }
            builder->action[by_state[i]] = pair_after[action] - 1;
        }
        if (!cost_go_on_at(s, error))
            return false;
    }
    pairs->count = pairs->first_pair[states] = count;
    return true;
}

static void copy_labels(Labels *to, Labels from)
{
    memcpy(to->numbers, from.numbers, from.count * sizeof *from.numbers);
    memcpy(to->text_at, from.text_at, from.count * sizeof *from.text_at);
    memcpy(to->text, from.text, from.text_size);
}

static void copy_observations(Model *model, const Observations *observations)
{
    if (model->mdp.observations)
        memcpy(model->mdp.observations, observations->numbers, model_observed_numbers(model) * sizeof(double));
    if (model->observation_names && observations->names)
        memcpy(model->observation_names, observations->names->str, observations->names->len);
}

static bool move_column(double *to, double **from, const uint32_t *place, uint32_t count, GError **error)
{
    enum { BLOCK_ROWS = 1 << 16 };
    for (uint32_t row = 0; *from && row < count;) {
        if (!cost_go_on(error))
            return false;
        for (uint32_t end = MIN(row + BLOCK_ROWS, count); row < end; row++)
            to[place[row]] = (*from)[row];
    }
    g_clear_pointer(from, g_free);
    return true;
}

/* Afterwards builder->action holds each row's transition. */
static bool move_transitions(Builder *builder, DynpgMdp *mdp, GError **error)
{
    uint32_t *place = builder->action, *first = mdp->first_transition;
    for (uint32_t row = 0; row < builder->count; row++)
        first[place[row]]++;
    accumulate(first, mdp->pair_count);
    for (uint32_t row = 0; row < builder->count; row++)
        place[row] = first[place[row]]++;
    memmove(first + 1, first, mdp->pair_count * sizeof *first);
    first[0] = 0;
    for (uint32_t row = 0; row < builder->count; row++)
        mdp->next[place[row]] = MIN(builder->next[row], mdp->state_count);
    g_clear_pointer(&builder->next, g_free);
    return move_column(mdp->probability, &builder->probability, place, builder->count, error) &&
           move_column(mdp->reward, &builder->reward, place, builder->count, error) &&
           move_column(mdp->reward_std, &builder->reward_std, place, builder->count, error);
}

static bool fail_at_transition(const Builder *builder, uint32_t transition, GError **error)
{
    uint32_t row = 0;
    while (builder->action[row] != transition)
        row++;
    return places_fail_at(&builder->places, row, error);
}

static void count_rescaled(Rescaled *rescaled, const Model *model, uint32_t state, uint32_t pair, double sum)
{
    if (fabs(sum - 1) > fabs(rescaled->sum - 1))
        *rescaled = (Rescaled){rescaled->count, label_name(labels_at(&model->states, state)),
                               label_name(model_action(model, pair)), sum};
    rescaled->count++;
}

static bool normalise_pairs(const Builder *builder, const Model *model, Rescaled *rescaled, GError **error)
{
    const DynpgMdp *mdp = &model->mdp;
    *rescaled = (Rescaled){.sum = 1};
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            uint32_t first = mdp->first_transition[pair], count = mdp->first_transition[pair + 1] - first;
            double sum;
            if (!cost_go_on_at(pair, error))
                return false;
            SumCheck check = weights_normalise(mdp->probability + first, count, &sum);
            if (check == SUM_RESCALED)
                count_rescaled(rescaled, model, s, pair, sum);
            if (check == SUM_IS_WRONG)
                refuse_sum(sum, error);
            else if (count > DYNPG_MAX_STATES)
                (void)invalid(error, "there are %u outcomes, and the limit is %u", count, DYNPG_MAX_STATES);
            else
                continue;
            fail_at_pair(&model->states, s, &model->actions, model->action_of_pair[pair], error);
            return fail_at_transition(builder, first, error);
        }
    return true;
}

GBytes *builder_finish(Builder *builder, const Observations *observations, Rescaled *rescaled, GError **error)
{
    if (!builder->count) {
        (void)invalid(error, "the MDP has no transitions");
        return NULL;
    }
    g_auto(Pairs) pairs = {0};
    if (!claim_peak(builder, builder->count, error) || !find_pairs(builder, &pairs, error))
        return NULL;
    Labels states = label_set_view(builder->states), actions = label_set_view(pairs.actions);
    ModelHeader header = {states.count,
                          pairs.count,
                          builder->count,
                          actions.count,
                          states.text_size,
                          actions.text_size,
                          builder->reward_std != NULL,
                          (uint16_t)observations->size,
                          observations->names ? (uint16_t)observations->names->len : 0};
    Model model;
    size_t size = model_lay_out(&model, &header, NULL);
    g_autofree char *bytes = g_try_malloc0(size);
    if (bytes) {
        memcpy(bytes, &header, sizeof header);
        model_lay_out(&model, &header, bytes);
        memcpy(model.mdp.first_pair, pairs.first_pair, (states.count + (size_t)1) * sizeof(uint32_t));
        memcpy(model.action_of_pair, pairs.action_of_pair, pairs.count * sizeof(uint32_t));
        copy_labels(&model.states, states);
        copy_labels(&model.actions, actions);
        copy_observations(&model, observations);
    }
    pairs_clear(&pairs);
    g_clear_pointer(&builder->states, label_set_free);
    if (!bytes) {
        engine_succeeded(DYNPG_NO_MEMORY, error);
        return NULL;
    }
    bool is_sound =
        move_transitions(builder, &model.mdp, error) && normalise_pairs(builder, &model, rescaled, error);
    g_clear_pointer(&builder->action, g_free);
    return is_sound ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}
