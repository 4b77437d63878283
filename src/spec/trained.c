/* The specs of jobs that the engine trains. */
#include "spec/endless.h"
#include "spec/forecast.h"
#include "spec/kind.h"
#include "spec/validity.h"
#include "spec/warnings.h"

/* The table of fields is over SpecValues. */
G_STATIC_ASSERT(offsetof(Spec, values) == 0);

/* At γ = 1, only solving a model shows whether it is allowed, and how long its episodes are. A stored job has both
 * behind it. */
static bool find_episode_length(const Catalog *catalog, Spec *spec, bool is_stored, GError **error)
{
    DynpgConfig *config = &spec->values.config;
    if (is_stored || !spec_is_undiscounted(spec))
        return true;
    g_autoptr(Lease) lease = NULL;
    const DynpgSolution *solution = catalog_solution(catalog, spec->mdp, 1, 0, &spec_solving_host, &lease, error);
    if (solution && solution->misleads_induction && dynpg_has(config, DYNPG_LOOKS_BY_EPOCHS))
        return refuse_induction(spec->mdp->model, solution->misled_state, error);
    if (solution && config->episode_length == 0)
        config->episode_length = solution->episode_length;
    return solution;
}

/* Only a theorem's plan is worth solving the MDP for. For other defaults it is enough that ε errs on the small
 * side. */
static bool find_planning_epsilon(const Catalog *catalog, Spec *spec, double *epsilon, GError **error)
{
    DynpgConfig *config = &spec->values.config;
    if (config->epsilon == 0 && config->schedule.kind == DYNPG_THEORY) {
        DynpgGapScale scale;
        if (!catalog_scale(catalog, spec->mdp, config->gamma, config->horizon, &spec_solving_host, &scale, error))
            return false;
        config->epsilon = dynpg_default_epsilon(&scale);
    }
    *epsilon = config->epsilon > 0 ? config->epsilon : CLAMP(1e-7 * spec_mdp(spec)->largest_reward, DBL_MIN, 0.01);
    return true;
}

static bool complete(const Catalog *catalog, Spec *spec, bool is_stored, GError **error)
{
    DynpgConfig *config = &spec->values.config;
    double planning_epsilon;
    if (!validity_check_stop(spec, error) || !validity_check_config(spec->values, spec_mdp(spec), error) ||
        !find_episode_length(catalog, spec, is_stored, error) ||
        !find_planning_epsilon(catalog, spec, &planning_epsilon, error))
        return false;
    double epsilon = config->epsilon;
    config->epsilon = planning_epsilon;
    dynpg_config_complete(config, spec_mdp(spec));
    config->epsilon = epsilon;
    spec->executor = executors[spec->values.executor];
    return true;
}

static Layout layout(const Spec *spec) { return layout_of(&spec->values.config, spec_mdp(spec)); }

const SpecKind trained_kind = {spec_fields,
                               "only external jobs have it",
                               complete,
                               validity_check_size,
                               layout,
                               forecast_cost,
                               forecast_document,
                               spec_warnings,
                               run_limits_of};
