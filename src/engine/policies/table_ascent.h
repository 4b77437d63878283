/* Exact steps on the softmax's own table, which the kernels take many at a time. */
#ifndef ENGINE_POLICIES_TABLE_ASCENT_H
#define ENGINE_POLICIES_TABLE_ASCENT_H

#include "engine/policies/exact_actor.h"

/* Plain and natural steps, with any optimiser. */
extern const ExactAscent table_ascent;

/* The parts of an ascent for the stepwise kernel. The caller fills in only what its update adds to how. */
void table_pose_shares(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective);
BanditOutcome table_ascend_stepwise(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective,
                                    uint64_t steps, Stepwise how);

#endif
