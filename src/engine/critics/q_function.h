/* DynAC's critic as a function that generalises: a Q-value for each pair, fitted to targets for some states. */
#ifndef ENGINE_CRITICS_Q_FUNCTION_H
#define ENGINE_CRITICS_Q_FUNCTION_H

#include "engine/run/method.h"

typedef struct {
    States states;         /* distinct; each has a target for all its actions */
    const double *weights; /* [states], or NULL if all weigh alike */
    const double *values;  /* [pairs] */
} Targets;

typedef struct {
    /* From the run's arena, for targets of at most so many pairs. At first every Q is 0. */
    void *(*allocate)(DynpgRun *run, size_t pairs);
    /* Writes these states' Q-values, by pair. */
    void (*forward)(void *critic, States states, double *q);
    /* One of the critic.steps steps of a fit, which goes on from the last fit. False if the critic has diverged. */
    bool (*fit)(void *critic, const Targets *targets, uint64_t step);
} QFunctionKind;

extern const QFunctionKind linear_q_function, network_q_function;

static inline const QFunctionKind *q_function_kind(const DynpgConfig *config)
{
    return config->network.layers ? &network_q_function : &linear_q_function;
}

#endif
