#include "spec/validity.h"

#include "dynpg/plan.h"
#include "spec/kind.h"

static const double seconds_per_year = 3.156e7, lifetime_years = 100, most_points = 1e9;

bool validity_check_stop(const Spec *spec, GError **error)
{
    const DynpgStop *stop = &spec->values.config.stop;
    bool has_budget = stop->epochs || stop->steps || stop->interactions || stop->seconds > 0;
    /* A default stop has a budget, which for exact steps of a chosen size would be far too generous. */
    const DynpgConfig *config = &spec->values.config;
    bool has_default_budget =
        !stop->converged && (config->gradient == DYNPG_SAMPLED || config->schedule.kind == DYNPG_AUTO);
    if ((spec->values.features || spec->values.network) && !has_budget && !has_default_budget &&
        !spec->values.config.horizon)
        return invalid_field(error, "stop",
                             "%s may never come within epsilon, so the job needs a budget of epochs, "
                             "steps, interactions or seconds",
                             spec->values.network ? "a network" : "features");
    if (spec->values.config.entropy > 0 && stop->converged && !has_budget)
        return invalid_field(error, "stop",
                             "with entropy the policy may never come within epsilon, so converged needs a "
                             "budget of epochs, steps, interactions or seconds beside it");
    return has_budget || !json_is_false(json_at_path(spec->source, "stop.converged")) ||
           invalid_field(error, "stop", "nothing would end the run; add epochs, steps, interactions or seconds");
}

bool validity_check_config(SpecValues values, const DynpgMdp *mdp, GError **error)
{
    values.config.epsilon = 1; /* the table of fields has checked it, and its default comes later */
    const char *flaw = dynpg_config_flaw(&values.config, mdp);
    if (flaw) {
        g_auto(GStrv) field_and_reason = g_strsplit(flaw, ": ", 2);
        return invalid_field(error, field_and_reason[0], "%s", field_and_reason[1]);
    }
    DynpgConfig usual = values.config;
    dynpg_config_choose(&usual, DYNPG_CHOOSE_UPDATE);
    if (values.config.update == DYNPG_PLAIN && usual.update == DYNPG_NATURAL && !dynpg_steps_are_sampled(&usual) &&
        !dynpg_has_weights(&usual))
        return invalid_field(error, "update",
                             "with entropy, init or warm_start, auto needs natural, because plain steps "
                             "need not settle; or use a constant schedule");
    return true;
}

/* Defaults depend on the MDP and the budget, so they can leave the range that users are held to. */
bool validity_check_defaults(const Spec *spec, GError **error)
{
    Spec again = {0};
    if (fields_read(spec->kind->fields, spec->json, &again, error))
        return true;
    g_autofree char *message = (*error)->message;
    (*error)->message =
        g_strconcat(message, ", which is its default for this MDP and discount; set it yourself", NULL);
    return false;
}

bool validity_check_budgets(const Spec *spec, const Budgets *budgets, GError **error)
{
    JobCost cost = spec->kind->cost(spec);
    double memory = cost.study_bytes + cost.run_bytes;
    if (memory > budgets->memory_bytes && uses_workers(spec_executor(spec)))
        return invalid(error, "the job would need about %.4g MB of memory, and the server has %.4g MB for jobs",
                       memory / 1e6, budgets->memory_bytes / 1e6);
    return cost.disk_bytes <= budgets->disk_bytes ||
           invalid(error, "the job would need about %.4g MB of disk, and the server has %.4g MB in all",
                   cost.disk_bytes / 1e6, budgets->disk_bytes / 1e6);
}

/* A theorem's steps grow from epoch to epoch, up to the last or the one before it, and its step sizes shrink. */
static bool fits_float64(const DynpgConfig *config, const DynpgMdp *mdp)
{
    DynpgTimetable timetable = dynpg_timetable(config, mdp);
    bool fits = isfinite(timetable.epochs);
    if (timetable.epochs > DYNPG_MAX_PLANNED_EPOCHS)
        return fits;
    const double epochs[] = {0, MAX(timetable.epochs - 2, 0), MAX(timetable.epochs - 1, 0)};
    for (size_t i = 0; fits && i < G_N_ELEMENTS(epochs); i++) {
        DynpgEpochPlan plan = dynpg_timetable_epoch(&timetable, (uint64_t)epochs[i]);
        fits = isfinite(plan.step_size) && isfinite(plan.steps * timetable.epochs) && isfinite(plan.batch);
    }
    return fits;
}

