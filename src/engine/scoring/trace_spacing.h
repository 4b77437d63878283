#ifndef ENGINE_SCORING_TRACE_SPACING_H
#define ENGINE_SCORING_TRACE_SPACING_H

#include "dynpg/config.h"

/* Where measurement looks whether a run has converged. It does not depend on the trace's settings. */
DynpgGrid convergence_grid(const DynpgConfig *config, const DynpgMdp *mdp);

#endif
