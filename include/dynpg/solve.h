/* Optimal values, against which policies are measured. */
#ifndef DYNPG_SOLVE_H
#define DYNPG_SOLVE_H

#include "dynpg/mdp.h"

DYNPG_BEGIN_PUBLIC

/* Rounding grows as 1/(1−γ). Without a horizon, policies are measured only up to this discount, at which their
 * values still have four digits; and at γ = 1, while episodes last at most 1/(1 − DYNPG_MAX_GAMMA) steps. */
#define DYNPG_MAX_GAMMA (1 - 1e-10)

/* Read-only once made, so any thread may use it. */
typedef struct {
    double gamma;
    double *values;     /* [states + 1]: V*, and 0 for the end */
    uint32_t *greedy;   /* [states]: an optimal action, counted within its state */
    double start_value; /* V*(ρ) */
    /* Proven, rounding included: no entry of values is further from V*. At γ = 1 without a horizon, the proof
     * covers the policies whose episodes are short enough to be measured. */
    double error_bound;
    /* Stands in for 1/(1−γ) at γ = 1 without a horizon, and is 0 otherwise: the expected steps of greedy's
     * episodes, from the state where they are longest; or more, where one must look further ahead to see that
     * ending pays. */
    double episode_length;
    /* At γ = 1: whether this state can be kept for ever for nothing, and a finite horizon makes that seem better
     * than V*. Backward induction then stays there, so a study of an algorithm that looks by epochs is
     * DYNPG_ENDLESS. */
    bool misleads_induction;
    uint32_t misled_state;
} DynpgSolution;

/* Of a prepared MDP, with 0 ≤ γ ≤ 1. With a horizon other than 0, V*_H and the best first action. At γ = 1 without
 * one, V* is the best total reward among the policies that end for sure, and greedy is such a policy; a state that
 * only stays put, for nothing, counts as an end.
 * The caller frees *solution, which is NULL unless the status is DYNPG_OK. */
DynpgStatus dynpg_solve(const DynpgMdp *mdp, double gamma, uint64_t horizon, const DynpgHost *host,
                        DynpgSolution **solution);

void dynpg_solution_free(DynpgSolution *solution);

typedef enum {
    DYNPG_ENDS,           /* the model is allowed */
    DYNPG_CANNOT_END,     /* no policy reaches an end from the state */
    DYNPG_EARNS_FOR_EVER, /* the pair has a positive mean reward, and can be repeated for ever */
    DYNPG_STAYING_PAYS,   /* the pair can be repeated for ever for nothing, and ending from its state costs more */
} DynpgEndlessKind;

typedef struct {
    DynpgEndlessKind kind;
    uint32_t state;
    uint32_t pair; /* one of the state's, counted over the whole MDP */
} DynpgEndless;

/* Why dynpg_solve answers DYNPG_ENDLESS. It can cost as much as that solve. */
DynpgStatus dynpg_why_endless(const DynpgMdp *mdp, const DynpgHost *host, DynpgEndless *why);

DYNPG_END_PUBLIC

#endif
