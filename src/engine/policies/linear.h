/* Linear function approximation: a pair's output is its row of Φ times a vector of weights. */
#ifndef ENGINE_POLICIES_LINEAR_H
#define ENGINE_POLICIES_LINEAR_H

#include "engine/numeric.h"
#include "engine/policies/function.h"

/* φ of one pair. */
typedef struct {
    const double *values;
    const uint32_t *features;
    size_t count;
    bool is_run; /* of consecutive features, as in a dense matrix, which needs no indices */
} FeatureRow;

static inline FeatureRow feature_row(const DynpgFeatures *features, uint32_t pair)
{
    uint32_t first = features->first_entry[pair], count = features->first_entry[pair + 1] - first;
    const uint32_t *own = features->feature + first;
    return (FeatureRow){features->value + first, own, count, count >= 4 && own[count - 1] - own[0] == count - 1};
}

/* φ(pair)·weights */
static inline double features_dot(const DynpgFeatures *features, uint32_t pair, const double *weights)
{
    FeatureRow row = feature_row(features, pair);
    return row.is_run ? dot(row.values, weights + row.features[0], row.count)
                      : sparse_dot(row.values, row.features, row.count, weights);
}

/* weights += factor·φ(pair) */
static inline void features_add(const DynpgFeatures *features, uint32_t pair, double factor, double *weights)
{
    FeatureRow row = feature_row(features, pair);
    size_t e = 0;
    for (; row.is_run && e + 2 <= row.count; e += 2)
        DOUBLE2_AT(weights[row.features[0] + e]) += factor * DOUBLE2_AT(row.values[e]);
    for (; e < row.count; e++)
        weights[row.features[e]] += factor * row.values[e];
}

/* Whether Φ is the identity, so that a table does the same without it. */
bool features_are_one_hot(const DynpgFeatures *features, const DynpgMdp *mdp);

/* Groups the states that share features, directly or through others, and returns the first state of each state's
 * group. Check arena->failed afterwards. */
uint32_t *features_link_states(const DynpgFeatures *features, const DynpgMdp *mdp, Arena *arena);

#endif
