/* The value of a policy for each time, by backward induction. */
#ifndef ENGINE_SCORING_SEQUENCE_H
#define ENGINE_SCORING_SEQUENCE_H

#include "dynpg/mdp.h"

/* Policy h has h + 1 steps to go. NULL stands for the uniform policy. */
typedef struct {
    uint64_t horizon;
    const double *policies; /* the first count, one after the other */
    uint64_t count;
    const double *next, *rest; /* the one after those, and all others */
} Sequence;

const double *sequence_policy(const Sequence *sequence, const DynpgMdp *mdp, uint64_t h);

/* Values with some steps to go, and the Q from which they came. */
typedef struct {
    const DynpgMdp *mdp;
    double gamma, entropy; /* each step earns τ times its policy's entropy */
    double *values;        /* [states + 1] */
    double *q;             /* [pairs] */
} Induction;

/* To no steps. */
void induction_restart(const Induction *induction);

/* Puts one step of the policy in front. */
void induction_step(const Induction *induction, const double *policy, const DynpgHost *host);

/* Leaves the values and Q of time 0. */
DynpgStatus sequence_evaluate(const Sequence *sequence, const Induction *induction, const DynpgHost *host);

/* Adds τ times each state's entropy to its number. */
void add_entropies(const DynpgMdp *mdp, double entropy, const double *policy, double *by_state);

#endif
