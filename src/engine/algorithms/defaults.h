/* What the methods' defaults and forecasts share. They use an MDP's sizes and the bounds of its rewards, nothing
 * else. */
#ifndef ENGINE_ALGORITHMS_DEFAULTS_H
#define ENGINE_ALGORITHMS_DEFAULTS_H

#include "engine/algorithms/algorithm.h"

enum {
    STEPS_PER_EPOCH = 20,
    MOST_INTERACTIONS = 900000000, /* of a default budget, unless the model is very large */
    SWEEPS_PER_SOLVE = 20,
};

static inline bool is_random(const DynpgMdp *mdp) { return mdp->most_outcomes > 1 || mdp->reward_std; }

/* The first t with γ^t < level. */
uint64_t time_to_decay(double gamma, double level);

/* The epochs that a run looks ahead, and the length of its longest episodes. */
double depth_of(const DynpgConfig *config);

/* Those of the horizon or the stop, or else the depth. */
double wanted_epochs(const DynpgConfig *config);

/* That of the stop, or else so many interactions for each pair, up to some seconds' work. */
double budget_of(const DynpgConfig *config, const DynpgMdp *mdp, double by_pair, double most);

/* A Method's complete for exact epochs: until convergence, within twice the epochs of Theorem D.8. */
DynpgStop complete_exact_epochs(DynpgConfig *config, const DynpgMdp *mdp);

/* Parts of an Algorithm's choose. The first is for those that train a fresh policy in each epoch. */
void choose_epoch_update(DynpgConfig *config, unsigned fields);
void choose_baseline(DynpgConfig *config, unsigned fields);

/* Parts of a Method's cost: taking in one draw; and an epoch with its steps and so many interactions. */
double draw_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp);
Cost epoch_cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch, double interactions);

/* A Method's cost for epochs that draw nothing. */
Cost exact_epoch_cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch);

#endif
