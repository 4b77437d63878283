/* Dijkstra's search, backwards from the best states. An outcome that is still open counts as staying in place, so
 * an action is worth (r + γ·Σ_settled p·V)/(1 − γ·Σ_open p), and a gain fades only by the discount. */
#include "engine/solve/shortcut.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/solve/bellman.h"

/* An action is worth the quotient. */
struct Outlook {
    double earnings, leaving;
    bool has_gain; /* by its own look-ahead, or from an outcome */
};

void shortcut_allocate(Shortcut *shortcut, const DynpgMdp *mdp, Arena *arena)
{
    size_t states = mdp->state_count;
    *shortcut = (Shortcut){.mdp = mdp};
    shortcut->action = arena_scratch(arena, states, sizeof(uint32_t));
    shortcut->values = arena_scratch(arena, states, sizeof(double));
    shortcut->order = arena_scratch(arena, states, sizeof(uint32_t));
    shortcut->arrivals = arrivals_allocate(mdp, arena);
    shortcut->is_reversible = arena_scratch(arena, mdp->transition_count, sizeof(bool));
    shortcut->outlooks = arena_scratch(arena, mdp->pair_count, sizeof(Outlook));
    shortcut->place = arena_scratch(arena, states + 1, sizeof(uint32_t));
}

void shortcut_prepare(Shortcut *shortcut, const DynpgHost *host)
{
    const DynpgMdp *mdp = shortcut->mdp;
    uint32_t *first = shortcut->arrivals.first, *reached_from = shortcut->place;
    arrivals_sort(&shortcut->arrivals, mdp, host);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        for (uint32_t t = first_of_state(mdp, s); t < first_of_state(mdp, s + 1); t++)
            reached_from[mdp->next[t]] = s + 1;
        for (uint32_t i = first[s]; i < first[s + 1]; i++) {
            offer_turn_at(host, i, ARRIVALS_BETWEEN_POLLS);
            shortcut->is_reversible[i] = reached_from[shortcut->arrivals.list[i].state] == s + 1;
        }
    }
}

static void put(Shortcut *shortcut, uint32_t state, uint32_t place)
{
    shortcut->order[place] = state;
    shortcut->place[state] = place;
}

static void sift_up(Shortcut *shortcut, uint32_t state, uint32_t place)
{
    for (; place && shortcut->values[shortcut->order[(place - 1) / 2]] < shortcut->values[state];
         place = (place - 1) / 2)
        put(shortcut, shortcut->order[(place - 1) / 2], place);
    put(shortcut, state, place);
}

/* Moves the best open state behind the heap. */
static uint32_t take_best(Shortcut *shortcut)
{
    const uint32_t *heap = shortcut->order;
    uint32_t best = heap[0], count = --shortcut->open_count, last = heap[count], place = 0;
    for (uint32_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && shortcut->values[heap[child + 1]] > shortcut->values[heap[child]];
        put(shortcut, heap[child], place);
        place = child;
    }
    sift_up(shortcut, last, place);
    put(shortcut, best, count);
    return best;
}

/* Other outcomes count with their known values until they are settled. */
static bool counts_as_staying(const Shortcut *shortcut, uint32_t arrival, bool is_bold)
{
    uint32_t next = shortcut->mdp->next[shortcut->arrivals.list[arrival].transition];
    return shortcut->mdp->action_count[next] && (is_bold || shortcut->is_reversible[arrival]);
}

static void open_all(Shortcut *shortcut, const DynpgSolution *known, double least_gain, bool is_bold,
                     const DynpgHost *host)
{
    const DynpgMdp *mdp = shortcut->mdp;
    memcpy(shortcut->values, known->values, mdp->state_count * sizeof(double));
    memcpy(shortcut->action, known->greedy, mdp->state_count * sizeof(uint32_t));
    for (uint32_t s = 0; s < mdp->state_count; s++)
        sift_up(shortcut, s, s);
    shortcut->open_count = mdp->state_count;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            offer_turn_at(host, pair, ARRIVALS_BETWEEN_POLLS);
            double gain = pair_value(mdp, known->gamma, known->values, pair) - known->values[s];
            shortcut->outlooks[pair] = (Outlook){mdp->mean_reward[pair], 1 - known->gamma, gain > least_gain};
        }
    for (uint32_t i = 0; i < mdp->transition_count; i++) {
        offer_turn_at(host, i, ARRIVALS_BETWEEN_POLLS);
        Arrival arrival = shortcut->arrivals.list[i];
        if (counts_as_staying(shortcut, i, is_bold))
            continue;
        double weight = known->gamma * mdp->probability[arrival.transition];
        shortcut->outlooks[arrival.pair].earnings += weight * known->values[mdp->next[arrival.transition]];
        shortcut->outlooks[arrival.pair].leaving += weight;
    }
}

/* Tells an open state that one of its outcomes is settled. */
static void pass_back(Shortcut *shortcut, const DynpgSolution *known, Arrival arrival, double least_gain,
                      bool was_staying)
{
    const DynpgMdp *mdp = shortcut->mdp;
    Outlook *outlook = &shortcut->outlooks[arrival.pair];
    uint32_t settled = mdp->next[arrival.transition], state = arrival.state;
    double weight = known->gamma * mdp->probability[arrival.transition];
    outlook->earnings += weight * (shortcut->values[settled] - (was_staying ? 0 : known->values[settled]));
    outlook->leaving += was_staying ? weight : 0;
    double value = outlook->earnings / outlook->leaving;
    outlook->has_gain |= shortcut->values[settled] > known->values[settled] + least_gain;
    if (outlook->has_gain && value > shortcut->values[state]) {
        shortcut->values[state] = value;
        shortcut->action[state] = arrival.pair - mdp->first_pair[state];
        sift_up(shortcut, state, shortcut->place[state]);
    }
}

bool shortcut_search(Shortcut *shortcut, const DynpgSolution *known, double least_gain, bool is_bold,
                     const DynpgHost *host)
{
    open_all(shortcut, known, least_gain, is_bold, host);
    for (uint32_t seen = 0; shortcut->open_count;) {
        uint32_t state = take_best(shortcut);
        for (uint32_t i = shortcut->arrivals.first[state]; i < shortcut->arrivals.first[state + 1]; i++) {
            if (seen++ % ARRIVALS_BETWEEN_POLLS == 0 && host_interrupted(host))
                return false;
            if (shortcut->place[shortcut->arrivals.list[i].state] < shortcut->open_count)
                pass_back(shortcut, known, shortcut->arrivals.list[i], least_gain,
                          counts_as_staying(shortcut, i, is_bold));
        }
    }
    return true;
}
