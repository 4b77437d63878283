#include "engine/run/idling.h"

#include <string.h>

#include "engine/solve/ending.h"

static bool idles(const DynpgMdp *mdp, uint32_t state, uint32_t pair)
{
    for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
        if (mdp->next[t] != state && mdp->probability[t] > 0)
            return false;
    return net_reward(mdp, pair) == 0;
}

void charge_for_idling(DynpgStudy *study)
{
    const DynpgConfig *config = &study->config;
    const DynpgMdp *mdp = study->mdp;
    if (config->gamma < 1 || config->horizon || config->gradient != DYNPG_SAMPLED ||
        config->schedule.kind != DYNPG_AUTO)
        return;
    DynpgMdp *charged = arena_struct(&study->arena, sizeof *charged);
    double *reward = arena_scratch(&study->arena, mdp->transition_count, sizeof *reward);
    if (study->arena.failed)
        return;
    *charged = *mdp;
    charged->reward = memcpy(reward, mdp->reward, mdp->transition_count * sizeof *reward);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s], end = state_is_end(mdp, s) ? pair : mdp->first_pair[s + 1];
             pair < end; pair++)
            for (uint32_t t = mdp->first_transition[pair],
                          last = idles(mdp, s, pair) ? mdp->first_transition[pair + 1] : t;
                 t < last; t++)
                reward[t] -= mdp->largest_reward > 0 ? mdp->largest_reward : 1;
    study->trained_mdp = charged;
}
