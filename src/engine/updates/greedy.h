/* The greedy update: all mass on the actions with the largest Q, or the largest mean return of the batch. */
#ifndef ENGINE_UPDATES_GREEDY_H
#define ENGINE_UPDATES_GREEDY_H

#include "dynpg/config.h"
#include "engine/numeric.h"

/* Values count as tied within this share of the largest in size. */
#define GREEDY_TIE 1e-12

/* At γ = 1 the way out of a free loop only ever nears a tie with it, and their value may be 0. So ties are measured
 * there against the largest reward too. */
static inline double least_tie_size(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return config->gamma == 1 && !config->horizon ? mdp->largest_reward : 0;
}

/* The probabilities may be written over the values. A value of −∞ is unknown. Ties are measured against at
 * least this size. */
static inline void share_among_best(const double *values, uint32_t count, double size, double *probabilities)
{
    double best = -INFINITY, ties = 0;
    for (uint32_t a = 0; a < count; a++) {
        best = larger(best, values[a]);
        size = larger(size, values[a] > -INFINITY ? fabs(values[a]) : 0);
    }
    for (uint32_t a = 0; a < count; a++)
        ties += probabilities[a] = values[a] >= best - GREEDY_TIE * size;
    for (uint32_t a = 0; ties > 1 && a < count; a++)
        probabilities[a] /= ties;
}

#endif
