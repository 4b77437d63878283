/* Fits a linear function of the features to targets. */
#ifndef ENGINE_POLICIES_LEAST_SQUARES_H
#define ENGINE_POLICIES_LEAST_SQUARES_H

#include "dynpg/config.h"

typedef struct {
    const DynpgFeatures *features;
    size_t count;
    const uint32_t *pairs; /* NULL for the first so many, whose targets are exact */
    const double *scales;  /* with pairs: a factor on each one's features, which its target has already */
} Equations;

static inline size_t least_squares_workspace(const DynpgFeatures *features, size_t equations)
{
    return 2 * equations + 3 * (size_t)features->count;
}

/* Replaces each target by its fit, and adds the fit's weights to these, unless they are NULL. Returns the work. */
uint64_t least_squares_fit(const Equations *equations, double *targets, double *weights, double *workspace);

#endif
