/* Upper bounds of memory. Each runs the real allocation on an arena that only counts, in a time that does not
 * depend on the sizes. */
#ifndef ENGINE_RUN_FOOTPRINT_H
#define ENGINE_RUN_FOOTPRINT_H

#include "dynpg/run.h"

/* Bytes, without what grows as a run goes on. */
typedef struct {
    double study, run;
    double saved; /* of a saved run */
} Footprint;

/* The configuration must be complete. */
Footprint study_footprint(const DynpgConfig *config, const DynpgMdp *mdp);

/* Fills in only run and saved. The study must have been prepared on an arena that only counts. */
Footprint run_footprint(const DynpgStudy *study);

/* The bytes that dynpg_solve takes, including the solution. */
double solver_footprint(const DynpgMdp *mdp, uint64_t horizon);

#endif
