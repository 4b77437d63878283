#include "engine/solve/matrix_pattern.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"

enum {
    ALWAYS_ORDERED = 128,       /* states */
    OPERATIONS_PER_ENTRY = 250, /* what iterating costs on a chain that mixes quickly */
    SLOWNESS = 6,               /* and how many times that, at least, on one that does not */
    LARGEST_CHEAP_LU = 50000000,
    /* Ordering and factorising cannot be interrupted, so both stay near a second. */
    MOST_ORDERED_ENTRIES = 8000000,
    MOST_LU_OPERATIONS = 2000000000,
};

void chain_allocate(Chain *chain, const DynpgMdp *mdp, Arena *arena)
{
    size_t states = mdp->state_count;
    *chain = (Chain){.mdp = mdp, .entry_count = fewer(states + mdp->transition_count, states * states)};
    chain->start = arena_scratch(arena, states + 1, sizeof *chain->start);
    chain->column = arena_scratch(arena, states + mdp->transition_count, sizeof *chain->column);
    chain->entry = arena_scratch(arena, mdp->transition_count, sizeof *chain->entry);
    chain->marks = arena_scratch(arena, 2 * states, sizeof *chain->marks);
}

void chain_lay_out(Chain *chain, const uint32_t *choice, const DynpgHost *host)
{
    const DynpgMdp *mdp = chain->mdp;
    int32_t *last_entry = chain->marks, used = 0;
    chain_release(chain);
    chain->choice = choice;
    memset(last_entry, -1, mdp->state_count * sizeof *last_entry);
    uint32_t stride = poll_stride(mdp->state_count, mdp->transition_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        offer_turn_at(host, s, stride);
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
    chain->entry_count = (size_t)used;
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

/* From klu_analyze.c and amd_order.c. */
static double ordering_bytes(double states, double entries) { return 2048 + 84 * states + 18 * entries; }

void chain_prepare(Chain *chain, const DynpgMdp *mdp, const DynpgHost *host, Arena *arena)
{
    const double most_cheap_entries = (double)LARGEST_CHEAP_LU / OPERATIONS_PER_ENTRY;
    chain_allocate(chain, mdp, arena);
    if (mdp->state_count <= most_cheap_entries)
        arena_expect(arena,
                     ordering_bytes(mdp->state_count, smaller((double)chain->entry_count, most_cheap_entries)));
    if (arena->failed)
        return;
    chain_lay_out(chain, NULL, host);
    chain_consider_lu(chain, false);
}

void chain_transpose(Chain *chain, Arena *arena)
{
    size_t states = chain->mdp->state_count, entries = chain->entry_count;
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
    /* With those pivots the ordering knows the fill, so the factors need no room to spare. */
    settings.initmem_amd = 1;
    return settings;
}

/* Entries of L. A column with c of them below the diagonal takes 2c² operations, so the sum is largest where all
 * are equal. And an ordering is of no use if it is much worse than the states' own. */
static double most_fill(const DynpgMdp *mdp)
{
    double states = mdp->state_count;
    double column = smaller(sqrt(MOST_LU_OPERATIONS / (2 * states)), 8 + 4.0 * mdp->envelope_width);
    return states * (1 + smaller(column, states / 2));
}

klu_symbolic *chain_order_pattern(const DynpgMdp *mdp, int size, int32_t *start, int32_t *column,
                                  double most_operations)
{
    if (start[size] > MOST_ORDERED_ENTRIES)
        return NULL;
    klu_common settings = chain_lu_settings();
    klu_symbolic *order = klu_analyze(size, start, column, &settings);
    if (order && (order->est_flops > smaller(most_operations, MOST_LU_OPERATIONS) || order->lnz > most_fill(mdp)))
        klu_free_symbolic(&order, &settings);
    return order;
}

klu_symbolic *chain_order(const Chain *chain, double most_operations)
{
    return chain_order_pattern(chain->mdp, (int)chain->mdp->state_count, chain->start, chain->column,
                               most_operations);
}

double chain_lu_bytes(double states, double entries, double fill)
{
    /* From klu_factor.c. L and U have an index and a number for each entry. */
    return larger(ordering_bytes(states, entries), 2048 + 136 * states + 12 * entries + 24 * fill);
}

double chain_most_lu_bytes(const DynpgMdp *mdp, size_t entries)
{
    return chain_lu_bytes((double)fewer(mdp->state_count, MOST_ORDERED_ENTRIES),
                          (double)fewer(entries, MOST_ORDERED_ENTRIES), most_fill(mdp));
}

void chain_release(Chain *chain)
{
    klu_common settings = chain_lu_settings();
    klu_free_symbolic(&chain->cheap_lu, &settings);
}
