#include "formats/rows.h"

const char *const row_column_names[] = {"state",  "action",     "next",       "probability",
                                        "reward", "reward_std", "terminated", NULL};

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

bool rows_add(Builder *builder, const Row *row, GError **error)
{
    Transition transition = {.probability = row->probability, .reward = row->reward, .reward_std = row->reward_std};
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
    return builder_add(builder, transition, error);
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
