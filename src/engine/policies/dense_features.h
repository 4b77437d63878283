/* Exact steps of a log-linear policy whose features are mostly not 0. They are laid out like the bandits, so that a
 * step is one pass of vector operations. */
#ifndef ENGINE_POLICIES_DENSE_FEATURES_H
#define ENGINE_POLICIES_DENSE_FEATURES_H

#include "engine/run/method.h"

/* False if the features are sparse. The arena is the layout's. */
bool dense_suits(const DynpgFeatures *features, const BlockLayout *layout, const Arena *arena);

/* Check arena->failed afterwards. */
double *dense_lay_out(const DynpgFeatures *features, const BlockLayout *layout, Arena *arena);

/* From the run's arena. */
double *dense_allocate_workspace(DynpgRun *run);

/* Moves the run's weights, and the bandits with them. Their objective must be posed. */
BanditOutcome dense_ascend(DynpgRun *run, ExactSoftmax *softmax, double entropy, uint64_t steps);

#endif
