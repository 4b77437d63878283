/* What the runs of one configuration share. */
#ifndef ENGINE_RUN_STUDY_H
#define ENGINE_RUN_STUDY_H

#include "dynpg/plan.h"
#include "dynpg/run.h"
#include "engine/policies/exact_softmax.h"
#include "engine/sampling/simulator.h"
#include "engine/solve/matrix_pattern.h"

typedef struct Method Method;

struct DynpgStudy {
    const DynpgMdp *mdp;
    DynpgConfig config;
    const Method *method;
    Arena arena;

    DynpgTimetable timetable;
    uint32_t *linked_state;  /* with features: states that share any have the same entry */
    bool has_dense_features; /* for exact steps, unless they are sparse */
    double *dense_features;
    double *start; /* [states]: μ */
    bool trains_everywhere;
    BlockLayout block_layout; /* for exact steps */
    uint32_t *first_slot;     /* for sampled steps */
    Simulator simulator;      /* for sampled gradients */
    MatrixPattern pattern;

    /* For measurement only. */
    const DynpgSolution *solution;
    bool *is_optimal;  /* [pairs], if the trace needs it */
    double resolution; /* the smallest gap that can be told from 0 */
    DynpgGrid trace_grid, convergence_grid;
};

#endif
