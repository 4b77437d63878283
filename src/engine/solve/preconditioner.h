/* A preconditioner for chains that are nearly deterministic: the LU of the diagonal and each row's one large entry.
 * Such a chain can mix very slowly while the pattern of all actions is too dense to factorise; this part of it has
 * only paths and cycles, and no fill-in to speak of. */
#ifndef ENGINE_SOLVE_PRECONDITIONER_H
#define ENGINE_SOLVE_PRECONDITIONER_H

#include "engine/solve/matrix_pattern.h"

typedef struct {
    int size;
    klu_symbolic *order;
    klu_numeric *factors; /* NULL if the chain is not of that kind, or memory is short */
} Preconditioner;

Preconditioner preconditioner_factorise(const MatrixPattern *pattern, const double *entries);

/* The most that it takes. */
double preconditioner_most_bytes(const DynpgMdp *mdp);

/* x ← M⁻¹·x, or with the transpose. */
void preconditioner_solve(const Preconditioner *preconditioner, bool transposed, double *x);

void preconditioner_release(Preconditioner *preconditioner);

#endif
