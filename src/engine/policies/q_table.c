#include "engine/policies/q_table.h"

QTable q_table_allocate(const DynpgMdp *mdp, Arena *arena)
{
    QPair *pairs = arena_state(arena, mdp->pair_count, sizeof(QPair));
    return (QTable){pairs, arena_state(arena, (size_t)mdp->state_count + 1, sizeof(QState))};
}

void q_table_initialise(QTable table, const DynpgMdp *mdp, double step_size, Random *random)
{
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++)
        table.pairs[pair] =
            (QPair){.step_size = step_size,
                    .first_transition = mdp->first_transition[pair],
                    .transition_count = mdp->first_transition[pair + 1] - mdp->first_transition[pair]};
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        if (!mdp->action_count[s])
            continue;
        table.states[s] = (QState){.first_pair = mdp->first_pair[s], .action_count = mdp->action_count[s]};
        q_table_rank(table, &table.states[s], random);
    }
}

/* One of the pairs that have the state's value, each as likely as the others. */
static uint32_t draw_among_ties(QTable table, const QState *state, Random *random)
{
    const QPair *pairs = table.pairs + state->first_pair;
    uint32_t ties = 0, action = 0;
    for (uint32_t a = 0; a < state->action_count; a++)
        ties += pairs[a].value == state->value;
    for (uint32_t passed = 0, drawn = (uint32_t)(unit_from(random_word(random)) * ties); passed <= drawn; action++)
        passed += pairs[action].value == state->value;
    return state->first_pair + action - 1;
}

uint32_t q_table_rank(QTable table, QState *state, Random *random)
{
    double best = -INFINITY, second = -INFINITY;
    uint32_t greedy = state->first_pair;
    for (uint32_t pair = greedy; pair < state->first_pair + state->action_count; pair++) {
        double value = table.pairs[pair].value;
        greedy = value > best ? pair : greedy;
        second = larger(second, smaller(value, best));
        best = larger(value, best);
    }
    state->value = best;
    /* Where nothing has paid yet, each visit draws anew; one fixed action for each state would go round in circles.
     */
    state->rival = best == 0 && second == 0 ? INFINITY : second;
    state->greedy = second < best ? greedy : draw_among_ties(table, state, random);
    return 2 * state->action_count;
}

void q_table_policy(QTable table, const DynpgMdp *mdp, double *probabilities)
{
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        const QState *state = &table.states[s];
        double ties = 0;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            ties += probabilities[pair] = table.pairs[pair].value >= state->value - 1e-12 * fabs(state->value);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            probabilities[pair] /= ties;
    }
}
