/* What an algorithm says of itself. It is one file here, one line of the table in algorithm.c, and a name in
 * DynpgAlgorithm. */
#ifndef ENGINE_ALGORITHMS_ALGORITHM_H
#define ENGINE_ALGORITHMS_ALGORITHM_H

#include "engine/run/method.h"

#define TRAIT(trait) (1u << (trait))

typedef struct {
    const char *title;
    unsigned traits;
    /* For a configuration without a flaw. */
    const Method *(*method)(const DynpgConfig *config);
    /* Its own rules, beyond those that follow from the traits: as dynpg_config_flaw. May be NULL. */
    const char *(*flaw)(const DynpgConfig *config);
    /* As dynpg_config_choose. May be NULL. */
    void (*choose)(DynpgConfig *config, unsigned fields);
} Algorithm;

/* NULL if there is none of that number. */
const Algorithm *algorithm_of(DynpgAlgorithm algorithm);

static inline const Method *method_of(const DynpgConfig *config)
{
    return algorithm_of(config->algorithm)->method(config);
}

#endif
