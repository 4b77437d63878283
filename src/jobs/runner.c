#include "jobs/runner.h"

#include <string.h>

#include "jobs/trace.h"
#include "store/jobs.h"
#include "store/runs.h"
#include "support/sync.h"

enum { SLICE_WORK = 4000000, CHUNK_POINTS = 8192 };
static const double flush_seconds = 0.2, checkpoint_seconds = 1;
/* Checkpoints are spaced so that they take no more than this share of the time, the disk's included. */
static const double checkpoint_share = 0.02, disk_bytes_per_second = 3e8;

static const char *const stop_reasons[] = {
    [DYNPG_STOP_CONVERGED] = "converged", [DYNPG_STOP_EPOCHS] = "epochs",
    [DYNPG_STOP_STEPS] = "steps",         [DYNPG_STOP_INTERACTIONS] = "interactions",
    [DYNPG_STOP_SECONDS] = "seconds",     [DYNPG_STOP_PRECISION] = "precision",
    [DYNPG_STOP_STALLED] = "stalled",     [DYNPG_STOP_CANCELLED] = "cancelled",
};

static void note_run(void *argument, uint64_t seed, bool has_ended)
{
    Plan *plan = argument;
    const SpecValues *values = &plan->spec->values;
    if (seed - values->first_seed >= values->seeds)
        return;
    if (!plan->stored)
        plan->stored = g_new0(uint8_t, values->seeds);
    plan->stored[seed - values->first_seed] = has_ended ? RUN_ENDED : RUN_CHECKPOINTED;
    plan->ended_count += has_ended;
}

static bool find_stored_runs(Plan *plan, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(plan->store, error);
    return snapshot && (plan->spec->numerics != DYNPG_NUMERICS_VERSION ||
                        runs_visit(snapshot, plan->job, note_run, plan, error));
}

static bool make_study(Plan *plan, const Catalog *catalog, const DynpgHost *host, GError **error)
{
    const DynpgConfig *config = &plan->spec->values.config;
    const DynpgSolution *solution =
        catalog_solution(catalog, plan->spec->mdp, config->gamma, config->horizon, host, &plan->solution, error);
    return solution &&
           engine_succeeded(dynpg_study_create(spec_mdp(plan->spec), solution, config, &plan->study), error);
}

Plan *plan_make(const Catalog *catalog, int64_t job, const DynpgHost *host, GError **error)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){.store = catalog->store, .job = job, .spec = spec_load(catalog, job, error)};
    if (!plan->spec || !find_stored_runs(plan, error) || !make_study(plan, catalog, host, error)) {
        plan_free(plan);
        return NULL;
    }
    jobs_record_start(plan->store, job, DYNPG_NUMERICS_VERSION);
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

struct Runner {
    const Plan *plan;
    RunKey key;
    DynpgRun *run;
    GArray *points; /* rows that the store does not have yet */
    uint64_t stored_points;
    double next_flush, next_checkpoint;
};

static bool restore(Runner *runner, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(runner->plan->store, error);
    g_autoptr(GBytes) saved =
        snapshot ? runs_checkpoint(snapshot, runner->key, &runner->stored_points, error) : NULL;
    return saved &&
           engine_succeeded(dynpg_run_restore(runner->run, g_bytes_get_data(saved, NULL), g_bytes_get_size(saved)),
                            error);
}

static double checkpoint_interval(const Runner *runner, double seconds_to_make)
{
    return (seconds_to_make + (double)dynpg_run_saved_size(runner->run) / disk_bytes_per_second) / checkpoint_share;
}

Runner *runner_open(const Plan *plan, uint64_t index, GError **error)
{
    Runner *runner = g_new(Runner, 1);
    uint64_t seed = plan->spec->values.first_seed + index;
    *runner = (Runner){
        plan,
        {plan->job, seed},
        dynpg_run_create(plan->study, seed),
        g_array_new(false, false, (guint)(dynpg_trace_width(&plan->spec->values.config) * sizeof(double)))};
    if (runner->run)
        runner->next_checkpoint = monotonic_seconds() + MAX(flush_seconds, checkpoint_interval(runner, 0));
    bool is_resumed = plan->stored && plan->stored[index] == RUN_CHECKPOINTED;
    if (runner->run ? !is_resumed || restore(runner, error) : engine_succeeded(DYNPG_NO_MEMORY, error))
        return runner;
    runner_free(runner);
    return NULL;
}

void runner_free(Runner *runner)
{
    dynpg_run_free(runner->run);
    g_array_unref(runner->points);
    g_free(runner);
}

