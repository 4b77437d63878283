/* What the runs of one configuration share. */
#ifndef ENGINE_RUN_STUDY_H
#define ENGINE_RUN_STUDY_H

#include "dynpg/plan.h"
#include "dynpg/run.h"
#include "engine/networks/inputs.h"
#include "engine/policies/exact_softmax.h"
#include "engine/policies/function.h"
#include "engine/sampling/simulator.h"
#include "engine/solve/matrix_pattern.h"

typedef struct Method Method;
typedef struct ExactAscent ExactAscent;

/* V*, and what follows from it. Only scoring/ can look inside, so no training can depend on it. */
typedef struct Reference Reference;

struct DynpgStudy {
    const DynpgMdp *mdp;
    DynpgConfig config;
    const Method *method;
    Arena arena;

    const DynpgMdp *trained_mdp; /* the runs' mdp: the same, but see unrolled.h and idling.h */
    DynpgTimetable timetable;
    double *start; /* [states]: μ */
    bool trains_everywhere;
    Simulator simulator; /* for sampled gradients */
    MatrixPattern pattern;

    /* What the actor's prepare sets. */
    const FunctionKind *function; /* NULL if θ is the softmax's own table */
    BlockLayout block_layout;     /* this and the next two for exact steps */
    const ExactAscent *ascent;
    double *dense_features;
    Inputs inputs;          /* with a network */
    uint32_t *first_slot;   /* this and the next for sampled steps */
    uint32_t *linked_state; /* with features: states that share any have the same entry */

    const void *own; /* what the method's prepare sets */

    Reference *reference;
    DynpgGrid trace_grid, convergence_grid;
};

#endif
