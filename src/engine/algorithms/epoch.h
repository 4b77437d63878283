/* The frame of an epoch, which DynPG and DynAC share: a fresh policy is trained on one contextual bandit. */
#ifndef ENGINE_ALGORITHMS_EPOCH_H
#define ENGINE_ALGORITHMS_EPOCH_H

#include "engine/run/method.h"

/* Both set θ to θ₀, and take η_h and N_h from the schedule. Exact steps are on a Q that stays for the epoch. */
DynpgStatus epoch_begin_exact(DynpgRun *run, const double *q);
DynpgStatus epoch_begin_sampled(DynpgRun *run);

/* θ(s,a) += η_h·μ(s)·π(a|s)·(Q(s,a) − Σ_b π(b|s)·Q(s,b)), or what the configuration puts in its place; as often as
 * the epoch has steps left and the allowance permits. */
DynpgStatus epoch_ascend_exactly(DynpgRun *run, const double *q, Allowance allowance);

static inline bool epoch_is_over(const DynpgRun *run) { return run->at->steps_left == 0; }

/* π_h ← π_θ, which the run now returns, and h ← h + 1. */
DynpgStatus epoch_end(DynpgRun *run);

/* The rest of epoch_end, once the returned policy is set. */
DynpgStatus epoch_count(DynpgRun *run);

#endif
