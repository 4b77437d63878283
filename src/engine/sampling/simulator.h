/* The environment as sampled training sees it: it draws starts and transitions. */
#ifndef ENGINE_SAMPLING_SIMULATOR_H
#define ENGINE_SAMPLING_SIMULATOR_H

#include <math.h>

#include "dynpg/mdp.h"
#include "engine/arena.h"
#include "engine/sampling/random.h"

typedef struct {
    const DynpgMdp *mdp;
    Alias *starts;            /* [states] */
    Alias *outcomes;          /* [transitions] */
    uint32_t *first_of_state; /* [states + 1]: its first transition */
    Ziggurat ziggurat;
} Simulator;

/* Episodes start from this distribution. Check arena->failed afterwards. */
void simulator_build(Simulator *simulator, const DynpgMdp *mdp, const double *start, Arena *arena);

static inline uint32_t simulator_start(const Simulator *simulator, uint64_t word)
{
    return alias_draw(simulator->starts, simulator->mdp->state_count, word);
}

/* Draws a transition so that pairs with much the same outcomes, given the same word, mostly have the same one. A
 * long list is left to its alias table. */
static inline uint32_t simulator_couple(const Simulator *simulator, uint32_t pair, uint64_t word)
{
    enum { LONGEST_SCAN = 16 };
    const DynpgMdp *mdp = simulator->mdp;
    uint32_t first = mdp->first_transition[pair], end = mdp->first_transition[pair + 1], drawn = first;
    if (end - first > LONGEST_SCAN)
        return first + alias_draw(simulator->outcomes + first, end - first, word);
    double left = unit_from(word);
    for (uint32_t t = first; t + 1 < end; t++)
        drawn += (left -= mdp->probability[t]) >= 0;
    return drawn;
}

/* A sum of independent Gaussian noises is one Gaussian, so a sum of rewards takes a single draw. */
static inline double simulator_noise(const Simulator *simulator, Random *random, double variance)
{
    return variance > 0 ? sqrt(variance) * random_normal(random, &simulator->ziggurat) : 0;
}

#endif
