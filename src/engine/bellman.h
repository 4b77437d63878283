/* One-step look-ahead. A vector of values has an entry for each state, and a last one, 0, for the end. */
#ifndef ENGINE_BELLMAN_H
#define ENGINE_BELLMAN_H

#include "dynpg/mdp.h"

/* Q(s,a) = r(s,a) + γ·Σ p(s′|s,a)·V(s′) */
static inline double pair_value(const DynpgMdp *mdp, double gamma, const double *values, uint32_t pair)
{
    double ahead = 0;
    for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
        ahead += mdp->probability[t] * values[mdp->next[t]];
    return mdp->mean_reward[pair] + gamma * ahead;
}

/* pair_value for every pair. */
void bellman_backup(const DynpgMdp *mdp, double gamma, const double *values, double *q, const DynpgHost *host);

/* The most by which rounding can move a look-ahead, minus a value, if no value exceeds this size. */
double bellman_rounding(const DynpgMdp *mdp, double size);

/* V(s) = max_a Q(s,a), and unless greedy is NULL, the first action that attains it. */
void bellman_maximum(const DynpgMdp *mdp, const double *q, double *values, uint32_t *greedy);

/* V(s) = Σ_a π(a|s)·Q(s,a); with NULL, for the uniform policy. */
void bellman_average(const DynpgMdp *mdp, const double *q, const double *policy, double *values);

#endif
