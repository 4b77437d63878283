#include "engine/solve/preconditioner.h"

/* The entry that holds most of the row's mass off the diagonal; or the diagonal, if there is none. */
static int32_t large_entry(const MatrixPattern *pattern, const double *entries, uint32_t row)
{
    int32_t diagonal = pattern->start[row], largest = diagonal;
    double mass = 0;
    for (int32_t e = diagonal + 1; e < pattern->start[row + 1]; e++) {
        mass -= entries[e];
        largest = largest == diagonal || entries[e] < entries[largest] ? e : largest;
    }
    return -entries[largest] > 0.9 * mass ? largest : diagonal;
}

typedef struct {
    int32_t *start, *column;
    double *entries;
} Matrix;

static Matrix allocate_matrix(size_t states, Arena *arena)
{
    return (Matrix){arena_scratch(arena, states + 1, sizeof(int32_t)),
                    arena_scratch(arena, 2 * states, sizeof(int32_t)),
                    arena_scratch(arena, 2 * states, sizeof(double))};
}

double preconditioner_most_bytes(const DynpgMdp *mdp)
{
    Arena arena = COUNTING_ARENA;
    allocate_matrix(mdp->state_count, &arena);
    /* On a cycle, a column of L has two entries below the diagonal. */
    return arena_total(&arena) + pattern_lu_bytes(mdp->state_count, 2.0 * mdp->state_count, 3.0 * mdp->state_count);
}

Preconditioner preconditioner_factorise(const MatrixPattern *pattern, const double *entries)
{
    uint32_t states = pattern->mdp->state_count, spread = 0;
    Preconditioner preconditioner = {.size = (int)states};
    for (uint32_t s = 0; s < states; s++) {
        spread +=
            pattern->start[s + 1] > pattern->start[s] + 1 && large_entry(pattern, entries, s) == pattern->start[s];
        if (spread > states / 8)
            return preconditioner;
    }
    Arena arena = {0};
    Matrix kept = allocate_matrix(states, &arena);
    for (uint32_t s = 0; s < states && !arena.failed; s++) {
        int32_t both[] = {pattern->start[s], large_entry(pattern, entries, s)}, count = 1 + (both[1] != both[0]);
        for (int32_t i = 0; i < count; i++) {
            kept.column[kept.start[s] + i] = pattern->column[both[i]];
            kept.entries[kept.start[s] + i] = entries[both[i]];
        }
        kept.start[s + 1] = kept.start[s] + count;
    }
    klu_common settings = pattern_lu_settings();
    preconditioner.order =
        arena.failed ? NULL : klu_analyze(preconditioner.size, kept.start, kept.column, &settings);
    preconditioner.factors =
        preconditioner.order ? klu_factor(kept.start, kept.column, kept.entries, preconditioner.order, &settings)
                             : NULL;
    arena_free(&arena);
    return preconditioner;
}

void preconditioner_solve(const Preconditioner *preconditioner, bool transposed, double *x)
{
    klu_common settings = pattern_lu_settings();
    (transposed ? klu_solve : klu_tsolve)(preconditioner->order, preconditioner->factors, preconditioner->size, 1,
                                          x, &settings);
}

void preconditioner_release(Preconditioner *preconditioner)
{
    klu_common settings = pattern_lu_settings();
    klu_free_numeric(&preconditioner->factors, &settings);
    klu_free_symbolic(&preconditioner->order, &settings);
}
