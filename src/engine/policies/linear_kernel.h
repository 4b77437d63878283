/* Exact plain steps of linear.c's function as one kernel, for features that are mostly not 0. They are laid out
 * like the softmax's blocks, so that a step is one pass of vector operations. */
#ifndef ENGINE_POLICIES_LINEAR_KERNEL_H
#define ENGINE_POLICIES_LINEAR_KERNEL_H

#include "engine/policies/exact_actor.h"

extern const ExactAscent linear_kernel_ascent;

/* Lays the study's features out, if the kernel suits them. Check the arena afterwards. */
bool linear_kernel_prepare(DynpgStudy *study);

/* From the run's arena. */
double *linear_kernel_allocate(DynpgRun *run);

#endif
