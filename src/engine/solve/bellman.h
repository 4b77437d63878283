/* One-step look-ahead. A vector of values has an entry for each state, and a last one, 0, for the end. */
#ifndef ENGINE_SOLVE_BELLMAN_H
#define ENGINE_SOLVE_BELLMAN_H

#include "dynpg/mdp.h"
#include "engine/numeric.h"

/* Q(s,a) = r(s,a) + γ·Σ p(s′|s,a)·V(s′) */
ALWAYS_INLINE double pair_value(const DynpgMdp *mdp, double gamma, const double *values, uint32_t pair)
{
    uint32_t first = mdp->first_transition[pair], count = mdp->first_transition[pair + 1] - first;
    fetch_ahead(mdp->probability + first, mdp->next + first);
    return mdp->mean_reward[pair] + gamma * sparse_dot(mdp->probability + first, mdp->next + first, count, values);
}

typedef struct {
    uint32_t action; /* the first of the best */
    double value, runner_up;
} Choice;

/* (T*V)(s) */
ALWAYS_INLINE Choice bellman_choose(const DynpgMdp *mdp, double gamma, const double *values, uint32_t state)
{
    Choice choice = {0, mdp->action_count[state] ? -INFINITY : 0, -INFINITY};
    for (uint32_t a = 0, pair = mdp->first_pair[state]; a < mdp->action_count[state]; a++, pair++) {
        double q = pair_value(mdp, gamma, values, pair);
        /* By a mask, because a compiler would branch, and this branch cannot be predicted. */
        choice.action ^= (choice.action ^ a) & -(uint32_t)(q > choice.value);
        choice.runner_up = larger(choice.runner_up, smaller(q, choice.value));
        choice.value = larger(q, choice.value);
    }
    return choice;
}

/* pair_value for every pair. */
void bellman_backup(const DynpgMdp *mdp, double gamma, const double *values, double *q, const DynpgHost *host);

/* After a backup at γ = 1 from values of which some are NAN: an outcome of probability 0 does not make a Q so. */
void bellman_ignore_impossible(const DynpgMdp *mdp, const double *values, double *q);

/* The most by which rounding can move a look-ahead, minus a value, if no value exceeds this size. */
double bellman_rounding(const DynpgMdp *mdp, double size);

/* V(s) = max_a Q(s,a), and unless greedy is NULL, the first action that attains it. */
void bellman_maximum(const DynpgMdp *mdp, const double *q, double *values, uint32_t *greedy);

/* V(s) = Σ_a π(a|s)·Q(s,a); with NULL, for the uniform policy. */
void bellman_average(const DynpgMdp *mdp, const double *q, const double *policy, double *values);

/* π(a|s) = 1/|A(s)|, by pair. */
void uniform_policy(const DynpgMdp *mdp, double *policy);

#endif
