/* Values under the objective that entropy regularises, in which each reward r becomes r − τ·log π(a|s). Both
 * functions need γ < 1 or a horizon, and leave their result in the induction's values. */
#ifndef ENGINE_SCORING_REGULARISED_H
#define ENGINE_SCORING_REGULARISED_H

#include "engine/scoring/scorer.h"
#include "engine/scoring/sequence.h"

/* V_τ^π of a stationary policy, from a guess in the values. It becomes the evaluator's policy. */
DynpgStatus regularised_values(const Induction *induction, Evaluator *evaluator, const double *policy,
                               const DynpgHost *host);

/* V*_τ, for τ > 0. Without a horizon it uses the scorer's evaluator. */
DynpgStatus regularised_optimum(const Induction *induction, uint64_t horizon, Scorer *scorer,
                                const DynpgHost *host);

#endif
