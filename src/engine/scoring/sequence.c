#include "engine/scoring/sequence.h"

#include <string.h>

#include "engine/parallel.h"
#include "engine/solve/bellman.h"

const double *sequence_policy(const Sequence *sequence, const DynpgMdp *mdp, uint64_t h)
{
    if (h < sequence->count)
        return sequence->policies + h * mdp->pair_count;
    return h == sequence->count ? sequence->next : sequence->rest;
}

void add_entropies(const DynpgMdp *mdp, double entropy, const double *policy, double *by_state)
{
    for (uint32_t s = 0; entropy > 0 && s < mdp->state_count; s++)
        if (mdp->action_count[s])
            by_state[s] += entropy * (policy ? entropy_of(policy + mdp->first_pair[s], mdp->action_count[s])
                                             : stable_log(mdp->action_count[s]));
}

void induction_restart(const Induction *induction)
{
    memset(induction->values, 0, (induction->mdp->state_count + (size_t)1) * sizeof(double));
}

void induction_step(const Induction *induction, const double *policy, const DynpgHost *host)
{
    bellman_backup(induction->mdp, induction->gamma, induction->values, induction->q, host);
    bellman_average(induction->mdp, induction->q, policy, induction->values);
    add_entropies(induction->mdp, induction->entropy, policy, induction->values);
}

DynpgStatus sequence_evaluate(const Sequence *sequence, const Induction *induction, const DynpgHost *host)
{
    induction_restart(induction);
    for (uint64_t h = 0; h < sequence->horizon; h++) {
        if (host_interrupted(host))
            return DYNPG_INTERRUPTED;
        induction_step(induction, sequence_policy(sequence, induction->mdp, h), host);
    }
    return DYNPG_OK;
}
