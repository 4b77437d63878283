/* What exact PG must know of its policy: by linear systems, or with a horizon by induction. */
#ifndef ENGINE_ALGORITHMS_PG_VALUES_H
#define ENGINE_ALGORITHMS_PG_VALUES_H

#include "engine/run/method.h"

/* Training's entropy bonus is in the values, but that of the first action is not in Q. */
typedef struct {
    const double *q;      /* [pairs] */
    const double *visits; /* [states]: d, which is not normalised */
    double value;         /* V(μ) */
    double noise;         /* how far that may be from the truth */
} PolicyValues;

typedef struct {
    /* Returns its own state, from the run's arena. */
    void *(*allocate)(DynpgRun *run);
    DynpgStatus (*evaluate)(DynpgRun *run, void *own, const double *policy, PolicyValues *found);
    /* After evaluate: V(μ) of a policy nearby. */
    DynpgStatus (*try_out)(DynpgRun *run, void *own, const double *policy, double *value);
    /* The rest may be NULL. end_step follows each step, which has taken the last policy tried out, if any. */
    void (*end_step)(DynpgRun *run, void *own);
    void (*release)(void *own);
} PgEvaluation;

extern const PgEvaluation stationary_evaluation, horizon_evaluation;

#endif
