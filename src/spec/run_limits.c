#include "spec/run_limits.h"

#include "dynpg/plan.h"

/* A budget of 0 is none. */
static void lower(double *most, double budget) { *most = budget > 0 ? MIN(*most, budget) : *most; }

RunLimits run_limits_of(const Spec *spec)
{
    const DynpgConfig *config = &spec->values.config;
    bool is_sampled = config->gradient == DYNPG_SAMPLED;
    RunLimits limits = {{[DYNPG_STEPS] = MAX_COUNT,
                         [DYNPG_INTERACTIONS] = is_sampled ? MAX_COUNT : 0,
                         [DYNPG_EPOCHS] = dynpg_has(config, DYNPG_HAS_EPOCHS) ? MAX_COUNT : 0},
                        is_sampled && !dynpg_has(config, DYNPG_FITS_CRITIC) && config->update != DYNPG_CLIP};
    lower(&limits.most[DYNPG_STEPS], (double)config->stop.steps);
    lower(&limits.most[DYNPG_EPOCHS], (double)config->stop.epochs);
    lower(&limits.most[DYNPG_EPOCHS], dynpg_timetable(config, spec_mdp(spec)).epochs);
    /* The last step may go beyond this budget, by any amount. But no step or epoch begins once it is spent. */
    if (is_sampled)
        lower(&limits.most[limits.steps_interact ? DYNPG_STEPS : DYNPG_EPOCHS], (double)config->stop.interactions);
    return limits;
}

static bool check_no_more(const double *point, size_t column, size_t other, GError **error)
{
    return point[column] <= point[other] || invalid(error, "it claims %.0f %s in %.0f %s", point[column],
                                                    column_names[column], point[other], column_names[other]);
}

bool run_limits_check(const RunLimits *limits, const double point[DYNPG_COLUMNS], GError **error)
{
    for (size_t column = 0; column < COUNT_COLUMNS; column++)
        if (!is_count(point[column], 0, limits->most[column]))
            return invalid(error, "it claims %.16g %s, and its spec allows a whole number from 0 to %.0f",
                           point[column], column_names[column], limits->most[column]);
    return (point[DYNPG_SECONDS] >= 0 || invalid(error, "it claims a negative time")) &&
           check_no_more(point, DYNPG_EPOCHS, DYNPG_STEPS, error) &&
           (!limits->steps_interact || check_no_more(point, DYNPG_STEPS, DYNPG_INTERACTIONS, error));
}
