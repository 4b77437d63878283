#include "engine/dominant.h"

/* The entry that holds most of the row's mass off the diagonal; or the diagonal, if there is none. */
static int32_t large_entry(const Chain *chain, const double *entries, uint32_t row)
{
    int32_t diagonal = chain->start[row], largest = diagonal;
    double mass = 0;
    for (int32_t e = diagonal + 1; e < chain->start[row + 1]; e++) {
        mass -= entries[e];
        largest = largest == diagonal || entries[e] < entries[largest] ? e : largest;
    }
    return -entries[largest] > 0.9 * mass ? largest : diagonal;
}

Dominant dominant_factorise(const Chain *chain, const double *entries)
{
    uint32_t states = chain->mdp->state_count, spread = 0;
    Dominant dominant = {.size = (int)states};
    for (uint32_t s = 0; s < states; s++) {
        spread += chain->start[s + 1] > chain->start[s] + 1 && large_entry(chain, entries, s) == chain->start[s];
        if (spread > states / 8)
            return dominant;
    }
    Arena arena = {0};
    int32_t *start = arena_scratch(&arena, (size_t)states + 1, sizeof *start),
            *column = arena_scratch(&arena, 2 * (size_t)states, sizeof *column);
    double *kept = arena_scratch(&arena, 2 * (size_t)states, sizeof *kept);
    for (uint32_t s = 0; s < states && !arena.failed; s++) {
        int32_t both[] = {chain->start[s], large_entry(chain, entries, s)}, count = 1 + (both[1] != both[0]);
        for (int32_t i = 0; i < count; i++) {
            column[start[s] + i] = chain->column[both[i]];
            kept[start[s] + i] = entries[both[i]];
        }
        start[s + 1] = start[s] + count;
    }
    klu_common settings = chain_lu_settings();
    dominant.order = arena.failed ? NULL : klu_analyze(dominant.size, start, column, &settings);
    dominant.factors = dominant.order ? klu_factor(start, column, kept, dominant.order, &settings) : NULL;
    arena_free(&arena);
    return dominant;
}

void dominant_solve(const Dominant *dominant, bool transposed, double *x)
{
    klu_common settings = chain_lu_settings();
    (transposed ? klu_solve : klu_tsolve)(dominant->order, dominant->factors, dominant->size, 1, x, &settings);
}

void dominant_release(Dominant *dominant)
{
    klu_common settings = chain_lu_settings();
    klu_free_numeric(&dominant->factors, &settings);
    klu_free_symbolic(&dominant->order, &settings);
}
