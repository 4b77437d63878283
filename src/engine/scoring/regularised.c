#include "engine/scoring/regularised.h"

#include <string.h>

#include "engine/parallel.h"
#include "engine/solve/bellman.h"

DynpgStatus regularised_values(const Induction *induction, Evaluator *evaluator, const double *policy,
                               const DynpgHost *host)
{
    evaluator_set_policy(evaluator, policy, host);
    add_entropies(induction->mdp, induction->entropy, policy, evaluator->rewards);
    return evaluator_values(evaluator, induction->values, host);
}

/* V(s) ← τ·log Σ_a exp(Q(s,a)/τ), and the policy that attains it is left in place of Q. Returns the largest change.
 */
static double soft_step(const Induction *induction, const DynpgHost *host)
{
    const DynpgMdp *mdp = induction->mdp;
    bellman_backup(mdp, induction->gamma, induction->values, induction->q, host);
    uint32_t stride = poll_stride(mdp->state_count, 20 * (uint64_t)mdp->pair_count);
    double change = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        offer_turn_at(host, s, stride);
        double *row = induction->q + mdp->first_pair[s], best = -INFINITY, total = 0;
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            best = larger(best, row[a]);
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            total += row[a] = stable_exp((row[a] - best) / induction->entropy);
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            row[a] /= total;
        double value = mdp->action_count[s] ? best + induction->entropy * stable_log(total) : 0;
        change = larger(change, fabs(value - induction->values[s]));
        induction->values[s] = value;
    }
    return change;
}

/* Soft policy iteration is Newton's method. Its values rise in every round, until they are rounding. */
static DynpgStatus iterate_soft_policies(const Induction *induction, Scorer *scorer, const DynpgHost *host)
{
    uint32_t states = induction->mdp->state_count;
    double *values = memcpy(induction->values, scorer->solution->values, states * sizeof(double));
    for (double before = -INFINITY; !host_interrupted(host);) {
        double residual = soft_step(induction, host), sum = 0;
        DynpgStatus status = regularised_values(induction, &scorer->evaluator, induction->q, host);
        for (uint32_t s = 0; s < states; s++)
            sum += values[s];
        double goal = evaluator_accuracy(induction->gamma) * (1 - induction->gamma) * max_norm(values, states);
        if (status != DYNPG_OK || residual <= goal || !(sum > before))
            return status;
        before = sum;
    }
    return DYNPG_INTERRUPTED;
}

DynpgStatus regularised_optimum(const Induction *induction, uint64_t horizon, Scorer *scorer, const DynpgHost *host)
{
    if (!horizon)
        return iterate_soft_policies(induction, scorer, host);
    induction_restart(induction);
    for (uint64_t h = 0; h < horizon; h++) {
        if (host_interrupted(host))
            return DYNPG_INTERRUPTED;
        soft_step(induction, host);
    }
    return DYNPG_OK;
}
