/* The targets r + γ·Σ_b π_θ(b|s′)·Q(s′,b) for DynAC's next critic. Each state from μ draws all its actions once,
 * and a pair's target is the mean of its draws. */
#ifndef ENGINE_CRITICS_DRAWN_TARGETS_H
#define ENGINE_CRITICS_DRAWN_TARGETS_H

#include "engine/critics/q_function.h"

typedef struct DrawnTargets DrawnTargets;

/* From the run's arena. Q is that critic's, and q is workspace by pair. */
DrawnTargets *drawn_targets_allocate(DynpgRun *run, const QFunctionKind *kind, void *critic, double *q);

/* Draws some more, up to critic.draws and the rest of the last state's actions. */
void drawn_targets_add(DrawnTargets *drawn, DynpgRun *run);

/* The draws so far. */
uint64_t drawn_targets_count(const DrawnTargets *drawn);

Targets drawn_targets(const DrawnTargets *drawn);
void drawn_targets_clear(DrawnTargets *drawn);

#endif
