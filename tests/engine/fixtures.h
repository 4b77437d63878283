/* Models and runs for the engine's tests, and plain reference code to check them against. */
#ifndef TESTS_FIXTURES_H
#define TESTS_FIXTURES_H

#include "dynpg/run.h"
#include "formats/model.h"
#include "support/checks.h"

/* From the native form, with ' for ". */
Model *model_from(const char *json);

typedef struct {
    uint32_t states, most_actions, most_outcomes;
    double scale;
    bool ends, has_noise;
} Sizes;

Model *random_model(uint32_t seed, Sizes shape);

/* Gives each state so many numbers, which have the mean 0 and the deviation 1 over the states. */
void observe_randomly(Model *model, uint32_t size);

/* A slippery ring with one reward, which mixes slowly. */
Model *ring_model(uint32_t states);

/* In the next two, the place i is the state i·stride, modulo their number; the two must be coprime. */

/* RiverSwim: the current is against the way to the large reward. */
Model *river_model(uint32_t states, uint32_t stride);

/* A slippery square with a small reward in one corner, and a large one in the opposite corner. */
Model *grid_model(uint32_t side, uint32_t stride);

/* A run with all that it needs. */
typedef struct {
    const DynpgMdp *mdp;
    DynpgSolution *solution;
    DynpgStudy *study;
    DynpgRun *run;
    GArray *points; /* of double, row by row */
    size_t width;
    DynpgResult result;
} Trial;

Trial *trial_new(const Model *model, DynpgConfig config, uint64_t seed);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* One advance, whose points it keeps. */
DynpgStatus trial_advance(Trial *trial, uint64_t work, const DynpgHost *host);

/* To the end, which must be reached; then sets the result. */
void trial_finish(Trial *trial);

Trial *trial_run(const Model *model, DynpgConfig config, uint64_t seed);

/* V^π by Gaussian elimination in long double. The caller frees it. */
double *reference_values(const DynpgMdp *mdp, double gamma, const double *policy);

/* The caller frees it. */
double *reference_softmax(const DynpgMdp *mdp, const double *logits);

#endif
