#include "formats/rows.h"

#include "support/cost.h"
#include "support/number.h"

Vocabulary rows_vocabulary(const Draft *draft, const char *kind)
{
    RoleSet required = HAS(ROLE_STATE) | HAS(ROLE_ACTION) | HAS(ROLE_NEXT) | HAS(ROLE_REWARD);
    return (Vocabulary){kind, required,
                        (ROW_PARTS & ~required) | (draft->is_log ? HAS(ROLE_LOG) | HAS(ROLE_TRUNCATED) : 0)};
}

bool rows_reserve(Draft *draft, ModelCounts counts, GError **error)
{
    counts.transitions = draft->is_log ? 0 : counts.transitions;
    return builder_reserve(draft->builder, counts, error);
}

static bool is_empty(Label label) { return label.text && !label.text[0]; }

static bool declare_terminal(Builder *builder, const Row *row, GError **error)
{
    uint32_t state, next;
    if (!builder_state(builder, row->state, &state, error) ||
        !builder_state(builder, is_empty(row->next) ? row->state : row->next, &next, error))
        return false;
    bool stays_put = next == state && (!is_empty(row->next) || row->is_terminated);
    if (!stays_put || row->probability != 1 || row->reward != 0 || row->reward_std != 0)
        return invalid(error, "the action is empty, which it may be only to declare a terminal state: then next is "
                              "the state itself, the probability 1 and the reward 0");
    return builder_declare_terminal(builder, state, true, error);
}

/* The first row decides whether the transitions are counted. */
static bool check_counting(Draft *draft, RoleSet roles, GError **error)
{
    bool is_counted = draft->is_log || roles & HAS(ROLE_COUNT);
    if (is_counted && roles & HAS(ROLE_PROBABILITY))
        return invalid_field(error, "estimate", "observed steps have no probabilities; leave one of the two out");
    if (is_counted && !draft->tally && !builder_transition_count(draft->builder))
        draft->tally = tally_new();
    return is_counted == (draft->tally != NULL) || invalid(error, "either all transitions have a count, or none");
}

bool rows_add(Draft *draft, const Row *row, RoleSet roles, GError **error)
{
    Builder *builder = draft->builder;
    bool is_cost = roles & HAS(ROLE_COST);
    Transition transition = {.probability = row->probability,
                             .reward = is_cost ? -row->reward : row->reward,
                             .reward_std = row->reward_std};
    draft->has_costs |= is_cost;
    draft->truncated_count += row->is_truncated;
    draft->truncated_ends += row->is_truncated && row->is_terminated;
    if (is_empty(row->state))
        return invalid(error, "the state is empty");
    if (is_empty(row->action))
        return declare_terminal(builder, row, error);
    if (is_empty(row->next) && !row->is_terminated)
        return invalid(error, "next is empty, which it may be only where a column \"terminated\" is true");
    if (!builder_state(builder, row->state, &transition.state, error))
        return fail_at(error, "state: ");
    if (!builder_action(builder, row->action, &transition.action, error))
        return fail_at(error, "action: ");
    if (!is_empty(row->next) && !builder_state(builder, row->next, &transition.next, error))
        return fail_at(error, "next: ");
    transition.next = row->is_terminated ? BUILDER_END : transition.next;
    return check_counting(draft, roles, error) && draft_add(draft, transition, error);
}

Row rows_next(RowCursor *cursor)
{
    const Model *model = cursor->model;
    const DynpgMdp *mdp = &model->mdp;
    uint32_t t = cursor->transition++;
    while (mdp->first_transition[cursor->pair + 1] <= t)
        cursor->pair++;
    while (mdp->first_pair[cursor->state + 1] <= cursor->pair)
        cursor->state++;
    bool ends = mdp->next[t] == mdp->state_count;
    return (Row){labels_at(&model->states, cursor->state),
                 model_action(model, cursor->pair),
                 labels_at(&model->states, ends ? cursor->state : mdp->next[t]),
                 mdp->probability[t],
                 mdp->reward[t],
                 mdp->reward_std ? mdp->reward_std[t] : 0,
                 ends};
}

static uint16_t *widths_of(const Labels *labels, LabelWidth *width)
{
    uint16_t *widths = g_new0(uint16_t, labels->count);
    for (uint32_t i = 0; i < labels->count && cost_go_on_at(i, NULL); i++)
        widths[i] = (uint16_t)width(labels_at(labels, i));
    return widths;
}

double rows_label_bytes(const Model *model, LabelWidth *width, unsigned state_lists)
{
    const DynpgMdp *mdp = &model->mdp;
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, ((double)model->states.count + model->actions.count) * sizeof(uint16_t), NULL))
        return 0;
    g_autofree uint16_t *of_state = widths_of(&model->states, width),
                        *of_action = widths_of(&model->actions, width);
    size_t bytes = 0;
    for (uint32_t s = 0; s < mdp->state_count && cost_go_on_at(s, NULL); s++) {
        /* A terminal state is declared, at most by a row that names it twice. */
        bytes += (size_t)of_state[s] * (state_lists + (mdp->action_count[s] ? 0 : 2));
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                bytes +=
                    (size_t)of_state[s] + of_action[model->action_of_pair[pair]] +
                    (mdp->next[t] == mdp->state_count ? MAX(of_state[s], sizeof "null") : of_state[mdp->next[t]]);
    }
    return (double)bytes;
}

double numbers_bytes(const double *numbers, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; numbers && i < count && cost_go_on_at(i, NULL); i++)
        bytes += number_text_bound(numbers[i]) + 1;
    return (double)bytes;
}

double rows_number_bytes(const Model *model)
{
    const DynpgMdp *mdp = &model->mdp;
    return numbers_bytes(mdp->probability, mdp->transition_count) +
           numbers_bytes(mdp->reward, mdp->transition_count) +
           numbers_bytes(mdp->reward_std, mdp->transition_count);
}
