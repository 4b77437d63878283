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

void pattern_allocate(MatrixPattern *pattern, const DynpgMdp *mdp, Arena *arena)
{
    size_t states = mdp->state_count;
    *pattern = (MatrixPattern){.mdp = mdp, .entry_count = fewer(states + mdp->transition_count, states * states)};
    pattern->start = arena_scratch(arena, states + 1, sizeof *pattern->start);
    pattern->column = arena_scratch(arena, states + mdp->transition_count, sizeof *pattern->column);
    pattern->entry = arena_scratch(arena, mdp->transition_count, sizeof *pattern->entry);
    pattern->marks = arena_scratch(arena, 2 * states, sizeof *pattern->marks);
}

void pattern_lay_out(MatrixPattern *pattern, const uint32_t *choice, const DynpgHost *host)
{
    const DynpgMdp *mdp = pattern->mdp;
    int32_t *last_entry = pattern->marks, used = 0;
    pattern_release(pattern);
    pattern->choice = choice;
    memset(last_entry, -1, mdp->state_count * sizeof *last_entry);
    uint32_t stride = poll_stride(mdp->state_count, mdp->transition_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        offer_turn_at(host, s, stride);
        int32_t row = pattern->start[s] = last_entry[s] = used;
        pattern->column[used++] = (int32_t)s;
        uint32_t first, end = pattern_pairs(pattern, s, &first);
        for (uint32_t t = mdp->first_transition[first]; t < mdp->first_transition[end]; t++) {
            uint32_t next = mdp->next[t];
            if (mdp->can_end ? !mdp->action_count[next] : next == mdp->state_count) {
                pattern->entry[t] = NO_ENTRY;
                continue;
            }
            if (last_entry[next] < row) {
                last_entry[next] = used;
                pattern->column[used++] = (int32_t)next;
            }
            pattern->entry[t] = (uint32_t)last_entry[next];
        }
    }
    pattern->start[mdp->state_count] = used;
    pattern->entry_count = (size_t)used;
}

/* Whether every level of a breadth-first search is narrow, as on a grid or a line. A random graph has a
 * level as wide as itself, fills in completely, and would even take long to order. Longer rows are not followed. */
static bool is_narrow(const MatrixPattern *pattern, double widest, double longest_row, int32_t *marks)
{
    int32_t states = (int32_t)pattern->mdp->state_count, *seen = marks, *queue = seen + states;
    int32_t head = 0, tail = 0;
    memset(seen, 0, (size_t)states * sizeof *seen);
    for (int32_t root = 0; root < states; root++) {
        if (!seen[root])
            seen[queue[tail++] = root] = 1;
        while (head < tail) {
            if (tail - head > widest)
                return false;
            for (int32_t level_end = tail; head < level_end; head++) {
                int32_t first = pattern->start[queue[head]], end = pattern->start[queue[head] + 1];
                for (int32_t e = end - first > longest_row ? end : first; e < end; e++)
                    if (!seen[pattern->column[e]])
                        seen[queue[tail++] = pattern->column[e]] = 1;
            }
        }
    }
    return true;
}

bool pattern_is_quick_to_order(const MatrixPattern *pattern, int32_t *marks)
{
    double states = pattern->mdp->state_count;
    /* AMD sets rows beyond this length aside, such as that of a state which restarts anywhere. */
    return states <= MOST_RANDOM_STATES || is_narrow(pattern, states / 16, 10 * sqrt(states), marks);
}

void pattern_consider_lu(MatrixPattern *pattern, bool mixes_slowly)
{
    uint32_t states = pattern->mdp->state_count;
    double slowness = mixes_slowly ? SLOWNESS : 1,
           operations = slowness * OPERATIONS_PER_ENTRY * pattern->start[states];
    if (states <= ALWAYS_ORDERED || (operations <= slowness * slowness * LARGEST_CHEAP_LU &&
                                     is_narrow(pattern, sqrt(32.0 * states), INFINITY, pattern->marks)))
        pattern->cheap_lu = pattern_order(pattern, operations);
}

/* From klu_analyze.c and amd_order.c. */
static double ordering_bytes(double states, double entries) { return 2048 + 84 * states + 18 * entries; }

