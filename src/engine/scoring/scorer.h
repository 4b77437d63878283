/* Compares policies with the optimum. */
#ifndef ENGINE_SCORING_SCORER_H
#define ENGINE_SCORING_SCORER_H

#include "dynpg/analysis.h"
#include "engine/solve/evaluator.h"

typedef struct {
    const DynpgSolution *solution;
    Evaluator evaluator;
    double *values; /* [states + 1]: of the last policy */
} Scorer;

/* The pattern must be laid out for all actions. Check arena->failed afterwards. */
void scorer_allocate(Scorer *scorer, const MatrixPattern *pattern, const DynpgSolution *solution, Arena *arena);

DynpgStatus scorer_score(Scorer *scorer, const double *policy, const DynpgHost *host, DynpgScore *score);

/* The smallest gap that can be told from 0. The horizon is the solution's. */
double gap_resolution(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon);

/* The same for the last policy. At γ = 1 it is coarser if that policy's episodes are long. */
double scorer_resolution(const Scorer *scorer);

DynpgScore score_of(const DynpgMdp *mdp, const DynpgSolution *solution, const double *values);

#endif
