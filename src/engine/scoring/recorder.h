/* Measurement: a run's exact distance from optimal, and its trace. Training reads none of this. */
#ifndef ENGINE_SCORING_RECORDER_H
#define ENGINE_SCORING_RECORDER_H

#include "engine/run/method.h"

/* What a saved run remembers of its measurement. */
typedef struct {
    bool is_due; /* the run has just started, or has taken a step since the stopping rules were tested */
    bool is_cancelled;
    uint64_t next_point; /* on the trace's grid */
    uint64_t next_check; /* on the convergence grid */
    double checked_gap;  /* at the last check */
    uint64_t points;
    uint64_t last_place; /* of the last point, on the trace's axis */
    DynpgStopReason stop_reason;
} RecorderState;

/* Check arena->failed afterwards. The solution must outlive it. */
Reference *reference_make(const DynpgMdp *mdp, const DynpgConfig *config, const DynpgSolution *solution,
                          Arena *arena);

/* Sets run->recorder, from the run's arena. */
void recorder_allocate(DynpgRun *run);
void recorder_release(Recorder *recorder);

RecorderState *recorder_state(const Recorder *recorder);

/* Drops the cached evaluation. Call it after restoring the run's state. */
void recorder_forget(Recorder *recorder);

/* Call it once for each epoch, before the next one ends. */
void recorder_end_epoch(DynpgRun *run);

typedef struct {
    double gap;        /* of the returned policy, in its worst state; NAN if it has no value in some state */
    double resolution; /* the smallest gap that can be told from 0 */
} Distance;

/* For deciding whether the run has converged. */
DynpgStatus recorder_measure(DynpgRun *run, Distance *distance);

/* Adds a point to the trace. */
DynpgStatus recorder_record(DynpgRun *run);

#endif
