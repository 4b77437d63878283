/* The matrix of a policy at γ = 1. Where a state almost always stays put, 1 − P(s,s) would cancel. So each row is
 * divided by the summed probabilities of leaving, which gives I − P′ for the chain of moves between different
 * states. Its condition is the expected number of moves in an episode.
 *
 * A state is lost if the policy does not end for sure from it, or if float64 cannot tell its value. Its row is that
 * of an end, and no other state leads to it. */
#ifndef ENGINE_SOLVE_JUMP_CHAIN_H
#define ENGINE_SOLVE_JUMP_CHAIN_H

#include "dynpg/solve.h"
#include "engine/solve/graph.h"
#include "engine/solve/matrix_pattern.h"

#define MOST_MOVES (1 / (1 - DYNPG_MAX_GAMMA))

/* Arrays are by state, except the entries. */
typedef struct {
    const MatrixPattern *pattern;
    double *entries;
    double *leaving; /* the probability that a step is a move; 1 for an end */
    double *ending;  /* the probability that a move ends the episode */
    bool *is_lost;
    uint32_t lost_count;
    double longest;           /* no state that is not lost expects more moves */
    DynpgStatus status;       /* of counting them */
    double *right, *solution; /* workspace for one linear system */
    Components components;
} JumpChain;

/* Check arena->failed afterwards. */
JumpChain *jump_chain_allocate(const MatrixPattern *pattern, double *entries, Arena *arena);

/* Fills in the matrix and r_π, and poses the system whose solution is the expected moves. Until jump_chain_settle
 * the matrix has a slight discount, so that it is not singular in float64. */
void jump_chain_pose(JumpChain *chain, const double *policy, double *rewards, const DynpgHost *host);

/* Loses the states whose moves are too many, or not proven by the residuals of that solution. */
void jump_chain_settle(JumpChain *chain, const double *residuals, const DynpgHost *host);

/* Sets right to the residuals of these values, but to 0 where one is within this share of the values around it, or
 * of the floor. Returns whether any is left. */
bool jump_chain_residuals(const JumpChain *chain, const double *rewards, const double *values, double share,
                          double floor);

#endif
