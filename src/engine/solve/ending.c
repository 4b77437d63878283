#include "engine/solve/ending.h"

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/solve/bellman.h"

double net_reward(const DynpgMdp *mdp, uint32_t pair)
{
    double stakes = 0;
    for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
        stakes += mdp->probability[t] * fabs(mdp->reward[t]);
    return fabs(mdp->mean_reward[pair]) > 2 * DBL_EPSILON * stakes ? mdp->mean_reward[pair] : 0;
}

bool state_is_end(const DynpgMdp *mdp, uint32_t state)
{
    if (!mdp->action_count[state])
        return true;
    for (uint32_t t = first_of_state(mdp, state); t < first_of_state(mdp, state + 1); t++)
        if (mdp->next[t] != state && mdp->probability[t] > 0)
            return false;
    for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++)
        if (net_reward(mdp, pair) != 0)
            return false;
    return true;
}

void ending_allocate(Ending *ending, const DynpgMdp *mdp, Arena *arena)
{
    size_t states = mdp->state_count;
    *ending = (Ending){mdp, arrivals_allocate(mdp, arena)};
    ending->can_end = arena_scratch(arena, states + 1, sizeof(bool));
    ending->queue = arena_scratch(arena, states + 1, sizeof(uint32_t));
    ending->best = arena_scratch(arena, states, sizeof(double));
}

/* Backwards from the ends, breadth first. */
typedef struct {
    Ending *ending;
    const double *q;
    double tolerance;
    double *policy;
    uint32_t queued;
} Search;

static void enqueue(Search *search, uint32_t state)
{
    search->ending->can_end[state] = true;
    search->ending->queue[search->queued++] = state;
}

static bool is_tied(const Search *search, uint32_t state, uint32_t pair)
{
    return search->q[pair] >= search->ending->best[state] - search->tolerance;
}

/* Of the tied actions, the likeliest to reach a state that can end. */
static void redirect(const Search *search, Arrival arrival)
{
    const DynpgMdp *mdp = search->ending->mdp;
    uint32_t first = mdp->first_pair[arrival.state], end = mdp->first_pair[arrival.state + 1],
             chosen = arrival.pair;
    double likeliest = 0;
    for (uint32_t pair = first; pair < end; pair++) {
        double chance = 0;
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            chance += search->ending->can_end[mdp->next[t]] ? mdp->probability[t] : 0;
        if (chance > likeliest && is_tied(search, arrival.state, pair)) {
            likeliest = chance;
            chosen = pair;
        }
    }
    for (uint32_t pair = first; pair < end; pair++)
        search->policy[pair] = pair == chosen;
}

/* Adds the states that lead to this one, by their own actions or else by tied ones. Returns whether there were any.
 */
static bool add_sources(Search *search, uint32_t state, bool may_redirect, const DynpgHost *host)
{
    const Ending *ending = search->ending;
    uint32_t before = search->queued;
    for (uint32_t i = ending->arrivals.first[state]; i < ending->arrivals.first[state + 1]; i++) {
        offer_turn_at(host, i, ARRIVALS_BETWEEN_POLLS);
        Arrival arrival = ending->arrivals.list[i];
        if (ending->can_end[arrival.state] || ending->mdp->probability[arrival.transition] == 0)
            continue;
        if (may_redirect && is_tied(search, arrival.state, arrival.pair))
            redirect(search, arrival);
        else if (search->policy[arrival.pair] == 0)
            continue;
        enqueue(search, arrival.state);
    }
    return search->queued > before;
}

bool ending_break_ties(Ending *ending, const double *q, double tolerance, double *policy, const DynpgHost *host)
{
    const DynpgMdp *mdp = ending->mdp;
    if (!ending->is_sorted)
        arrivals_sort(&ending->arrivals, mdp, host);
    ending->is_sorted = true;
    bellman_maximum(mdp, q, ending->best, NULL);
    Search search = {ending, q, tolerance, policy};
    for (uint32_t s = 0; s <= mdp->state_count; s++) {
        ending->can_end[s] = false;
        if (state_is_end(mdp, s))
            enqueue(&search, s);
    }
    /* Ties are broken only once the policy's own actions add no more states. */
    bool has_changed = false;
    for (uint32_t followed = 0, offered = 0; offered < search.queued && search.queued <= mdp->state_count;)
        if (followed < search.queued)
            add_sources(&search, ending->queue[followed++], false, host);
        else
            has_changed |= add_sources(&search, ending->queue[offered++], true, host);
    return has_changed;
}
