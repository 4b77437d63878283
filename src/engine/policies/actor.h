/* π_θ, the policy in training, with the options that all three algorithms share: its start, features, the natural
 * gradient and entropy. Exact steps go to the run's bandits, and sampled ones to its learner. */
#ifndef ENGINE_POLICIES_ACTOR_H
#define ENGINE_POLICIES_ACTOR_H

#include "engine/run/method.h"

void actor_allocate(DynpgRun *run);

/* θ ← θ₀ */
DynpgStatus actor_initialise(DynpgRun *run);

/* By pair. */
void actor_policy(DynpgRun *run, double *policy);

/* Of the bandits' policy: q − τ·log π, in the run's workspace; without entropy, q itself. */
const double *actor_soften(DynpgRun *run, const ExactSoftmax *softmax, const double *q);

/* The direction of an exact step, by pair: share(s)·π(a|s)·(Q(s,a) − Σ_b π(b|s)·Q(s,b)), or if it is natural, the
 * bracket alone. */
void actor_direction(const DynpgMdp *mdp, const double *policy, const double *q, const double *shares, bool natural,
                     double *direction);

/* One exact step on Σ_s share(s)·Σ_a π(a|s)·Q(s,a). The shares are of whole states, with all their copies. */
DynpgStatus actor_step(DynpgRun *run, ExactSoftmax *softmax, const double *q, const double *shares,
                       double step_size);

/* For exact_softmax_pose: the shares of single copies, or NULL where the natural gradient has none. */
const double *actor_rates(DynpgRun *run, const double *shares);

#endif
