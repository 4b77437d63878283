/* What a run does: everything that decides its result, except the MDP and the seed. */
#ifndef DYNPG_CONFIG_H
#define DYNPG_CONFIG_H

#include "dynpg/mdp.h"

typedef enum { DYNPG_DYNPG, DYNPG_PG, DYNPG_DYNAC } DynpgAlgorithm;
typedef enum { DYNPG_EXACT, DYNPG_SAMPLED } DynpgGradient;
typedef enum { DYNPG_AUTO, DYNPG_CONSTANT, DYNPG_HORIZON } DynpgScheduleKind;
typedef enum { DYNPG_PLAIN, DYNPG_NATURAL } DynpgUpdate;
typedef enum { DYNPG_SAMPLED_ACTOR, DYNPG_EXPECTED_ACTOR } DynpgActor;
typedef enum { DYNPG_RETURNED, DYNPG_CURRENT } DynpgTracedPolicy;

typedef struct {
    DynpgScheduleKind kind;
    double step_size;
    uint64_t steps; /* per epoch; also under auto, where steps are sampled */
} DynpgSchedule;

/* The first rule that is met ends the run. Zero means no such rule. */
typedef struct {
    uint64_t epochs, steps, interactions;
    double seconds;
    bool converged;
} DynpgStop;

typedef struct {
    uint64_t every;   /* the spacing of points, or 0 for one that widens as the run grows */
    uint64_t density; /* without every: the points per doubling of the run's length */
    DynpgTracedPolicy policy;
} DynpgTrace;

typedef struct {
    DynpgAlgorithm algorithm;
    DynpgGradient gradient;
    double gamma, epsilon;
    const double *train_from; /* [states]: weights of μ, or NULL for uniform */
    DynpgSchedule schedule;
    DynpgUpdate update;
    DynpgActor actor;
    bool baseline;
    uint64_t batch, rollout, critic_samples;
    DynpgStop stop;
    DynpgTrace trace;
} DynpgConfig;

/* Whether θ moves by draws; if not, by the expectation on exact values or on a critic. */
bool dynpg_steps_are_sampled(const DynpgConfig *config);

/* Replaces each zero among steps, batch, rollout, critic_samples and density that the run needs, and an
 * empty stop, by a value that suits the MDP. */
void dynpg_config_complete(DynpgConfig *config, const DynpgMdp *mdp);

/* Marks along an axis: the multiples of spacing, which doubles whenever 2·density of them lie behind. */
typedef struct {
    uint64_t spacing, density;
    bool counts_epochs; /* otherwise steps for exact gradients, and interactions for sampled ones */
} DynpgGrid;

/* Where the trace of a complete configuration has its points. */
DynpgGrid dynpg_trace_grid(const DynpgConfig *config, const DynpgMdp *mdp);

/* The first mark beyond a position. */
uint64_t dynpg_grid_next(const DynpgGrid *grid, uint64_t position);

#endif
