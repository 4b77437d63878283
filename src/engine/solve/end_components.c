/* The maximal end components are what is left when pairs that can leave their strongly connected component are
 * dropped, again and again. */
#include "engine/solve/end_components.h"

#include <string.h>

#include "engine/parallel.h"
#include "engine/solve/ending.h"
#include "engine/solve/graph.h"

enum { LARGEST_POCKET = 16, STATES_BETWEEN_POLLS = 1024 };

typedef struct {
    const DynpgMdp *mdp;
    const DynpgHost *host;
    bool *is_kept;    /* [pairs] */
    uint32_t *first;  /* [states + 1]: of the transitions */
    double *chance;   /* [transitions]: 0 for a pair that was dropped */
    bool has_dropped; /* in this round */
    Components components;
    Arrivals arrivals;
    /* The states that lost a pair, in a ring; and those whose pocket was cut off in this round. */
    uint32_t *queue;
    uint64_t queued, served;
    bool *is_queued, *is_cut_off;
} Pruning;

static void allocate(Pruning *pruning, Arena *arena)
{
    size_t states = pruning->mdp->state_count;
    pruning->first = arena_scratch(arena, states + 1, sizeof(uint32_t));
    pruning->chance = arena_scratch(arena, pruning->mdp->transition_count, sizeof(double));
    pruning->components = components_allocate(states, arena);
    pruning->arrivals = arrivals_allocate(pruning->mdp, arena);
    pruning->queue = arena_scratch(arena, states, sizeof(uint32_t));
    pruning->is_queued = arena_scratch(arena, states, sizeof(bool));
    pruning->is_cut_off = arena_scratch(arena, states, sizeof(bool));
}

double end_components_bytes(const DynpgMdp *mdp)
{
    Arena arena = COUNTING_ARENA;
    allocate(&(Pruning){mdp}, &arena);
    return arena_total(&arena);
}

FreeLoops free_loops_allocate(const DynpgMdp *mdp, Arena *arena)
{
    FreeLoops loops = {arena_scratch(arena, mdp->pair_count, sizeof(bool))};
    loops.component = arena_scratch(arena, mdp->state_count, sizeof(uint32_t));
    return loops;
}

static Graph graph_of(const Pruning *pruning)
{
    return (Graph){pruning->mdp->state_count, pruning->first, pruning->mdp->next, pruning->chance};
}

static void drop(Pruning *pruning, uint32_t state, uint32_t pair)
{
    const DynpgMdp *mdp = pruning->mdp;
    pruning->is_kept[pair] = false;
    pruning->has_dropped = true;
    for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
        pruning->chance[t] = 0;
    if (!pruning->is_queued[state])
        pruning->queue[pruning->queued++ % mdp->state_count] = state;
    pruning->is_queued[state] = true;
}

static void drop_leaving_pairs(Pruning *pruning, uint32_t state)
{
    const DynpgMdp *mdp = pruning->mdp;
    const uint32_t *root = pruning->components.root;
    for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++)
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            if (pruning->chance[t] > 0 && (mdp->next[t] == mdp->state_count || root[mdp->next[t]] != root[state]))
                drop(pruning, state, pair);
}

/* A few states that no kept pair leaves. */
typedef struct {
    uint32_t count, states[LARGEST_POCKET];
} Pocket;

static bool pocket_has(const Pocket *pocket, uint32_t state)
{
    for (uint32_t i = 0; i < pocket->count; i++)
        if (pocket->states[i] == state)
            return true;
    return false;
}

/* All that the state can reach; empty if that is more than a pocket. */
static Pocket pocket_around(const Pruning *pruning, uint32_t state)
{
    Pocket pocket = {1, {state}};
    for (uint32_t i = 0; i < pocket.count; i++)
        for (uint32_t t = pruning->first[pocket.states[i]]; t < pruning->first[pocket.states[i] + 1]; t++) {
            if (pruning->chance[t] == 0 || pocket_has(&pocket, pruning->mdp->next[t]))
                continue;
            if (pocket.count == LARGEST_POCKET)
                return (Pocket){0};
            pocket.states[pocket.count++] = pruning->mdp->next[t];
        }
    return pocket;
}

