#include "scheduler/plan.h"

#include "store/runs.h"
#include "support/json_out.h"

static void note_run(void *argument, const RunStanding *run)
{
    Plan *plan = argument;
    const SpecValues *values = &plan->spec->values;
    if (run->seed - values->first_seed >= values->seeds)
        return;
    if (!plan->stored)
        plan->stored = g_new0(uint8_t, values->seeds);
    plan->stored[run->seed - values->first_seed] = run->is_final         ? RUN_FINAL
                                                   : run->has_checkpoint ? RUN_CHECKPOINTED
                                                                         : RUN_ABSENT;
    plan->final_count += run->is_final;
}

static bool find_stored_runs(Plan *plan, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(plan->store, error);
    return snapshot &&
           (!spec_has_own_numerics(plan->spec) || (runs_visit(snapshot, plan->job, note_run, plan, error) &&
                                                   jobs_seeds_done(snapshot, plan->job, &plan->seeds_done, error)));
}

static bool make_study(Plan *plan, const Catalog *catalog, const DynpgHost *host, GError **error)
{
    const Spec *spec = plan->spec;
    DynpgConfig config = spec->values.config;
    DynpgGapScale scale;
    const DynpgSolution *solution =
        catalog_solution(catalog, spec->mdp, config.gamma, config.horizon, host, &plan->solution, error);
    if (!solution || !catalog_scale(catalog, spec->mdp, config.gamma, config.horizon, host, &scale, error))
        return false;
    spec_record_scale(plan->store, plan->job, spec, &scale);
    config.epsilon = config.epsilon > 0 ? config.epsilon : dynpg_default_epsilon(&scale);
    if (!engine_succeeded(dynpg_study_create(spec_mdp(spec), solution, &config, &plan->study), error))
        return false;
    dynpg_study_set_uniform_score(plan->study, scale.uniform);
    return true;
}

Plan *plan_load(const Catalog *catalog, int64_t job, GError **error)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){.store = catalog->store, .job = job, .spec = spec_load(catalog, job, error)};
    if (plan->spec &&
        (plan->spec->state <= JOB_RUNNING ||
         fail(error, PROBLEM_CONFLICT, "the job was stopped before it began")) &&
        find_stored_runs(plan, error)) {
        g_autoptr(json_t) layout = layout_write(&plan->spec->layout);
        g_autofree char *text = json_to_text(layout);
        jobs_record_start(plan->store, job, dynpg_numerics_version(&plan->spec->values.config), text);
        return plan;
    }
    plan_free(plan);
    return NULL;
}

Plan *plan_make(const Catalog *catalog, int64_t job, const DynpgHost *host, GError **error)
{
    Plan *plan = plan_load(catalog, job, error);
    if (plan && !make_study(plan, catalog, host, error))
        g_clear_pointer(&plan, plan_free);
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    dynpg_study_free(plan->study);
    lease_release(plan->solution);
    spec_free(plan->spec);
    g_free(plan->stored);
    g_free(plan);
}
