/* How large and how many an epoch's steps are. */
#ifndef ENGINE_SCHEDULE_H
#define ENGINE_SCHEDULE_H

#include "dynpg/config.h"

#define UNTIL_SETTLED UINT64_MAX

typedef struct {
    double step_size; /* η_h */
    uint64_t steps;   /* N_h, or UNTIL_SETTLED */
} EpochPlan;

EpochPlan schedule_epoch(const DynpgConfig *config, uint64_t epoch);

/* Exact auto stops a state at this optimisation error. A looser one lets the epochs cycle for ever. */
static inline double schedule_tolerance(const DynpgConfig *config)
{
    return config->epsilon * (1 - config->gamma) * (1 - config->gamma) / 4;
}

#endif
