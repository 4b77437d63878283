/* Q-learning's table. It keeps each state's greedy action at hand, so that neither acting nor learning has to look
 * at all actions. */
#ifndef ENGINE_POLICIES_Q_TABLE_H
#define ENGINE_POLICIES_Q_TABLE_H

#include "dynpg/mdp.h"
#include "engine/arena.h"
#include "engine/numeric.h"
#include "engine/sampling/random.h"

/* Pairs and states repeat their ranges in the MDP, so that a visit reads one cache line of each. */
typedef struct {
    double value;
    double step_size; /* of its next visit */
    uint64_t visits;  /* counted only for a schedule that needs them */
    uint32_t first_transition, transition_count;
} QPair;

typedef struct {
    double value; /* max_a Q(s,a); 0 without actions */
    double rival; /* no pair but the greedy one has a larger value than this */
    uint32_t greedy;
    uint32_t first_pair, action_count;
    uint32_t unused;
} QState;

typedef struct {
    QPair *pairs;
    QState *states; /* [states + 1]; the last stands for the end. Those without actions stay zeroed */
} QTable;

QTable q_table_allocate(const DynpgMdp *mdp, Arena *arena);

/* Q ← 0, with this step size for each pair's first visit. */
void q_table_initialise(QTable table, const DynpgMdp *mdp, double step_size, Random *random);

/* A draw of 32 bits explores if it is below the threshold. Times stretch, it is then uniform on 64 bits. */
typedef struct {
    uint64_t threshold, stretch;
} Exploration;

static inline Exploration exploration_of(double chance)
{
    uint64_t threshold = (uint64_t)ceil(chance * 0x1p32);
    return (Exploration){threshold, threshold ? UINT64_MAX / threshold : 0};
}

/* The ε-greedy policy's pair. */
static inline QPair *q_table_act(QTable table, const QState *state, Exploration exploration, uint32_t draw)
{
    uint32_t any = state->first_pair + (uint32_t)((draw * exploration.stretch >> 32) * state->action_count >> 32);
    uint32_t explores = -(uint32_t)(draw < exploration.threshold); /* a mask, as a branch could not be predicted */
    return &table.pairs[state->greedy ^ ((state->greedy ^ any) & explores)];
}

/* Finds the state's greedy pair anew, and draws one if several tie. Returns the work. */
uint32_t q_table_rank(QTable table, QState *state, Random *random);

/* Sets the value of one of a state's pairs. False if its greedy pair may have changed, so that it must be ranked.
 */
static inline bool q_table_set(QTable table, QState *state, QPair *pair, double value)
{
    /* A table in place of a branch, which a processor could not predict. */
    static const double unless_greedy[] = {0, -INFINITY};
    const QPair *greedy = &table.pairs[state->greedy];
    pair->value = value;
    double best = state->value = greedy->value;
    double rival = state->rival = larger(state->rival, value + unless_greedy[pair == greedy]);
    return __builtin_expect(best >= rival, true);
}

/* Writes the greedy policy, shared among ties. */
void q_table_policy(QTable table, const DynpgMdp *mdp, double *probabilities);

#endif
