/* The coarse level of a two-level preconditioner, for chains that mix slowly and are too large to factorise, such
 * as a large grid at a discount near 1. Sweeps remove the errors that differ between neighbours. What they leave is
 * nearly constant on small groups of states, and the chain of those groups can be factorised. */
#ifndef ENGINE_SOLVE_COARSE_H
#define ENGINE_SOLVE_COARSE_H

#include "engine/solve/matrix_pattern.h"

typedef struct {
    Arena arena;
    uint32_t states;
    int size;
    uint32_t *group;             /* [states] */
    double *share;               /* [states]: in its group */
    double *by_group, *residual; /* workspace */
    klu_symbolic *order;
    klu_numeric *factors; /* NULL if even the groups fill in too much, or memory is short */
} Coarse;

Coarse coarse_factorise(const MatrixPattern *pattern, const double *entries, const DynpgHost *host);

/* The most that it takes with so many entries in the pattern, apart from its factors. */
double coarse_most_bytes(const DynpgMdp *mdp, size_t entries);

/* x += P·(RAP)⁻¹·R·residual, or with the transposes. R averages over each group by the shares, and P copies a
 * group's number to its states. */
void coarse_correct(const Coarse *coarse, bool transposed, const double *residual, double *x);

void coarse_release(Coarse *coarse);

#endif
