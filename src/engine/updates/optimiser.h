/* How parameters move, given the gradient of a step.
 *
 * A step is optimiser_begin, then adding the gradient to the accumulator that it returns, then optimiser_end. A
 * rule that only scales the gradient hands out the parameters themselves; one that remembers gradients hands out a
 * vector of its state, and moves the parameters at the end. */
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
    /* Its state: so many numbers, and after them so many vectors as long as the parameters. It starts zeroed. */
    size_t scalars, vectors;
    /* The square is ‖g‖² of the gradient by the logits; it is known only where steps are sampled. */
    Accumulator (*begin)(Optimiser *optimiser, double step_size, double square);
    void (*end)(Optimiser *optimiser, double step_size); /* may be NULL */
} OptimiserKind;

struct Optimiser {
    const OptimiserKind *kind;
    const DynpgConfig *config;
    double *parameters; /* NULL for a softmax's own logits, which a kind without vectors can serve by the scale */
    size_t count;
    double *state;
};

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