/* Blames the first of these values that alone, if it were ordinary, would make the plan fit. */
static bool refuse_overflow(DynpgConfig config, const DynpgMdp *mdp, GError **error)
{
    DynpgConfig other_delta = config, other_epsilon = config, other_start = config;
    other_delta.schedule.delta = 0.5;
    other_epsilon.epsilon = mdp->largest_reward > 0 ? mdp->largest_reward : 1;
    other_start.train_from = NULL;
    const char *field = fits_float64(&other_delta, mdp)     ? "schedule.delta"
                        : fits_float64(&other_start, mdp)   ? "train_from"
                        : fits_float64(&other_epsilon, mdp) ? "epsilon"
                                                            : NULL;
    return field ? invalid_field(error, field, "is so small that the theorem's plan leaves the range of float64")
                 : invalid_field(error, "schedule",
                                 "the theorem's plan leaves the range of float64, because epsilon, delta or the "
                                 "MDP's rewards are too small");
}

static bool check_theorem(const DynpgConfig *config, const DynpgMdp *mdp, GError **error)
{
    DynpgTimetable timetable = dynpg_timetable(config, mdp);
    /* PG's theorem sets only a step size. */
    if (!dynpg_has(config, DYNPG_HAS_EPOCHS))
        return isfinite(dynpg_timetable_epoch(&timetable, 0).step_size) ||
               invalid_field(
                   error, "schedule",
                   "the theorem's step leaves the range of float64, because the MDP's rewards are too small");
    if (isinf(timetable.inverse_mass))
        return invalid_field(error, "train_from",
                             "the theorems need every state to have a chance (Assumption 4.5)");
    if (!fits_float64(config, mdp))
        return refuse_overflow(*config, mdp, error);
    return timetable.epochs <= DYNPG_MAX_PLANNED_EPOCHS ||
           invalid_field(error, "schedule", "the plan has %.3g epochs, and the limit is %.0e", timetable.epochs,
                         DYNPG_MAX_PLANNED_EPOCHS);
}

bool validity_check_size(const Spec *spec, const Budgets *budgets, GError **error)
{
    const DynpgConfig *config = &spec->values.config;
    if (config->schedule.kind == DYNPG_THEORY && !check_theorem(config, spec_mdp(spec), error))
        return false;
    DynpgEstimate run = dynpg_estimate(config, spec_mdp(spec));
    /* A budget of steps or interactions is the user's own word on how long is too long. */
    bool is_bounded = config->stop.seconds > 0 || config->stop.interactions ||
                      (config->stop.steps && !(config->schedule.delta > 0));
    if (!is_bounded && isfinite(run.epochs) && run.epochs > 0 && !(run.seconds < lifetime_years * seconds_per_year))
        return invalid_field(error, "schedule",
                             "the plan has %.0f epochs with %.3g steps in all, and a run would take about %.2g "
                             "years; bound it with stop.seconds or stop.%s",
                             run.epochs, run.steps, run.seconds / seconds_per_year,
                             config->gradient == DYNPG_SAMPLED ? "interactions" : "steps");
    double points = run.points * (double)spec->values.seeds;
    if (config->trace.every && isfinite(run.seconds) && points > most_points)
        return invalid_field(error, "trace.every",
                             "the job would store %.3g points, and the limit is %.3g; space them wider", points,
                             most_points);
    return validity_check_budgets(spec, budgets, error);
}

bool validity_check_runs_here(const Spec *spec, const Budgets *budgets, GError **error)
{
    if (!spec_executor(spec)->capacity(budgets).jobs)
        return invalid_field(error, "executor", "%s", spec_executor(spec)->refusal);
    return check_precision(spec->values.config.gamma, spec->values.config.horizon, error) &&
           spec->kind->check_size(spec, budgets, error);
}
