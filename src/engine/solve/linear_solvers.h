/* Iterative solution of A·x = b and Aᵀ·x = b, where A = I − γP_π. */
#ifndef ENGINE_SOLVE_LINEAR_SOLVERS_H
#define ENGINE_SOLVE_LINEAR_SOLVERS_H

#include "engine/solve/coarse.h"
#include "engine/solve/preconditioner.h"

enum { SOLVER_VECTORS = 8 };

typedef struct {
    const DynpgMdp *mdp;
    const int32_t *start, *column; /* of the matrix to solve with; each row begins with its diagonal */
    const double *entries;
    bool transposed; /* whether that is Aᵀ */
    const double *right;
    double *x;
    double *workspace; /* [SOLVER_VECTORS · states] */
    const DynpgHost *host;
    const int32_t *upper; /* if the rows are split, as in matrix_pattern.h */
    /* Preconditioners, of which at most one is not NULL. Without one, split rows are swept. */
    const Preconditioner *preconditioner;
    const Coarse *coarse;
    bool is_rough; /* a few digits will do, and even those may be out of reach */
} LinearSystem;

/* ‖b − A·x‖∞ */
double linear_residual(const LinearSystem *system);

/* BiCGSTAB, until the residual is below the goal or so many products with A are spent. It follows
 * linear_residual, whose result it takes, and returns the new one. x changes only for the better. */
double linear_krylov(const LinearSystem *system, double residual, double goal, unsigned products);

/* A Gauss-Seidel sweep in each direction: slow, but it converges whatever the chain. */
void linear_sweep(const LinearSystem *system);

/* Richardson's iteration, which wastes no product, for as long as it converges quickly. Returns and leaves the
 * residual, as linear_residual does. */
double linear_relax(const LinearSystem *system, double gamma, double goal);

#endif