/* A pair that enters a pocket cannot be repeated. Without this, a corridor would lose one place in each round. */
static void cut_off(Pruning *pruning, Pocket pocket)
{
    const Arrivals *arrivals = &pruning->arrivals;
    for (uint32_t member = 0; member < pocket.count; member++) {
        uint32_t s = pocket.states[member];
        for (uint32_t i = arrivals->first[s]; !pruning->is_cut_off[s] && i < arrivals->first[s + 1]; i++) {
            Arrival arrival = arrivals->list[i];
            if (pruning->chance[arrival.transition] > 0 && !pocket_has(&pocket, arrival.state))
                drop(pruning, arrival.state, arrival.pair);
        }
        pruning->is_cut_off[s] = true;
    }
}

/* Keeps only the pairs inside maximal end components. False if it was interrupted. */
static bool prune(Pruning *pruning)
{
    uint32_t states = pruning->mdp->state_count;
    Graph graph = graph_of(pruning);
    do {
        pruning->has_dropped = false;
        graph_find_components(&graph, &pruning->components, pruning->host);
        for (uint32_t s = 0; s < states; s++) {
            if (is_interrupted_at(pruning->host, s, STATES_BETWEEN_POLLS))
                return false;
            drop_leaving_pairs(pruning, s);
        }
        memset(pruning->is_cut_off, 0, states * sizeof(bool));
        while (pruning->served < pruning->queued) {
            if (is_interrupted_at(pruning->host, (uint32_t)pruning->served, STATES_BETWEEN_POLLS))
                return false;
            uint32_t s = pruning->queue[pruning->served++ % pruning->mdp->state_count];
            pruning->is_queued[s] = false;
            if (!pruning->is_cut_off[s])
                cut_off(pruning, pocket_around(pruning, s));
        }
    } while (pruning->has_dropped);
    return true;
}

static DynpgEndless find_state_without_end(const Pruning *pruning)
{
    const DynpgMdp *mdp = pruning->mdp;
    const Arrivals *arrivals = &pruning->arrivals;
    bool *can_end = pruning->is_cut_off;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        can_end[s] = state_is_end(mdp, s);
    for (uint32_t i = arrivals->first[mdp->state_count]; i < mdp->transition_count; i++)
        can_end[arrivals->list[i].state] |= mdp->probability[arrivals->list[i].transition] > 0;
    Graph graph = graph_of(pruning);
    graph_mark_ancestors(&graph, &pruning->components, can_end, pruning->host);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (!can_end[s])
            return (DynpgEndless){DYNPG_CANNOT_END, s, mdp->first_pair[s]};
    return (DynpgEndless){DYNPG_ENDS};
}

/* Drops the pairs with a reward on the way. */
static DynpgEndless find_earning_pair(Pruning *pruning)
{
    const DynpgMdp *mdp = pruning->mdp;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            offer_turn_at(pruning->host, pair, ARRIVALS_BETWEEN_POLLS);
            double reward = pruning->is_kept[pair] ? net_reward(mdp, pair) : 0;
            if (reward > 0)
                return (DynpgEndless){DYNPG_EARNS_FOR_EVER, s, pair};
            if (reward < 0)
                drop(pruning, s, pair);
        }
    return (DynpgEndless){DYNPG_ENDS};
}

static DynpgStatus check(Pruning *pruning, DynpgEndless *why)
{
    const DynpgMdp *mdp = pruning->mdp;
    for (uint32_t s = 0; s <= mdp->state_count; s++)
        pruning->first[s] = first_of_state(mdp, s);
    memcpy(pruning->chance, mdp->probability, mdp->transition_count * sizeof(double));
    memset(pruning->is_kept, true, mdp->pair_count * sizeof(bool));
    arrivals_sort(&pruning->arrivals, mdp, pruning->host);

    *why = find_state_without_end(pruning);
    if (why->kind != DYNPG_ENDS)
        return DYNPG_ENDLESS;
    if (!prune(pruning))
        return DYNPG_INTERRUPTED;
    *why = find_earning_pair(pruning);
    if (why->kind != DYNPG_ENDS)
        return DYNPG_ENDLESS;
    return prune(pruning) ? DYNPG_OK : DYNPG_INTERRUPTED;
}

DynpgStatus end_components_check(const DynpgMdp *mdp, const DynpgHost *host, const FreeLoops *loops,
                                 DynpgEndless *why)
{
    Arena arena = {0};
    Pruning pruning = {mdp, host, loops->is_inside};
    allocate(&pruning, &arena);
    DynpgStatus status = arena.failed ? DYNPG_NO_MEMORY : check(&pruning, why);
    if (status == DYNPG_OK)
        memcpy(loops->component, pruning.components.root, mdp->state_count * sizeof(uint32_t));
    arena_free(&arena);
    return status;
}
