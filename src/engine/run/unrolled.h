/* With a horizon H, an algorithm without epochs has logits for each time. They are those of a model with H blocks
 * of the states, where block h has h + 1 steps to go. That model has states and pairs, but no transitions. */
#ifndef ENGINE_RUN_UNROLLED_H
#define ENGINE_RUN_UNROLLED_H

#include "engine/run/study.h"

static inline bool is_unrolled(const DynpgConfig *config)
{
    return config->horizon && !dynpg_has(config, DYNPG_HAS_EPOCHS);
}

/* How many blocks the policy has. */
static inline double unrolled_blocks(const DynpgConfig *config)
{
    return is_unrolled(config) ? (double)config->horizon : 1;
}

/* Sets the study's trained_mdp, and repeats its initial logits for each time. Check its arena afterwards. */
void unroll(DynpgStudy *study);

#endif
