/* Training. A study is one configuration on one MDP; a run is one seed of it. The caller owns the loop:
 *
 *     while (dynpg_run_stop_reason(run) == DYNPG_RUNNING && dynpg_run_advance(run, work, host) == DYNPG_OK)
 *         ...
 *
 * Results are bit for bit the same on any host, with any amounts of work, and across saving and restoring. */
#ifndef DYNPG_RUN_H
#define DYNPG_RUN_H

#include "dynpg/analysis.h"
#include "dynpg/config.h"
#include "dynpg/solve.h"

DYNPG_BEGIN_PUBLIC

/* Read-only once made: runs on any threads share it. */
typedef struct DynpgStudy DynpgStudy;
/* One thread at a time may use a run. */
typedef struct DynpgRun DynpgRun;

typedef enum {
    DYNPG_RUNNING,
    DYNPG_STOP_CONVERGED,
    DYNPG_STOP_EPOCHS,
    DYNPG_STOP_STEPS,
    DYNPG_STOP_INTERACTIONS,
    DYNPG_STOP_SECONDS,
    DYNPG_STOP_PRECISION, /* float64 cannot show that ε is met */
    DYNPG_STOP_STALLED,   /* the policy no longer changes, and ε is not met */
    DYNPG_STOP_CANCELLED,
} DynpgStopReason;

/* The columns that every point of a trace has. DynpgTrace can ask for more. */
enum {
    DYNPG_STEPS,
    DYNPG_INTERACTIONS,
    DYNPG_EPOCHS,
    DYNPG_SECONDS, /* of training, without measurement */
    DYNPG_VALUE,
    DYNPG_GAP,
    DYNPG_GAP_MAX,
    DYNPG_COLUMNS,
};

/* The columns of a point: DYNPG_COLUMNS, and those that the trace adds. */
size_t dynpg_trace_width(const DynpgConfig *config);

/* The policy that a run returns if it ends now. The arrays are the run's, until its next call. */
typedef struct {
    double point[DYNPG_COLUMNS];
    const double *probabilities; /* [pairs] */
    const double *values;        /* [states]: V^π; with a horizon, of the whole sequence */
    const double *kept;    /* Λ, epoch after epoch, if the run keeps it; with a horizon, the last is time 0's */
    size_t kept_size;      /* in bytes */
    const double *weights; /* [dynpg_weight_count]; NULL for a table */
} DynpgResult;

/* The MDP and its solution at the same discount and horizon must outlive the study; the configuration is copied
 * and completed. The caller frees *study, which is NULL unless the status is DYNPG_OK. */
DynpgStatus dynpg_study_create(const DynpgMdp *mdp, const DynpgSolution *solution, const DynpgConfig *config,
                               DynpgStudy **study);
void dynpg_study_free(DynpgStudy *study);

/* Optional, before any run is made: the uniform policy's score from dynpg_gap_scale, which spares each run of
 * DynPG or DynAC the first of its measurements. */
void dynpg_study_set_uniform_score(DynpgStudy *study, DynpgScore score);

/* NULL without memory. The study must outlive the run. */
DynpgRun *dynpg_run_create(const DynpgStudy *study, uint64_t seed);
void dynpg_run_free(DynpgRun *run);

/* Trains and measures until the run ends or has spent about this much work; a unit is near a nanosecond.
 * After a status other than DYNPG_OK and DYNPG_INTERRUPTED, the run can only be freed. */
DynpgStatus dynpg_run_advance(DynpgRun *run, uint64_t work, const DynpgHost *host);

/* The same for several runs of one study, each with this much work and a status of its own. Their bits are as if
 * each ran alone, but some methods are quicker with up to dynpg_study_runs_in_step runs together. */
void dynpg_runs_advance(DynpgRun *const *runs, size_t count, uint64_t work, const DynpgHost *host,
                        DynpgStatus *statuses);

/* From 1 to DYNPG_MOST_RUNS_IN_STEP. */
size_t dynpg_study_runs_in_step(const DynpgStudy *study);
#define DYNPG_MOST_RUNS_IN_STEP 16

/* Makes the next advance close the trace and end the run. */
void dynpg_run_cancel(DynpgRun *run);

/* DYNPG_RUNNING until the run has ended. */
DynpgStopReason dynpg_run_stop_reason(const DynpgRun *run);

/* From 0 to 1: how near the run is to its nearest budget. */
double dynpg_run_progress(const DynpgRun *run);

/* Measures the policy; the run need not have ended. */
DynpgStatus dynpg_run_result(DynpgRun *run, const DynpgHost *host, DynpgResult *result);

/* The points since the last call, row by row. They are the run's, until its next advance. */
const double *dynpg_run_take_points(DynpgRun *run, size_t *count);

/* The point that would close the trace if the run ended now; NULL if the trace has it already. It is the run's,
 * until its next call. Call it only after the points were taken. */
DynpgStatus dynpg_run_closing_point(DynpgRun *run, const DynpgHost *host, const double **point);

/* A saved run holds everything but the points that were not yet taken. */
size_t dynpg_run_saved_size(const DynpgRun *run);
void dynpg_run_save(const DynpgRun *run, void *bytes);

/* The points so far, without the one that closes the trace of a run that has ended. */
uint64_t dynpg_run_lasting_points(const DynpgRun *run);

/* Restores saved bytes into a new run of the same seed. The study must be the same, except that its stop may be
 * larger. A run that had ended continues its trace after dynpg_run_lasting_points. Returns DYNPG_INVALID, and
 * leaves the run as it was, if the bytes were saved by a version with other numerics or another layout of the
 * state. */
DynpgStatus dynpg_run_restore(DynpgRun *run, const void *bytes, size_t size);

DYNPG_END_PUBLIC

#endif
