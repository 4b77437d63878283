/* Scores many stationary policies on one MDP. What they share, such as the order of elimination, is found once. */
#ifndef DYNPG_SCORER_H
#define DYNPG_SCORER_H

#include "dynpg/analysis.h"

DYNPG_BEGIN_PUBLIC

/* Scores count policies, which follow one another, as accurately as dynpg_evaluate does each. With the solution's
 * horizon, and not 0, each is played at every step. Fills values, which has states + 1 entries, with the last
 * one's. */
DynpgStatus dynpg_score_policies(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                                 const double *policies, size_t count, const DynpgHost *host, double *values,
                                 DynpgScore *scores);

/* The memory that it may take beyond that of one evaluation. */
double dynpg_scoring_bytes(const DynpgMdp *mdp);

DYNPG_END_PUBLIC

#endif
