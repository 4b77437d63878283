/* Exact steps with any function, update and optimiser, one at a time. */
#ifndef ENGINE_POLICIES_FUNCTION_ASCENT_H
#define ENGINE_POLICIES_FUNCTION_ASCENT_H

#include "engine/policies/exact_actor.h"

extern const ExactAscent function_ascent;

/* Sets the softmax's logits to the function's outputs. False if they are not finite. */
bool function_follow(DynpgRun *run, ExactSoftmax *softmax);

/* The direction of the update's step. It is valid until the next one is found. */
Ray function_ray(DynpgRun *run, const ExactSoftmax *softmax, const Objective *objective);

/* Sets the parameters to a step of this size along the ray from the given ones, and follows them. */
bool function_move(DynpgRun *run, ExactSoftmax *softmax, const double *from, const Ray *ray, double size);

#endif
