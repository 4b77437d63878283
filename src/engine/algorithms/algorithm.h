/* The descriptor of an algorithm. A new algorithm is one file here, one entry of the table in algorithm.c, and a
 * name in DynpgAlgorithm. */
#ifndef ENGINE_ALGORITHMS_ALGORITHM_H
#define ENGINE_ALGORITHMS_ALGORITHM_H

#include "engine/run/method.h"

#define TRAIT(trait) (1u << (trait))

typedef struct Algorithm Algorithm;

struct Algorithm {
    const char *title;
    /* A preset is its base with this update. Its choose follows its base's, and its complete comes before the
     * method's; it has none of the other members. */
    const Algorithm *base;
    DynpgUpdate update;
    void (*complete)(DynpgConfig *config);

    unsigned traits;
    /* Chooses the method that runs a valid configuration. */
    const Method *(*method)(const DynpgConfig *config);
    /* As dynpg_config_flaw, for the checks that do not follow from the traits. May be NULL. */
    const char *(*flaw)(const DynpgConfig *config);
    /* As dynpg_config_choose. May be NULL. */
    void (*choose)(DynpgConfig *config, unsigned fields);
};

/* For a preset, its base. NULL if there is none of that number. */
const Algorithm *algorithm_of(DynpgAlgorithm algorithm);

/* As dynpg_config_flaw, for what only the algorithm or its preset knows. */
const char *algorithm_flaw(const DynpgConfig *config);

static inline const Method *method_of(const DynpgConfig *config)
{
    return algorithm_of(config->algorithm)->method(config);
}

#endif
