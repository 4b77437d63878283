/* Measurement: a run's exact distance from optimal, and its trace. Training reads none of this. */
#ifndef ENGINE_SCORING_RECORDER_H
#define ENGINE_SCORING_RECORDER_H

#include "dynpg/run.h"
#include "engine/scoring/scorer.h"

/* What a saved run remembers of its measurement. */
typedef struct {
    bool is_due; /* there was an update, or the start, since the last look */
    bool is_cancelled;
    uint64_t next_point; /* on the trace's grid */
    uint64_t next_check; /* on the convergence grid */
    double checked_gap;  /* at the last check */
    uint64_t points;
    uint64_t last_place; /* of the last point, on the trace's axis */
    DynpgStopReason stop_reason;
} RecorderState;

typedef struct {
    RecorderState *state;
    Scorer scorer;
    double *current, *q; /* [pairs]: room for π_θ, and for a finite horizon's Q */
    /* The last evaluation, and the policy that it was of. */
    DynpgScore score;
    const double *policy; /* NULL if there is none */
    uint64_t count;       /* of epochs or of steps */
    /* Points that were not yet taken. */
    double *points;
    size_t point_count, point_capacity;
} Recorder;

void recorder_allocate(DynpgRun *run);
void recorder_release(Recorder *recorder);

/* Leaves the policy's values and score in the meter. */
DynpgStatus recorder_evaluate(DynpgRun *run, DynpgTracedPolicy which);

/* Adds a point to the trace. */
DynpgStatus recorder_record(DynpgRun *run);

#endif