void pattern_prepare(MatrixPattern *pattern, const DynpgMdp *mdp, const DynpgHost *host, Arena *arena)
{
    const double most_cheap_entries = (double)LARGEST_CHEAP_LU / OPERATIONS_PER_ENTRY;
    pattern_allocate(pattern, mdp, arena);
    if (mdp->state_count <= most_cheap_entries)
        arena_expect(arena,
                     ordering_bytes(mdp->state_count, smaller((double)pattern->entry_count, most_cheap_entries)));
    if (arena->failed)
        return;
    pattern_lay_out(pattern, NULL, host);
    pattern_consider_lu(pattern, false);
}

void pattern_split(MatrixPattern *pattern, Arena *arena)
{
    const DynpgMdp *mdp = pattern->mdp;
    if (pattern->cheap_lu)
        return;
    pattern->upper = arena_scratch(arena, mdp->state_count, sizeof *pattern->upper);
    int32_t *before = pattern->marks, *place = before + mdp->state_count;
    for (int32_t s = 0; !arena->failed && s < (int32_t)mdp->state_count; s++) {
        int32_t first = place[s] = pattern->start[s], count = pattern->start[s + 1] - first, filled = first + 1;
        memcpy(before, pattern->column + first, (size_t)count * sizeof *before);
        for (int side = 0; side < 2; side++) {
            pattern->upper[s] = filled;
            for (int32_t i = 1; i < count; i++)
                if ((before[i] > s) == side)
                    pattern->column[place[before[i]] = filled++] = before[i];
        }
        uint32_t end = mdp->first_transition[mdp->first_pair[s + 1]];
        for (uint32_t t = mdp->first_transition[mdp->first_pair[s]]; t < end; t++)
            if (pattern->entry[t] != NO_ENTRY)
                pattern->entry[t] = (uint32_t)place[mdp->next[t]];
    }
}

void pattern_transpose(MatrixPattern *pattern, Arena *arena)
{
    size_t states = pattern->mdp->state_count, entries = pattern->entry_count;
    Columns columns = pattern->columns =
        (Columns){arena_scratch(arena, states + 1, sizeof(int32_t)), arena_scratch(arena, entries, sizeof(int32_t)),
                  arena_scratch(arena, entries, sizeof(uint32_t))};
    int32_t *filled = pattern->marks;
    if (pattern->upper || (arena->only_counts && !pattern->cheap_lu))
        pattern->columns.upper = arena_scratch(arena, states, sizeof(int32_t));
    if (arena->failed)
        return;
    for (size_t e = 0; e < entries; e++)
        columns.start[pattern->column[e] + 1]++;
    for (size_t s = 0; s < states; s++) {
        columns.start[s + 1] += columns.start[s];
        filled[s] = columns.start[s];
    }
    for (int32_t s = 0; s < (int32_t)states; s++) {
        if (pattern->upper)
            pattern->columns.upper[s] = filled[s] + 1;
        for (int32_t e = pattern->start[s]; e < pattern->start[s + 1]; e++) {
            int32_t place = pattern->column[e] == s ? columns.start[s] : ++filled[pattern->column[e]];
            columns.row[place] = s;
            columns.entry[place] = (uint32_t)e;
        }
    }
}

klu_common pattern_lu_settings(void)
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

klu_symbolic *pattern_order_entries(const DynpgMdp *mdp, int size, int32_t *start, int32_t *column,
                                    double most_operations)
{
    if (start[size] > MOST_ORDERED_ENTRIES)
        return NULL;
    klu_common settings = pattern_lu_settings();
    klu_symbolic *order = klu_analyze(size, start, column, &settings);
    if (order && (order->est_flops > smaller(most_operations, MOST_LU_OPERATIONS) || order->lnz > most_fill(mdp)))
        klu_free_symbolic(&order, &settings);
    return order;
}

klu_symbolic *pattern_order(const MatrixPattern *pattern, double most_operations)
{
    return pattern_order_entries(pattern->mdp, (int)pattern->mdp->state_count, pattern->start, pattern->column,
                                 most_operations);
}

double pattern_lu_bytes(double states, double entries, double fill)
{
    /* From klu_factor.c. L and U have an index and a number for each entry. */
    return larger(ordering_bytes(states, entries), 2048 + 136 * states + 12 * entries + 24 * fill);
}

double pattern_most_lu_bytes(const DynpgMdp *mdp, size_t entries)
{
    return pattern_lu_bytes((double)fewer(mdp->state_count, MOST_ORDERED_ENTRIES),
                            (double)fewer(entries, MOST_ORDERED_ENTRIES), most_fill(mdp));
}

void pattern_release(MatrixPattern *pattern)
{
    klu_common settings = pattern_lu_settings();
    klu_free_symbolic(&pattern->cheap_lu, &settings);
}
