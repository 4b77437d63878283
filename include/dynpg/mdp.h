/* A finite MDP in compressed sparse rows. A "pair" is a state with one of its actions. Each state has a range of
 * pairs, and each pair a range of transitions. */
#ifndef DYNPG_MDP_H
#define DYNPG_MDP_H

#include <stdint.h>

#include "dynpg/host.h"

DYNPG_BEGIN_PUBLIC

/* Also the most actions of a state and outcomes of a pair: an alias table has 24 bits for an index. */
#define DYNPG_MAX_STATES (1U << 24)
#define DYNPG_MAX_TRANSITIONS 100000000U
/* Leaves room to square a return. */
#define DYNPG_MAX_REWARD 1e100
#define DYNPG_MAX_OBSERVATION_SIZE 4096U
#define DYNPG_MAX_OBSERVATION 1e100

typedef struct {
    /* The caller fills these in and owns the arrays. */
    uint32_t state_count, pair_count, transition_count;
    uint32_t *first_pair;       /* [states + 1]; a state without pairs is terminal */
    uint32_t *first_transition; /* [pairs + 1] */
    uint32_t *next;             /* [transitions]; state_count ends the episode */
    double *probability;        /* [transitions] */
    double *reward;             /* [transitions] */
    double *reward_std;         /* [transitions], or NULL without noise */
    double *initial;            /* [states]: ρ, the start distribution on which policies are scored */
    double *copies;             /* [states]: for how many identical states each stands; or NULL */
    /* Only networks use these. Without observations they see a one-hot vector, and without labels an action's label
     * is its position among its state's. */
    double *observations;   /* [states × observation_size], or NULL */
    uint32_t *action_label; /* [pairs], each below label_count; or NULL */
    uint32_t observation_size, label_count;

    /* dynpg_mdp_prepare derives these. */
    double *mean_reward;    /* [pairs] */
    uint32_t *action_count; /* [states + 1]; the last entry stands for the end and is 0 */
    uint32_t terminal_count, most_actions, most_outcomes;
    double largest_reward; /* R*, the largest |mean_reward| */
    bool can_end;
    /* The mean fill of a column of LU is at most this, if states are eliminated in their order, or in its reverse.
     */
    uint32_t envelope_width;
} DynpgMdp;

/* Why the caller's arrays are no MDP, or NULL if they are one. The text is never to be freed. */
const char *dynpg_mdp_flaw(const DynpgMdp *mdp);

/* Checks the arrays and derives the rest. From then on the MDP is read-only, and any thread may use it. */
DynpgStatus dynpg_mdp_prepare(DynpgMdp *mdp);

/* Frees what dynpg_mdp_prepare derived. */
void dynpg_mdp_release(DynpgMdp *mdp);

DYNPG_END_PUBLIC

#endif
