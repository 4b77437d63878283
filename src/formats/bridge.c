/* Deterministic models as the BRIDGE data set has them (Laidlaw, Russell and Dragan, 2023): transitions[S][A] is
 * the next state, or −1 for the end, and rewards[S][A] is paid. Episodes start in state 0. */
#include <string.h>

#include "formats/array.h"
#include "formats/format.h"
#include "formats/members.h"

/* Under a name such as P, a matrix is more likely to hold probabilities. */
static bool fits(const Input *input)
{
    const Name *table = input_find(input, ROLE_TRANSITIONS);
    return table && table->nesting == NESTING_ROWS &&
           strcmp(renamed(&input->renaming, table->text).text, role_name(ROLE_TRANSITIONS)) == 0 &&
           (input->source->zip || input_nesting(input, ROLE_REWARD) == NESTING_ROWS ||
            input_nesting(input, ROLE_COST) == NESTING_ROWS);
}

static bool add_transitions(Array *table, Array *r, Draft *draft, GError **error)
{
    g_autofree double *nexts = array_read_all(table, draft->builder, error);
    g_autofree double *rewards = nexts ? array_read_all(r, draft->builder, error) : NULL;
    uint32_t states = (uint32_t)table->shape.extent[0], actions = (uint32_t)table->shape.extent[1];
    if (!rewards ||
        !builder_reserve(draft->builder, (ModelCounts){.transitions = (double)table->shape.size}, error))
        return false;
    bool may_be_chain = states == actions && states > 1;
    for (uint32_t s = 0; s < states; s++)
        for (uint32_t a = 0; a < actions; a++) {
            uint32_t index[MAX_RANK] = {s, a};
            double next = nexts[array_place(&table->shape, index)], reward = rewards[array_place(&r->shape, index)];
            if (!(next >= -1 && next < states && next == floor(next)))
                return invalid(error, "%s[%u][%u]: must be the next state, from 0 to %u, or -1 for the end, not %g",
                               table->name, s, a, states - 1, next);
            may_be_chain = may_be_chain && (next == 0 || next == 1);
            if (!draft_add(draft,
                           (Transition){s, a, next < 0 ? BUILDER_END : (uint32_t)next, 1,
                                        draft->has_costs ? -reward : reward},
                           error))
                return false;
        }
    if (may_be_chain)
        draft_note(
            draft,
            "%s was read as the next states, by state and action. If it holds a Markov chain's probabilities, "
            "give it an axis for the one action, as P[None] does.",
            table->name);
    return true;
}

static bool read_bridge(Input *input, Draft *draft, GError **error)
{
    if (!members_read(input, HAS(ROLE_TRANSITIONS) | HAS(ROLE_REWARD),
                      HAS(ROLE_COST) | HAS(ROLE_SCREENS) | COMMON_MEMBERS, draft, error))
        return false;
    g_autoptr(Array) table = array_open(input, ROLE_TRANSITIONS, error);
    g_autoptr(Array) r = table ? array_open_rewards(input, &draft->has_costs, error) : NULL;
    if (!r)
        return false;
    if (table->shape.rank != 2 || r->shape.rank != 2 ||
        memcmp(table->shape.extent, r->shape.extent, sizeof r->shape.extent) != 0)
        return invalid(error,
                       "%s and %s must both be [states][actions], not %s and %s; a list of transitions needs "
                       "each one's reward in its own row",
                       table->name, r->name, shape_name(&table->shape).text, shape_name(&r->shape).text);
    if (!draft->initial && !draft->initial_by_position)
        draft->initial = json_integer(0);
    return members_declare_axes(input, table->shape.extent[0], table->shape.extent[1], draft->builder, error) &&
           add_transitions(table, r, draft, error);
}

const Format bridge_format = {"bridge", IN_JSON | IN_ZIP, fits, NULL, read_bridge};
