/* Λ, the frozen policies of sampled DynPG, as alias tables. */
#ifndef ENGINE_SAMPLING_FROZEN_H
#define ENGINE_SAMPLING_FROZEN_H

#include "engine/run/method.h"

/* In a small model a frozen policy is an alias table by transition, so that one draw gives the action and its
 * outcome. Otherwise it is one by pair, followed with entropy by each pair's −τ·log π. */
bool frozen_is_joint(const DynpgConfig *config, const DynpgMdp *mdp);

/* The size of one policy. */
size_t frozen_policy_bytes(const DynpgConfig *config, const DynpgMdp *mdp);

/* Appends the returned policy. Unless the run races, it needs a workspace as large as that policy. */
DynpgStatus frozen_append(DynpgRun *run, double *chances);

#endif
