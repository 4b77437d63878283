/* An optimiser moves the parameters, given the gradient of a step. A new one is an OptimiserKind in a file here,
 * and a case in optimiser_kind.
 *
 * A step calls optimiser_begin, adds the gradient to the accumulator that it returns, and calls optimiser_end. A
 * rule that only scales the gradient, such as SGD, returns the parameters themselves as the accumulator. One that
 * remembers gradients, as momentum does, returns a vector of its state, and moves the parameters at the end. */
#ifndef ENGINE_UPDATES_OPTIMISER_H
#define ENGINE_UPDATES_OPTIMISER_H

#include "dynpg/config.h"
#include "engine/arena.h"

/* sum[i] += scale·gradient[i] */
typedef struct {
    double *sum;
    double scale;
} Accumulator;

typedef struct Optimiser Optimiser;

typedef struct {
    /* The size of its state: so many scalars, then so many vectors as long as the parameters. It starts zeroed. */
    size_t scalars, vectors;
    /* square is ‖g‖² of the gradient with respect to the logits, or NAN where steps are exact. */
    Accumulator (*begin)(Optimiser *optimiser, double step_size, double square);
    void (*end)(Optimiser *optimiser, double step_size); /* may be NULL */
} OptimiserKind;

struct Optimiser {
    const OptimiserKind *kind;
    const DynpgConfig *config;
    double *parameters; /* NULL if θ is the softmax's own table; only the accumulator's scale is then used */
    size_t count;
    double *state;
};

/* The usual decays of the moments. */
void optimiser_choose_betas(DynpgOptimizer *optimizer);

const OptimiserKind *optimiser_kind(const DynpgConfig *config);

/* The state goes into the spare numbers if it fits, and else into the arena. Check arena->failed afterwards. */
void optimiser_allocate(Optimiser *optimiser, double *spare, size_t spare_count, Arena *arena);

void optimiser_restart(Optimiser *optimiser);

static inline Accumulator optimiser_begin(Optimiser *optimiser, double step_size, double square)
{
    return optimiser->kind->begin(optimiser, step_size, square);
}

static inline void optimiser_end(Optimiser *optimiser, double step_size)
{
    if (optimiser->kind->end)
        optimiser->kind->end(optimiser, step_size);
}

#endif
