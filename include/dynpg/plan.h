/* What a run will do and cost, known before it starts. Sizes are doubles, since the theorems' outgrow any integer.
 */
#ifndef DYNPG_PLAN_H
#define DYNPG_PLAN_H

#include "dynpg/config.h"

DYNPG_BEGIN_PUBLIC

/* A schedule, with the constants that it takes from the MDP. */
typedef struct {
    const DynpgConfig *config;
    double epochs; /* after which a horizon or a theorem ends the run; 0 if neither does */

    /* The theorems' R*, |A|, ‖1/μ‖∞, H, and the sum by which they share out the error. */
    double reward, actions, inverse_mass, depth, share_sum;
} DynpgTimetable;

/* A theorem's plan of more epochs than this is not worked out. */
#define DYNPG_MAX_PLANNED_EPOCHS 1e7

/* The configuration must outlive the timetable. */
DynpgTimetable dynpg_timetable(const DynpgConfig *config, const DynpgMdp *mdp);

typedef struct {
    double step_size; /* η_h; 1 where auto chooses each step */
    double steps;     /* N_h; infinite where the auto schedule decides when the epoch ends */
    double batch;     /* K_h */
} DynpgEpochPlan;

/* Epochs count from 0. */
DynpgEpochPlan dynpg_timetable_epoch(const DynpgTimetable *timetable, uint64_t epoch);

/* The forecast for one run that uses up its budgets, in episodes that never end early. A figure is infinite where
 * nothing bounds it. */
typedef struct {
    double epochs, steps, interactions, seconds;
    double points;
    /* Upper bounds of memory, for a run of at most so many epochs whose points are taken after each 10⁷ units of
     * work. They have room for the largest LU factors that the sizes allow, which few models need. */
    double run_bytes, study_bytes;
    double result_bytes;
    double saved_bytes; /* of dynpg_run_save */
} DynpgEstimate;

/* Call dynpg_config_complete first. */
DynpgEstimate dynpg_estimate(const DynpgConfig *config, const DynpgMdp *mdp);

typedef struct {
    double seconds; /* rough, since it depends on how quickly the chain mixes */
    double bytes;   /* an upper bound */
} DynpgSolveEstimate;

/* The forecast for dynpg_solve. Its bytes include the solution. */
DynpgSolveEstimate dynpg_estimate_solve(const DynpgMdp *mdp, double gamma, uint64_t horizon);

/* An upper bound for a decomposition, or for one call of dynpg_evaluate, dynpg_evaluate_loop or dynpg_gap_scale. */
double dynpg_estimate_evaluation_bytes(const DynpgMdp *mdp);

DYNPG_END_PUBLIC

#endif
