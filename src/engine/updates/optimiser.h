/* An optimiser moves the parameters, given the gradient of a step. A new one is an OptimiserKind in a file here,
 * one entry of the table in optimiser.c, and a name in DynpgOptimizerKind; its arithmetic is in kernels/moments.h.
 *
 * A step calls optimiser_begin, adds the gradient to the accumulator that it returns, and calls optimiser_end. For
 * SGD the accumulator is the parameters themselves, so a step costs only as much as its gradient has entries. */
#ifndef ENGINE_UPDATES_OPTIMISER_H
#define ENGINE_UPDATES_OPTIMISER_H

#include "dynpg/config.h"
#include "engine/arena.h"
#include "engine/kernels/kernels.h"

/* sum[i] += scale·gradient[i] */
typedef struct {
    double *sum;
    double scale;
} Accumulator;

typedef struct Optimiser Optimiser;

typedef struct {
    /* How many moments it keeps, and their decays. */
    Moments (*moments)(const DynpgOptimizer *settings);
    /* Counts a step of this size. May be NULL if the move has that size. */
    MoveSize (*next)(const DynpgOptimizer *settings, double *corrections, double step_size);
    /* The step size that moves a parameter about so far, if its gradients are about so large. */
    double (*step_for)(const DynpgOptimizer *settings, double move, double gradient);
} OptimiserKind;

enum { CORRECTIONS = 2 };

struct Optimiser {
    const DynpgConfig *config;
    double *parameters; /* NULL if a kernel moves them */
    size_t count;
    Moments moments;
    double *corrections; /* with moments: [CORRECTIONS] for the kind's own use, which start at 0 */
    double *gradient;    /* NULL if it goes straight to the parameters */
    /* Under auto, a network's gradients are divided by their recent size, so that a typical entry is 1. This has
     * the mean square and the steps that it is of, or is NULL. */
    double *lengths;
    /* It ends its steps with this one's, and max_gradient_norm holds for both together. May be NULL. */
    Optimiser *partner;
};

const OptimiserKind *optimiser_kind(const DynpgConfig *config);

/* The usual decays of the moments. */
void optimiser_choose_betas(DynpgOptimizer *settings);

/* Whether a step changes only the parameters that have a gradient, each by a multiple of it. */
bool optimiser_is_local(const DynpgConfig *config);

/* The caller sets config, parameters and count before. Check arena->failed afterwards. */
void optimiser_allocate(Optimiser *optimiser, Arena *arena);

void optimiser_restart(Optimiser *optimiser);

/* The gradient is the sum of what is added, over the divisor. */
Accumulator optimiser_begin(const Optimiser *optimiser, double step_size, double divisor);

/* Returns its work. */
uint64_t optimiser_end(Optimiser *optimiser, double step_size);

/* For a caller that applies the moments itself: counts a step in the corrections, and returns its size. */
MoveSize optimiser_next(const DynpgConfig *config, double *corrections, double step_size);

static inline double optimiser_step_for(const DynpgConfig *config, double move, double gradient)
{
    return optimiser_kind(config)->step_for(&config->optimizer, move, gradient);
}

#endif
