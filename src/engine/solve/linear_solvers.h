/* Iterative solution of A·x = b and Aᵀ·x = b, where A = I − γP_π. */
#ifndef ENGINE_SOLVE_LINEAR_SOLVERS_H
#define ENGINE_SOLVE_LINEAR_SOLVERS_H

#include "engine/solve/coarse.h"
#include "engine/solve/preconditioner.h"

enum { ITERATE_VECTORS = 8 };

typedef struct {
    const DynpgMdp *mdp;
    const int32_t *start, *column; /* of the matrix to solve with; each row begins with its diagonal */
    const double *entries;
    bool transposed; /* whether that is Aᵀ */
    const double *right;
    double *x;
    double *workspace; /* [ITERATE_VECTORS · states] */
    const DynpgHost *host;
    /* Preconditioners, of which at most one is not NULL. */
    const Dominant *dominant;
    const Coarse *coarse;
} System;

/* ‖b − A·x‖∞ */
double iterate_residual(const System *system);

/* BiCGSTAB, until the residual is below the goal or so many products with A are spent. It follows
 * iterate_residual, whose result it takes, and returns the new one. x changes only for the better. */
double iterate_krylov(const System *system, double residual, double goal, unsigned products);

/* A Gauss-Seidel sweep in each direction: slow, but it converges whatever the chain. */
void iterate_sweep(const System *system);

/* Richardson's iteration, which wastes no product, for as long as it converges quickly. Returns and leaves the
 * residual, as iterate_residual does. */
double iterate_relax(const System *system, double gamma, double goal);

#endif
