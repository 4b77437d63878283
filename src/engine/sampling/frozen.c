#include "engine/sampling/frozen.h"

#include "engine/numeric.h"

/* Racing draws the two apart, so that paired episodes in different states have like outcomes. */
bool frozen_is_joint(const DynpgConfig *config, const DynpgMdp *mdp)
{
    enum { MOST_JOINT_TRANSITIONS = 16384 };
    return mdp->transition_count <= MOST_JOINT_TRANSITIONS && !(config->entropy > 0) && !dynpg_races(config);
}

size_t frozen_policy_bytes(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return sizeof(Alias) * (frozen_is_joint(config, mdp) ? mdp->transition_count
                                                         : (size_t)mdp->pair_count * (config->entropy > 0 ? 2 : 1));
}

static void freeze_jointly(const DynpgRun *run, double *chances, Alias *table)
{
    const DynpgMdp *mdp = run->mdp;
    const uint32_t *first = run->study->simulator.first_of_state;
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++)
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            chances[t] = run->returned[pair] * mdp->probability[t];
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            alias_build(chances + first[s], first[s + 1] - first[s], table + first[s]);
}

DynpgStatus frozen_append(DynpgRun *run, double *chances)
{
    const DynpgMdp *mdp = run->mdp;
    Alias *policy = growing_append(&run->frozen, frozen_policy_bytes(run->config, mdp));
    if (!policy)
        return DYNPG_NO_MEMORY;
    if (frozen_is_joint(run->config, mdp)) {
        freeze_jointly(run, chances, policy);
        return DYNPG_OK;
    }
    double *bonus = (double *)(policy + mdp->pair_count), tau = run->config->entropy;
    for (uint32_t pair = 0; tau > 0 && pair < mdp->pair_count; pair++)
        bonus[pair] = run->returned[pair] > 0 ? -tau * stable_log(run->returned[pair]) : 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            alias_build(run->returned + mdp->first_pair[s], mdp->action_count[s], policy + mdp->first_pair[s]);
    return DYNPG_OK;
}
