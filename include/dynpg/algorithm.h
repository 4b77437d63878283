/* The algorithms, and what each is like. Code that depends on the algorithm asks for a trait, not for its name. */
#ifndef DYNPG_ALGORITHM_H
#define DYNPG_ALGORITHM_H

#include <stdbool.h>

#include "dynpg/linkage.h"

DYNPG_BEGIN_PUBLIC

typedef enum {
    DYNPG_DYNPG,
    DYNPG_PG,
    DYNPG_DYNAC,
    DYNPG_VALUE_ITERATION,
    DYNPG_POLICY_ITERATION,
    DYNPG_ACTOR_CRITIC,
    DYNPG_Q_LEARNING,
    /* Presets: one of the above with a certain update, which dynpg_config_choose fills in. */
    DYNPG_NPG,
    DYNPG_PSDP,
    DYNPG_PPO,
    DYNPG_TRPO,
} DynpgAlgorithm;

typedef enum {
    DYNPG_HAS_LOGITS, /* it takes gradient steps on a softmax */
    DYNPG_HAS_EPOCHS,
    DYNPG_LOOKS_BY_EPOCHS, /* each epoch adds one step to its horizon, so Proposition 4.1 is about it */
    DYNPG_TAKES_HORIZON,   /* it can return a policy for each time */
    DYNPG_CAN_SAMPLE,
    /* How it samples: */
    DYNPG_PLAYS_FROZEN,   /* episodes of one action of π_θ, and then of the earlier epochs' policies */
    DYNPG_PLAYS_ROLLOUTS, /* episodes of its own policy, of at most rollout interactions */
    DYNPG_FITS_CRITIC,    /* critic_samples draws for each pair, before each epoch */
    DYNPG_PLAYS_STREAMS,  /* several episodes side by side, which go on from step to step; it is never exact */
    DYNPG_HAS_SCHEDULE,   /* it learns by steps of some size, from the states of μ */
    DYNPG_RUNS_CRITIC,    /* its advantages are GAE, from values that it learns as it goes */
    DYNPG_EXPLORES,       /* it acts greedily, or at random */
    DYNPG_TRAITS,
} DynpgTrait;

/* Indexed by DynpgAlgorithm and by DynpgTrait. Each ends with NULL. */
extern const char *const dynpg_algorithm_names[];
extern const char *const dynpg_trait_names[];

/* For people, such as "DynPG". */
const char *dynpg_algorithm_title(DynpgAlgorithm algorithm);

bool dynpg_algorithm_has(DynpgAlgorithm algorithm, DynpgTrait trait);

DYNPG_END_PUBLIC

#endif
