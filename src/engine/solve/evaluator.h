/* Exact evaluation of stationary policies: by sparse LU where that is cheap or the Markov chain mixes slowly, else
 * by iteration. If the pattern is laid out for all actions, a result depends only on the policy and the first
 * guess, not on earlier calls.
 *
 * At γ = 1 the matrix is that of jump_chain.h, and a lost state has the value NAN. */
#ifndef ENGINE_SOLVE_EVALUATOR_H
#define ENGINE_SOLVE_EVALUATOR_H

#include "engine/solve/jump_chain.h"

typedef struct {
    const MatrixPattern *pattern;
    double gamma;
    double *entries;    /* of I − γP_π */
    double *by_columns; /* a twin's copy of them */
    double *rewards;    /* [states]: r_π */
    double *workspace;
    JumpChain *chain; /* NULL below γ = 1 */
    klu_symbolic *own_order;
    klu_numeric *factors;
    bool order_was_sought, factors_are_current;
    /* One level was too slow, so the next systems start with the two-level preconditioner, or at γ = 1 with LU. If
     * the pattern is laid out for all actions, that holds only for this policy. */
    bool has_stalled, needs_lu;
    uint64_t work; /* spent since evaluator_take_work */
} Evaluator;

/* Room for this many entries of the matrix. Check arena->failed afterwards. */
void evaluator_allocate(Evaluator *evaluator, const MatrixPattern *pattern, double gamma, size_t entries,
                        Arena *arena);

/* The policy is probabilities by pair, or NULL for the deterministic policy in pattern->choice. */
void evaluator_set_policy(Evaluator *evaluator, const double *policy, const DynpgHost *host);

/* A second evaluator of the same matrix, to work at the same time. Call evaluator_follow after each change. */
void evaluator_allocate_twin(Evaluator *twin, const Evaluator *evaluator, Arena *arena);
static inline void evaluator_follow(Evaluator *twin)
{
    twin->factors_are_current = twin->has_stalled = twin->needs_lu = false;
}

/* V^π = (I − γP_π)⁻¹·r_π, starting from a guess in values. */
DynpgStatus evaluator_values(Evaluator *evaluator, double *values, const DynpgHost *host);

/* dᵀ = startᵀ·(I − γP_π)⁻¹ on the non-terminal states, starting from a guess in visits. Unless LU is
 * cheap, this needs a twin and pattern_transpose. All are NAN if it starts in a lost state. */
DynpgStatus evaluator_visits(Evaluator *evaluator, const double *start, double *visits, const DynpgHost *host);

/* How far a result may be from the true one, as a share of its largest entry. At γ = 1 it is the least that
 * any policy has, and holds for episodes of some hundred moves. */
double evaluator_accuracy(double gamma);

/* The same for episodes of this length, which stands for 1/(1−γ). */
double evaluator_accuracy_over(double length);

/* The same for the policy that is set. */
double evaluator_policy_accuracy(const Evaluator *evaluator);

/* Frees the factors. Also call it after the pattern is laid out again. */
void evaluator_release(Evaluator *evaluator);

static inline uint64_t evaluator_take_work(Evaluator *evaluator)
{
    uint64_t work = evaluator->work;
    evaluator->work = 0;
    return work;
}

#endif
