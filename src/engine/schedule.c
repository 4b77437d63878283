#include "engine/schedule.h"

#include "engine/numeric.h"

EpochPlan schedule_epoch(const DynpgConfig *config, uint64_t epoch)
{
    const DynpgSchedule *schedule = &config->schedule;
    if (schedule->kind == DYNPG_AUTO)
        return (EpochPlan){1, dynpg_steps_are_sampled(config) ? schedule->steps : UNTIL_SETTLED};
    if (schedule->kind == DYNPG_CONSTANT)
        return (EpochPlan){schedule->step_size, schedule->steps};
    /* Appendix B, with T_h = (1 − γ^{h+1})/(1 − γ). It prints γ^h, which would divide by zero at h = 0. */
    double horizon = (1 - stable_pow(config->gamma, (double)epoch + 1)) / (1 - config->gamma);
    return (EpochPlan){schedule->step_size / horizon, count_from((double)schedule->steps * horizon - 1e-9)};
}
