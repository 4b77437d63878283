/* A softmax policy whose logits are the evidence for each action: its advantage over the state's leading action, in
 * units of its standard error. So steps work alike at any scale of the rewards.
 *
 * A step is one of the natural gradient with entropy, θ += η·(Â − τ·θ), which for η = 1/(τ·n) keeps τ·θ at the mean
 * of n advantages Â. To carry θ over to the next epoch is to go on with that mean, while older epochs count for
 * less. */
#ifndef ENGINE_POLICIES_EVIDENCE_H
#define ENGINE_POLICIES_EVIDENCE_H

#include "dynpg/mdp.h"
#include "engine/arena.h"

/* Of one pair. Advantages mean something only as differences within a state. */
typedef struct {
    double recent;           /* the running mean of its advantages */
    double variance;         /* of one of them */
    double weight, squares;  /* the sums of their weights, and of the weights' squares */
    double settled;          /* the advantage some epochs ago, from shorter and so less noisy episodes */
    double advantage, error; /* the best estimate from both, and its standard error */
} PairEvidence;

typedef struct {
    const DynpgMdp *mdp;
    PairEvidence *pairs;
    uint32_t *leaders; /* [states]: the action with the largest advantage, counted within its state */
    double *drift;     /* how far advantages have moved since they settled, as a share of one draw's variance */
} Evidence;

/* θ = 0. Check arena->failed afterwards. */
void evidence_allocate(Evidence *evidence, const DynpgMdp *mdp, Arena *arena);

/* Each sets θ₀ of an epoch: the first to 0, and the second to the last epoch's θ, with its draws down-weighted. */
void evidence_clear(Evidence *evidence);
void evidence_carry_over(Evidence *evidence, uint64_t epoch);

/* Writes the state's leading pair, then all the others or only those that may still prove better. Returns how many.
 */
uint32_t evidence_contenders(const Evidence *evidence, uint32_t state, bool takes_all, uint32_t *pairs);

/* One step, from the returns of such pairs. The lead may have passed to another of them since they were chosen. */
void evidence_step(Evidence *evidence, uint32_t state, const uint32_t *pairs, const double *returns,
                   uint32_t count);

/* Measures the drift, and with it weighs the recent evidence against the settled. */
void evidence_weigh(Evidence *evidence);

/* Probabilities by pair; or those of the greedy policy, which is the limit at a temperature of 0. */
void evidence_policy(const Evidence *evidence, bool is_greedy, double *policy);

#endif
