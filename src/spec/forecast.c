#include "spec/forecast.h"

#include "dynpg/plan.h"

enum { MOST_LISTED_EPOCHS = 200000, MOST_LISTED_TOGETHER = 1000000 };

static DynpgEstimate estimate_within(const Spec *spec, DynpgStop limits)
{
    DynpgConfig config = spec->values.config;
    config.stop.steps =
        limits.steps ? MIN(limits.steps, config.stop.steps ? config.stop.steps : UINT64_MAX) : config.stop.steps;
    config.stop.seconds = limits.seconds > 0 ? limits.seconds : config.stop.seconds;
    return dynpg_estimate(&config, spec_mdp(spec));
}

/* Solving V*, and then evaluating the uniform policy, which is about as much work. */
static DynpgSolveEstimate estimate_preparation(const Spec *spec)
{
    const DynpgConfig *config = &spec->values.config;
    DynpgSolveEstimate solve = dynpg_estimate_solve(spec_mdp(spec), config->gamma, config->horizon);
    double evaluation = catalog_scale_bytes(spec_mdp(spec), config->gamma, config->horizon);
    return (DynpgSolveEstimate){2 * solve.seconds, MAX(solve.bytes, evaluation)};
}

/* The model, V*, and the tables of the spec, which a job holds both as JSON and as arrays. */
static double input_bytes(const Spec *spec)
{
    const DynpgConfig *config = &spec->values.config;
    double states = spec_mdp(spec)->state_count, pairs = spec_mdp(spec)->pair_count;
    double entries = config->features.count ? config->features.first_entry[spec_mdp(spec)->pair_count] + pairs : 0;
    return json_tree_bytes(spec->json) + (double)model_size(spec->mdp->model) +
           (sizeof(double) + sizeof(uint32_t)) * (states + entries) +
           sizeof(double) * ((config->train_from ? states : 0) + (config->init.logits ? pairs : 0) +
                             (config->init.weights ? (double)dynpg_weight_count(config, spec_mdp(spec)) : 0));
}

JobCost forecast_cost(const Spec *spec)
{
    const DynpgConfig *config = &spec->values.config;
    DynpgEstimate run = estimate_within(spec, (DynpgStop){0});
    /* What only convergence ends is given room for a minute's growth; and it mostly converges long before its
     * budget. */
    run = isfinite(run.seconds) ? run : estimate_within(spec, (DynpgStop){.seconds = 60});
    double seconds = config->stop.converged && config->gradient == DYNPG_EXACT
                         ? estimate_within(spec, (DynpgStop){.steps = 5000}).seconds
                         : run.seconds;
    double seeds = (double)spec->values.seeds;
    /* A checkpoint is in memory until it is written, and on disk beside the one before it. */
    double run_bytes = run.run_bytes + run.saved_bytes;
    double checkpoints = run.seconds > 0.2 ? run.saved_bytes * (run.seconds > 1 ? seeds + 1 : 2) : 0;
    /* The preparation ends before the study and its first run begin, so it can use their memory. */
    DynpgSolveEstimate preparation = estimate_preparation(spec);
    return (JobCost){preparation.seconds + seeds * (seconds + 2e-5), run_bytes,
                     input_bytes(spec) + MAX(run.study_bytes, preparation.bytes - run_bytes),
                     1024 + seeds * run.result_bytes + checkpoints};
}

static void list_epochs(json_t *plan, const DynpgTimetable *timetable, uint64_t epochs, double budget)
{
    json_t *step_sizes = json_array(), *steps = json_array(), *batches = json_array();
    for (uint64_t h = 0; h < epochs; h++) {
        DynpgEpochPlan epoch = dynpg_timetable_epoch(timetable, h);
        json_array_append_new(step_sizes, json_number_or_null(epoch.step_size));
        json_array_append_new(steps, json_number_or_null(MIN(epoch.steps, budget)));
        json_array_append_new(batches, json_number_or_null(epoch.batch));
        budget -= epoch.steps;
    }
    json_object_update_new(plan,
                           json_pack("{so so so}", "step_sizes", step_sizes, "steps", steps, "batches", batches));
}

/* A theorem's plan is shown whole, even if a stop cuts it short; another schedule's as far as the stop. */
static void add_epochs(json_t *plan, const DynpgConfig *config, const DynpgMdp *mdp, size_t plans)
{
    DynpgTimetable timetable = dynpg_timetable(config, mdp);
    bool is_theory = config->schedule.kind == DYNPG_THEORY, is_auto = config->schedule.kind == DYNPG_AUTO;
    double end = MIN(timetable.epochs > 0 ? timetable.epochs : INFINITY,
                     config->stop.epochs && !is_theory ? (double)config->stop.epochs : INFINITY);
    double budget = config->stop.steps && !is_theory ? (double)config->stop.steps : INFINITY, total = 0;
    uint64_t h = 0;
    for (; (double)h < end && total < budget && h < MOST_LISTED_EPOCHS && isfinite(MIN(end, budget)); h++) {
        double steps = dynpg_timetable_epoch(&timetable, h).steps;
        if (isinf(steps))
            break;
        total = MIN(total + steps, budget);
    }
    bool is_whole = (double)h >= end || total >= budget;
    if (is_whole && h * plans <= MOST_LISTED_TOGETHER)
        list_epochs(plan, &timetable, h, budget);
    if (is_whole)
        json_object_set_new(plan, "total_steps", json_number_or_null(total));
    if (is_whole || !config->stop.converged)
        json_object_set_new(plan, "epochs", json_number_or_null(is_whole ? (double)h : end));
    if (is_auto || !dynpg_takes_step_size(config))
        json_object_set_new(plan, "step_sizes", json_null());
    if (!dynpg_steps_are_sampled(config))
        json_object_set_new(plan, "batches", json_null());
}

json_t *forecast_document(const Spec *spec, const Budgets *budgets, size_t plans)
{
    const DynpgConfig *config = &spec->values.config;
    json_t *plan = json_pack("{sn sn sn sn sn}", "epochs", "step_sizes", "steps", "batches", "total_steps");
    bool has_epochs = dynpg_has(config, DYNPG_HAS_EPOCHS);
    if (has_epochs)
        add_epochs(plan, config, spec_mdp(spec), plans);
    bool has_one_size = config->schedule.kind == DYNPG_CONSTANT || config->schedule.kind == DYNPG_THEORY;
    if (!has_epochs && has_one_size && dynpg_takes_step_size(config)) {
        DynpgTimetable timetable = dynpg_timetable(config, spec_mdp(spec));
        json_object_set_new(plan, "step_sizes", json_pack("[f]", dynpg_timetable_epoch(&timetable, 0).step_size));
    }
    if (!has_epochs && config->stop.steps && !config->stop.converged)
        json_object_set_new(plan, "total_steps", json_integer((json_int_t)config->stop.steps));
    JobCost forecast = forecast_cost(spec);
    uint64_t cores = spec_executor(spec)->capacity(budgets).cores;
    double at_once = (double)MIN(cores, spec->values.seeds),
           seconds = (double)spec->values.seeds * dynpg_estimate(config, spec_mdp(spec)).seconds;
    json_object_set_new(plan, "estimate",
                        json_pack("{so so so}", "seconds",
                                  json_number_or_null(estimate_preparation(spec).seconds + seconds / at_once),
                                  "memory_bytes",
                                  json_number_or_null(ceil(forecast.study_bytes + at_once * forecast.run_bytes)),
                                  "storage_bytes", json_number_or_null(ceil(forecast.disk_bytes))));
    return plan;
}
