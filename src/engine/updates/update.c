#include "engine/updates/update.h"

#include "engine/updates/optimiser.h"

/* In the order of DynpgUpdate. Each NAME is the NAME_update of a file beside this one. */
#define EACH_UPDATE(X) X(plain) X(natural) X(projected) X(greedy) X(clip) X(trust_region)

#define DECLARE(name) extern const Update name##_update;
#define ADDRESS(name) &name##_update,
#define NAME(name) #name,

EACH_UPDATE(DECLARE)
static const Update *const updates[] = {EACH_UPDATE(ADDRESS)};
const char *const dynpg_update_names[] = {EACH_UPDATE(NAME) NULL};

const Update *update_of(const DynpgConfig *config)
{
    return config->update < sizeof updates / sizeof updates[0] ? updates[config->update] : NULL;
}

void update_complete(DynpgConfig *config)
{
    config->clip = config->clip > 0 ? config->clip : 0.2;
    config->passes = config->passes ? config->passes : 4;
    config->kl = config->kl > 0 ? config->kl : 0.01;
    config->optimizer.eps = config->optimizer.eps > 0 ? config->optimizer.eps : 1e-8;
}

bool dynpg_takes_step_size(const DynpgConfig *config)
{
    return config->update != DYNPG_GREEDY && config->update != DYNPG_TRUST_REGION;
}

bool dynpg_searches_line(const DynpgConfig *config)
{
    return config->schedule.kind == DYNPG_AUTO && !dynpg_steps_are_sampled(config) &&
           config->optimizer.kind == DYNPG_SGD &&
           (config->update == DYNPG_PLAIN || config->update == DYNPG_NATURAL);
}

bool dynpg_trains_everywhere(const DynpgConfig *config)
{
    return !update_of(config)->uses_shares && !dynpg_has_weights(config) && !dynpg_steps_are_sampled(config);
}

bool update_needs_shares(const DynpgConfig *config)
{
    return !dynpg_trains_everywhere(config) || config->update == DYNPG_TRUST_REGION || dynpg_searches_line(config);
}

bool update_is_local(const DynpgConfig *config)
{
    return (config->update == DYNPG_PLAIN || config->update == DYNPG_NATURAL) && optimiser_is_local(config);
}

void advantages_of(const DynpgMdp *mdp, const double *policy, const double *q, double *advantages)
{
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        StateRegret state = state_regret(mdp, policy, q, s);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            advantages[pair] = advantage_of(state, q[pair]);
    }
}

void plain_gradient(const DynpgMdp *mdp, const double *policy, const double *q, const double *shares,
                    double *gradient)
{
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        StateRegret state = state_regret(mdp, policy, q, s);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            gradient[pair] = (shares ? shares[s] : 1) * policy[pair] * advantage_of(state, q[pair]);
    }
}
