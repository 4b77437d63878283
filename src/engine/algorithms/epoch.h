/* The frame of an epoch, which DynPG and DynAC share: a fresh policy is trained on one contextual bandit. */
#ifndef ENGINE_ALGORITHMS_EPOCH_H
#define ENGINE_ALGORITHMS_EPOCH_H

#include "engine/run/method.h"

/* Both set θ to θ₀, and take η_h and N_h from the schedule. Exact steps are on a Q that stays for the epoch. */
DynpgStatus epoch_begin_exact(DynpgRun *run, const double *q);
DynpgStatus epoch_begin_sampled(DynpgRun *run);

/* The inner loop with exact gradients: θ(s,a) += η_h·μ(s)·π(a|s)·(Q(s,a) − Σ_b π(b|s)·Q(s,b)), or the configured
 * variant of it, until the epoch's steps or the allowance run out. The steps are taken in policies/exact_actor.c,
 * and for a table in kernels/ascend.c. */
DynpgStatus epoch_ascend_exactly(DynpgRun *run, const double *q, Allowance allowance);

static inline bool epoch_is_over(const DynpgRun *run) { return run->at->steps_left == 0; }

/* π_h ← π_θ, which the run now returns, and h ← h + 1. */
DynpgStatus epoch_end(DynpgRun *run);

/* As epoch_end, for a caller that has written π_h to run->returned itself. */
DynpgStatus epoch_count(DynpgRun *run);

#endif