static void flush_points(Runner *runner)
{
    const DynpgConfig *config = &runner->plan->spec->values.config;
    size_t axis = trace_axis(config), width = dynpg_trace_width(config);
    for (size_t first = 0; first < runner->points->len; first += CHUNK_POINTS) {
        size_t count = MIN(runner->points->len - first, CHUNK_POINTS);
        const double *rows = doubles(runner->points) + first * width;
        double *columns = g_new(double, count *width);
        for (size_t column = 0; column < width; column++)
            for (size_t i = 0; i < count; i++)
                columns[column * count + i] = rows[i * width + column];
        uint64_t last_place = (uint64_t)rows[(count - 1) * width + axis];
        traces_append(runner->plan->store,
                      &(TraceChunk){runner->key, runner->stored_points, count, last_place, width, columns});
        runner->stored_points += count;
    }
    g_array_set_size(runner->points, 0);
    runner->next_flush = monotonic_seconds() + flush_seconds;
}

static GBytes *pack_policy(const DynpgMdp *mdp, const DynpgResult *result)
{
    size_t policy = mdp->pair_count * sizeof(double), values = mdp->state_count * sizeof(double);
    char *bytes = g_try_malloc(policy + values + result->kept_size);
    if (!bytes)
        return NULL;
    memcpy(bytes, result->probabilities, policy);
    memcpy(bytes + policy, result->values, values);
    if (result->kept_size)
        memcpy(bytes + policy + values, result->kept, result->kept_size);
    return g_bytes_new_take(bytes, policy + values + result->kept_size);
}

static GBytes *pack_state(const DynpgRun *run)
{
    size_t size = dynpg_run_saved_size(run);
    void *bytes = g_try_malloc(size);
    if (bytes)
        dynpg_run_save(run, bytes);
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

/* The trace and the result so far; with a checkpoint unless the run has ended. */
static DynpgStatus record(Runner *runner, const DynpgHost *host)
{
    double began = monotonic_seconds();
    DynpgResult result;
    DynpgStatus status = dynpg_run_result(runner->run, host, &result);
    if (status != DYNPG_OK)
        return status;
    flush_points(runner);
    DynpgStopReason reason = dynpg_run_stop_reason(runner->run);
    g_autoptr(GBytes) policy = pack_policy(spec_mdp(runner->plan->spec), &result);
    g_autoptr(GBytes) state = reason ? NULL : pack_state(runner->run);
    if (!policy || (!reason && !state))
        return DYNPG_NO_MEMORY;
    RunRecord stored = {runner->key, .stop_reason = stop_reasons[reason], runner->stored_points,
                        g_steal_pointer(&policy), g_steal_pointer(&state)};
    memcpy(stored.point, result.point, sizeof stored.point);
    double now = monotonic_seconds();
    runs_record(runner->plan->store, &stored);
    runner->next_checkpoint = now + MAX(checkpoint_seconds, checkpoint_interval(runner, now - began));
    return DYNPG_OK;
}

RunnerOutcome runner_slice(Runner *runner, const DynpgHost *host, GError **error)
{
    DynpgStatus status = dynpg_run_advance(runner->run, SLICE_WORK, host);
    size_t count;
    const double *points = dynpg_run_take_points(runner->run, &count);
    g_array_append_vals(runner->points, points, (guint)count);

    double now = monotonic_seconds();
    DynpgStopReason reason = dynpg_run_stop_reason(runner->run);
    if (status == DYNPG_OK && (reason || now >= runner->next_checkpoint))
        status = record(runner, host);
    else if (now >= runner->next_flush || runner->points->len >= CHUNK_POINTS)
        flush_points(runner);

    if (status == DYNPG_INTERRUPTED || (status == DYNPG_OK && !reason))
        return RUNNER_GOES_ON;
    if (status == DYNPG_OK)
        return reason == DYNPG_STOP_CANCELLED ? RUNNER_CANCELLED : RUNNER_FINISHED;
    engine_succeeded(status, error);
    if (runner->plan->spec->values.seeds > 1)
        (void)fail_at(error, "seed %" G_GUINT64_FORMAT ": ", runner->key.seed);
    return RUNNER_FAILED;
}

void runner_cancel(Runner *runner) { dynpg_run_cancel(runner->run); }

void runner_checkpoint(Runner *runner, const DynpgHost *host) { record(runner, host); }

double runner_progress(const Runner *runner) { return dynpg_run_progress(runner->run); }
