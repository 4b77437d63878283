/* A schedule that each pair follows by itself, with n its earlier visits. A power for each visit would cost more
 * than all the rest of Q-learning's step, so most step sizes come from the one before. */
#ifndef ENGINE_UPDATES_VISIT_SCHEDULE_H
#define ENGINE_UPDATES_VISIT_SCHEDULE_H

#include "engine/arena.h"
#include "engine/updates/schedule.h"

enum {
    /* From this n on, x = 1/n is so small that the terms of (1 + x)^−power after these are lost in rounding. */
    TABULATED_VISITS = 1024,
    SERIES_TERMS = 6,
    /* One step size in so many comes from the definition, so that roundings cannot add up. */
    ANCHOR_SPACING = 256,
};

typedef struct {
    const DynpgConfig *config;
    double *first_sizes;         /* [TABULATED_VISITS] */
    double series[SERIES_TERMS]; /* α_n/α_{n−1} as a polynomial in 1/n */
} VisitSchedule;

/* For any schedule but auto. Check arena->failed afterwards. */
VisitSchedule visit_schedule_make(const DynpgConfig *config, Arena *arena);

/* α_n, given α_{n−1}. */
static inline double visit_schedule_next(const VisitSchedule *schedule, uint64_t n, double step_size)
{
    if (n < TABULATED_VISITS)
        return schedule->first_sizes[n];
    if (n % ANCHOR_SPACING == 0 || schedule->config->schedule.kind == DYNPG_LIST)
        return schedule_step_size(schedule->config, n);
    const double *c = schedule->series;
    double x = 1 / (double)(int64_t)n;
    return step_size * (c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * (c[4] + x * c[5])))));
}

#endif
