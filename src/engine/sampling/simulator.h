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
    uint64_t *landings;       /* [transitions]: the next state of each entry; in the high half, of its alias */
    uint32_t *first_of_state; /* [states + 1]: its first transition */
    Ziggurat ziggurat;
} Simulator;

/* Episodes start from this distribution. Check arena->failed afterwards. */
void simulator_build(Simulator *simulator, const DynpgMdp *mdp, const double *start, Arena *arena);

/* For simulator_move. Check arena->failed afterwards. */
void simulator_add_landings(Simulator *simulator, Arena *arena);

static inline uint32_t simulator_start(const Simulator *simulator, uint64_t word)
{
    return alias_draw(simulator->starts, simulator->mdp->state_count, word);
}

/* Draws one of a pair's transitions, first[0] to first[1] − 1. The next state comes from landings, so that loading
 * it need not wait for the transition's index. */
static inline uint32_t simulator_move(const Simulator *simulator, const uint32_t *first, uint64_t word,
                                      uint32_t *next)
{
    const Alias *table = simulator->outcomes + first[0];
    AliasPick pick = alias_pick(table, first[1] - first[0], word);
    *next = (uint32_t)(simulator->landings[(size_t)first[0] + pick.own] >> (pick.is_other & 32));
    return first[0] + alias_resolve(table, pick);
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
