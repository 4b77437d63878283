/* Exact analysis of policies, apart from any run. Policies are probabilities by pair. */
#ifndef DYNPG_ANALYSIS_H
#define DYNPG_ANALYSIS_H

#include <math.h>

#include "dynpg/solve.h"

DYNPG_BEGIN_PUBLIC

/* At γ = 1 without a horizon, a policy's value is NAN in the states from which it does not end for sure, or takes
 * so long that float64 cannot tell. So are value and gap if ρ starts in such a state, and gap_max if there is any.
 */
typedef struct {
    double value;   /* V^π(ρ) */
    double gap;     /* V*(ρ) − V^π(ρ) */
    double gap_max; /* ‖V* − V^π‖∞ */
} DynpgScore;

/* Evaluates a stationary policy. Fills values, which has states + 1 entries, and q by pair unless it is NULL. */
DynpgStatus dynpg_evaluate(const DynpgMdp *mdp, const DynpgSolution *solution, const double *policy,
                           const DynpgHost *host, double *values, double *q, DynpgScore *score);

/* The same over the solution's horizon, with values and q of time 0. The count of policies is 1, for the same at
 * all times, or the horizon. They are in the order of epochs: number h has h + 1 steps to go, so the last is time
 * 0's. */
DynpgStatus dynpg_evaluate_sequence(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                                    const double *policies, uint64_t count, const DynpgHost *host, double *values,
                                    double *q, DynpgScore *score);

/* Scores count stationary policies, which follow one another, as accurately as dynpg_evaluate but sooner. With the
 * solution's horizon, and not 0, each is played at every step. Fills values, which has states + 1 entries, with the
 * last one's. */
DynpgStatus dynpg_score_policies(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                                 const double *policies, size_t count, const DynpgHost *host, double *values,
                                 DynpgScore *scores);

/* The memory that it may take beyond that of one evaluation. */
double dynpg_scoring_bytes(const DynpgMdp *mdp);

/* Reference points that say whether a gap is large or small. */
typedef struct {
    double optimal_value; /* V*(ρ) */
    double uniform_gap;   /* the uniform policy's; 0 if it is within the resolution, and NAN if it has no value */
    double resolution;    /* the smallest gap that can be told from 0 */
    DynpgScore uniform;   /* as it was measured */
} DynpgGapScale;

/* The horizon is the solution's, or 0. */
DynpgStatus dynpg_gap_scale(const DynpgMdp *mdp, const DynpgSolution *solution, uint64_t horizon,
                            const DynpgHost *host, DynpgGapScale *scale);

/* The share of the uniform policy's gap that a policy with this gap has closed. */
static inline double dynpg_gap_closed(const DynpgGapScale *scale, double gap)
{
    return scale->uniform_gap == 0 && !isnan(gap) ? 1 : 1 - gap / scale->uniform_gap;
}

/* The server's default ε: small enough that the uniform policy does not meet it, however small the values are. */
static inline double dynpg_default_epsilon(const DynpgGapScale *scale)
{
    return scale->uniform_gap > 0 && scale->uniform_gap < 1 ? scale->uniform_gap / 100 : 0.01;
}

/* Evaluates the periodic policy that plays π_{count−1}, …, π_0, one step each, and repeats. The policies are given
 * in the order of their epochs. DYNPG_INVALID at γ = 1. */
DynpgStatus dynpg_evaluate_loop(const DynpgMdp *mdp, const DynpgSolution *solution, const double *policies,
                                uint64_t count, const DynpgHost *host, DynpgScore *score);

typedef enum {
    DYNPG_TRUNCATION,   /* ‖V* − V*_H‖ */
    DYNPG_OPTIMISATION, /* ‖V*_H − V_H‖ */
    DYNPG_VALUE_TERM,   /* ‖V* − V_H‖, equation (7) */
    DYNPG_STATIONARY,   /* ‖V_H − V^{π_H}‖ */
    DYNPG_OVERALL,      /* ‖V* − V^{π_H}‖, equation (6) */
    DYNPG_TERMS,
} DynpgTerm;

/* Proposition 4.1 after H epochs. At γ = 1 the bounds are NAN. */
typedef struct {
    double measured[DYNPG_TERMS], bound[DYNPG_TERMS];
    double epoch_error; /* ε_H = ‖T*V_H − V_{H+1}‖ */
} DynpgErrors;

/* Computes the errors of Proposition 4.1 from Λ, epoch by epoch. One thread at a time may use it. */
typedef struct DynpgDecomposition DynpgDecomposition;

/* NULL without memory. */
DynpgDecomposition *dynpg_decomposition_create(const DynpgMdp *mdp, const DynpgSolution *solution);
void dynpg_decomposition_free(DynpgDecomposition *decomposition);

/* Takes in π_H, and gives the errors at H unless errors is NULL. After the last epoch there is no policy, and the
 * terms that need one are NAN. */
DynpgStatus dynpg_decomposition_add(DynpgDecomposition *decomposition, const double *policy, const DynpgHost *host,
                                    DynpgErrors *errors);

DYNPG_END_PUBLIC

#endif
