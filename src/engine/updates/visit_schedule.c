#include "engine/updates/visit_schedule.h"

VisitSchedule visit_schedule_make(const DynpgConfig *config, Arena *arena)
{
    const DynpgSchedule *given = &config->schedule;
    VisitSchedule schedule = {config, arena_scratch(arena, TABULATED_VISITS, sizeof(double))};
    for (uint64_t n = 0; n < TABULATED_VISITS && schedule.first_sizes; n++)
        schedule.first_sizes[n] = schedule_step_size(config, n);

    /* The binomial series of ((n + 1)/n)^−power; the other kinds have only its first term. */
    schedule.series[0] = given->kind == DYNPG_GEOMETRIC ? given->ratio : 1;
    for (int k = 1; k < SERIES_TERMS && given->kind == DYNPG_POWER; k++)
        schedule.series[k] = schedule.series[k - 1] * -(given->power + k - 1) / k;
    return schedule;
}
