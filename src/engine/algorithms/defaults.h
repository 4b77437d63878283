/* What the methods' defaults and forecasts share. They use an MDP's sizes and the bounds of its rewards, nothing
 * else. */
#ifndef ENGINE_ALGORITHMS_DEFAULTS_H
#define ENGINE_ALGORITHMS_DEFAULTS_H

#include "engine/algorithms/algorithm.h"

enum {
    MOST_INTERACTIONS = 900000000, /* of a default budget, unless the model is very large */
    SWEEPS_PER_SOLVE = 20,
};

static inline bool is_random(const DynpgMdp *mdp) { return mdp->most_outcomes > 1 || mdp->reward_std; }

/* The first t with γ^t < level. */
uint64_t time_to_decay(double gamma, double level);

/* How many steps a run looks ahead: its horizon, or else 5/(1−γ). */
double depth_of(const DynpgConfig *config);

/* The number of epochs: the horizon, or else stop.epochs, or else depth_of. */
double wanted_epochs(const DynpgConfig *config);

/* The budget of interactions: stop.interactions, or else by_pair for each pair, capped at most. A minimum that
 * grows with the model overrides the cap. */
double budget_of(const DynpgConfig *config, const DynpgMdp *mdp, double by_pair, double most);

/* A Method's complete for exact epochs: until convergence, within twice the epochs of Theorem D.8. */
DynpgStop complete_exact_epochs(DynpgConfig *config, const DynpgMdp *mdp);

/* For a function that goes on from epoch to epoch: the epochs that the configuration asks for, or else so many
 * times 1/(1−γ); and the steps of each. */
uint64_t planned_epochs(const DynpgConfig *config, double horizons);
uint64_t planned_steps(const DynpgConfig *config, double epochs);

/* The budget of interactions with a network: stop.interactions, or else about
 * the wanted number. */
double network_budget(const DynpgConfig *config, const DynpgMdp *mdp, double wanted);

/* Parts of an Algorithm's choose. The first is for those that train a fresh policy in each epoch. */
void choose_epoch_update(DynpgConfig *config, unsigned fields);
void choose_baseline(DynpgConfig *config, unsigned fields);
void choose_sampled_optimiser(DynpgConfig *config, unsigned fields);

/* What follows every algorithm's choose where there is a network. */
void choose_for_network(DynpgConfig *config, unsigned fields);

/* Parts of dynpg_config_complete. */
void complete_network(DynpgConfig *config);
void complete_auto_eps(DynpgConfig *config, const DynpgMdp *mdp);

/* Whether the update compares a state's draws with each other, so that a batch of one would teach it nothing. */
static inline bool update_needs_batches(const DynpgConfig *config) { return !dynpg_takes_step_size(config); }

/* Of a sampled epoch under auto. A clip or a trust region lets each move the policy only a little. */
static inline uint64_t batches_per_epoch(const DynpgConfig *config)
{
    return config->update == DYNPG_CLIP || config->update == DYNPG_TRUST_REGION ? 50 : 20;
}

static inline uint64_t least_useful_batch(const DynpgMdp *mdp) { return 20 * (uint64_t)mdp->pair_count; }

/* Of one state's forward pass, and of the update's step on so many; 0 without a network. */
double network_pass_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp);
double network_step_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp, double states);

/* What a sampled step costs beyond its draws, where it moves every parameter. */
double step_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp);

/* Parts of a Method's cost: the time to add one sample to the gradient, and the cost of an epoch with so many
 * interactions. */
double draw_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp);
Cost epoch_cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch, double interactions);

/* A Method's cost for epochs that draw nothing. */
Cost exact_epoch_cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch);

#endif
