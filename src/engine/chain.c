#include "engine/chain.h"

#include <string.h>

enum {
    ALWAYS_ORDERED = 128,       /* states */
    OPERATIONS_PER_ENTRY = 250, /* what iterating costs on a chain that mixes quickly */
    SLOWNESS = 6,               /* and how many times that, at least, on one that does not */
    LARGEST_CHEAP_LU = 50000000,
};

void chain_allocate(Chain *chain, const DynpgMdp *mdp, Arena *arena)
{
    size_t states = mdp->state_count;
    *chain = (Chain){.mdp = mdp};
    chain->start = arena_scratch(arena, states + 1, sizeof *chain->start);
    chain->column = arena_scratch(arena, states + mdp->transition_count, sizeof *chain->column);
    chain->entry = arena_scratch(arena, mdp->transition_count, sizeof *chain->entry);
    chain->marks = arena_scratch(arena, 2 * states, sizeof *chain->marks);
}

void chain_lay_out(Chain *chain, const uint32_t *choice)
{
    const DynpgMdp *mdp = chain->mdp;
    int32_t *last_entry = chain->marks, used = 0;
    chain_release(chain);
    chain->choice = choice;
    memset(last_entry, -1, mdp->state_count * sizeof *last_entry);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        int32_t row = chain->start[s] = last_entry[s] = used;
        chain->column[used++] = (int32_t)s;
        uint32_t first, end = chain_pairs(chain, s, &first);
        for (uint32_t t = mdp->first_transition[first]; t < mdp->first_transition[end]; t++) {
            uint32_t next = mdp->next[t];
            if (mdp->can_end ? !mdp->action_count[next] : next == mdp->state_count) {
                chain->entry[t] = NO_ENTRY;
                continue;
            }
            if (last_entry[next] < row) {
                last_entry[next] = used;
                chain->column[used++] = (int32_t)next;
            }
            chain->entry[t] = (uint32_t)last_entry[next];
        }
    }
    chain->start[mdp->state_count] = used;
}

/* Whether every level of a breadth-first search is narrow, as on a grid or a line. A random graph has a
 * level as wide as itself, fills in completely, and would even take long to order. */
static bool is_narrow(const Chain *chain)
{
    int32_t states = (int32_t)chain->mdp->state_count, *seen = chain->marks, *queue = seen + states;
    int32_t head = 0, tail = 0;
    memset(seen, 0, (size_t)states * sizeof *seen);
    for (int32_t root = 0; root < states; root++) {
        if (!seen[root])
            seen[queue[tail++] = root] = 1;
        while (head < tail) {
            if ((int64_t)(tail - head) * (tail - head) > 32 * (int64_t)states)
                return false;
            for (int32_t level_end = tail; head < level_end; head++)
                for (int32_t e = chain->start[queue[head]]; e < chain->start[queue[head] + 1]; e++)
                    if (!seen[chain->column[e]])
                        seen[queue[tail++] = chain->column[e]] = 1;
        }
    }
    return true;
}

void chain_consider_lu(Chain *chain, bool mixes_slowly)
{
    uint32_t states = chain->mdp->state_count;
    double slowness = mixes_slowly ? SLOWNESS : 1,
           operations = slowness * OPERATIONS_PER_ENTRY * chain->start[states];
    if (states <= ALWAYS_ORDERED || (operations <= slowness * slowness * LARGEST_CHEAP_LU && is_narrow(chain)))
        chain->cheap_lu = chain_order(chain, operations);
}

bool chain_prepare(Chain *chain, const DynpgMdp *mdp, Arena *arena)
{
    chain_allocate(chain, mdp, arena);
    if (arena->failed)
        return false;
    chain_lay_out(chain, NULL);
    chain_consider_lu(chain, false);
    return true;
}

void chain_transpose(Chain *chain, Arena *arena)
{
    size_t states = chain->mdp->state_count, entries = (size_t)chain->start[states];
    Columns columns = chain->columns =
        (Columns){arena_scratch(arena, states + 1, sizeof(int32_t)), arena_scratch(arena, entries, sizeof(int32_t)),
                  arena_scratch(arena, entries, sizeof(uint32_t))};
    int32_t *filled = chain->marks;
    if (arena->failed)
        return;
    for (size_t e = 0; e < entries; e++)
        columns.start[chain->column[e] + 1]++;
    for (size_t s = 0; s < states; s++) {
        columns.start[s + 1] += columns.start[s];
        filled[s] = columns.start[s];
    }
    for (int32_t s = 0; s < (int32_t)states; s++)
        for (int32_t e = chain->start[s]; e < chain->start[s + 1]; e++) {
            int32_t place = chain->column[e] == s ? columns.start[s] : ++filled[chain->column[e]];
            columns.row[place] = s;
            columns.entry[place] = (uint32_t)e;
        }
}

klu_common chain_lu_settings(void)
{
    klu_common settings;
    klu_defaults(&settings);
    /* The matrix is diagonally dominant. Always pivoting on the diagonal is stable, and keeps the bits
     * independent of the policy that was factorised first. */
    settings.tol = 1e-100;
    settings.scale = -1;
    return settings;
}

klu_symbolic *chain_order(const Chain *chain, double most_operations)
{
    klu_common settings = chain_lu_settings();
    klu_symbolic *order = klu_analyze((int)chain->mdp->state_count, chain->start, chain->column, &settings);
    if (order && order->est_flops > most_operations)
        klu_free_symbolic(&order, &settings);
    return order;
}

void chain_release(Chain *chain)
{
    klu_common settings = chain_lu_settings();
    klu_free_symbolic(&chain->cheap_lu, &settings);
}
