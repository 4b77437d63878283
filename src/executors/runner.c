#include "executors/runner.h"

#include <string.h>

#include "store/jobs.h"
#include "store/runs.h"
#include "store/trace.h"
#include "support/sync.h"

enum { SLICE_WORK = 4000000 };
static const double flush_seconds = 0.2, checkpoint_seconds = 1, most_lost_seconds = 8;
/* Checkpoints are spaced so that they take this share of the time, the disk's included; more where a crash
 * would otherwise lose too much. */
static const double checkpoint_share = 0.02, disk_bytes_per_second = 3e8;

struct Runner {
    const Plan *plan;
    RunKey key;
    DynpgRun *run;
    GArray *points; /* rows that the store does not have yet */
    uint64_t stored_points;
    double next_flush, next_checkpoint;
    double written_bytes, record_bytes; /* not yet taken; of the last record, which the next replaces */
};

static bool restore(Runner *runner, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(runner->plan->store, error);
    g_autoptr(GBytes) saved =
        snapshot ? runs_checkpoint(snapshot, runner->key, &runner->stored_points, error) : NULL;
    if (!saved)
        return false;
    runner->record_bytes = (double)g_bytes_get_size(saved);
    DynpgStatus status = dynpg_run_restore(runner->run, g_bytes_get_data(saved, NULL), g_bytes_get_size(saved));
    /* A state in another layout cannot be used. The run starts again, and comes to the same bits. */
    if (status == DYNPG_INVALID)
        runner->stored_points = 0;
    return status == DYNPG_INVALID || engine_succeeded(status, error);
}

static double checkpoint_interval(const Runner *runner, double seconds_to_make)
{
    double cost = seconds_to_make + (double)dynpg_run_saved_size(runner->run) / disk_bytes_per_second;
    return MIN(cost / checkpoint_share, MAX(most_lost_seconds, 3 * cost));
}

Runner *runner_open(const Plan *plan, uint64_t index, GError **error)
{
    Runner *runner = g_new(Runner, 1);
    uint64_t seed = plan->spec->values.first_seed + index;
    *runner = (Runner){plan,
                       {plan->job, seed},
                       dynpg_run_create(plan->study, seed),
                       g_array_new(false, false, (guint)(plan->spec->layout.width * sizeof(double)))};
    if (runner->run)
        runner->next_checkpoint = monotonic_seconds() + MAX(flush_seconds, checkpoint_interval(runner, 0));
    bool is_resumed = plan->stored && plan->stored[index] == RUN_CHECKPOINTED;
    if (runner->run ? is_resumed && !restore(runner, error) : !engine_succeeded(DYNPG_NO_MEMORY, error)) {
        runner_free(runner);
        return NULL;
    }
    if (plan->spec->numerics)
        runs_reopen(plan->store, runner->key, runner->stored_points);
    return runner;
}

void runner_free(Runner *runner)
{
    dynpg_run_free(runner->run);
    g_array_unref(runner->points);
    g_free(runner);
}

/* A chunk ends after so many points, so that the trace can be cut there. */
static void flush_points(Runner *runner, uint64_t boundary)
{
    const Layout *layout = &runner->plan->spec->layout;
    for (size_t first = 0, count; first < runner->points->len; first += count) {
        count = MIN(runner->points->len - first, boundary > runner->stored_points
                                                     ? MIN(boundary - runner->stored_points, CHUNK_POINTS)
                                                     : CHUNK_POINTS);
        trace_store(runner->plan->store, runner->key, layout, runner->stored_points,
                    doubles(runner->points) + first * layout->width, count);
        runner->stored_points += count;
        runner->written_bytes += (double)(count * layout->width * sizeof(double));
    }
    g_array_set_size(runner->points, 0);
    runner->next_flush = monotonic_seconds() + flush_seconds;
}

static GBytes *pack_policy(const Spec *spec, const DynpgResult *result)
{
    const double *const parts[POLICY_PARTS] = {result->probabilities, result->values, result->kept,
                                               result->weights};
    const Layout *layout = &spec->layout;
    size_t end = (size_t)layout_start(layout, spec_mdp(spec), result->point[DYNPG_EPOCHS], POLICY_PARTS),
           count = end;
    double *numbers = g_try_new(double, count);
    for (size_t i = layout->part_count; numbers && i-- > 0;) {
        size_t start = (size_t)layout_start(layout, spec_mdp(spec), result->point[DYNPG_EPOCHS], layout->parts[i]);
        if (start < end)
            memcpy(numbers + start, parts[layout->parts[i]], (end - start) * sizeof *numbers);
        end = start;
    }
    return numbers ? g_bytes_new_take(numbers, count * sizeof *numbers) : NULL;
}

static GBytes *pack_state(const DynpgRun *run)
{
    size_t size = dynpg_run_saved_size(run);
    void *bytes = g_try_malloc(size);
    if (bytes)
        dynpg_run_save(run, bytes);
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

/* A run that has ended keeps its state, for extending it, only if repeating it would take long, also beside
 * storing it. */
static bool is_slow_to_repeat(const DynpgRun *run, const DynpgResult *result)
{
    return result->point[DYNPG_SECONDS] > MAX(1, 4 * (double)dynpg_run_saved_size(run) / disk_bytes_per_second);
}

/* The trace and the result so far; with a checkpoint where that is worth keeping. */
static DynpgStatus record(Runner *runner, const DynpgHost *host)
{
    double began = monotonic_seconds();
    const Spec *spec = runner->plan->spec;
    DynpgStopReason reason = dynpg_run_stop_reason(runner->run);
    const double *point = NULL;
    DynpgResult result;
    DynpgStatus status = dynpg_run_closing_point(runner->run, host, &point);
    g_autoptr(GBytes) closing_point = g_bytes_new(point, point ? spec->layout.width * sizeof *point : 0);
    if (status != DYNPG_OK || (status = dynpg_run_result(runner->run, host, &result)) != DYNPG_OK)
        return status;
    bool keeps_state = !reason || reason == DYNPG_STOP_SECONDS || is_slow_to_repeat(runner->run, &result);
    uint64_t lasting_points = dynpg_run_lasting_points(runner->run);
    flush_points(runner, keeps_state ? lasting_points : 0);
    g_autoptr(GBytes) policy = pack_policy(spec, &result);
    g_autoptr(GBytes) state = keeps_state ? pack_state(runner->run) : NULL;
    if (!policy || (keeps_state && !state))
        return DYNPG_NO_MEMORY;
    RunRecord stored = {runner->key,
                        .stop_reason = stop_reason_names[reason],
                        spec->generation,
                        lasting_points,
                        g_steal_pointer(&policy),
                        g_steal_pointer(&state),
                        keeps_state ? g_steal_pointer(&closing_point) : NULL};
    memcpy(stored.point, result.point, sizeof stored.point);
    runner->written_bytes += (double)run_record_size(&stored) - runner->record_bytes;
    runner->record_bytes = (double)run_record_size(&stored);
    double now = monotonic_seconds();
    runs_record(runner->plan->store, &stored);
    runner->next_checkpoint = now + MAX(checkpoint_seconds, checkpoint_interval(runner, now - began));
    return DYNPG_OK;
}

static RunnerOutcome end_slice(Runner *runner, DynpgStatus status, const DynpgHost *host, GError **error)
{
    size_t count;
    const double *points = dynpg_run_take_points(runner->run, &count);
    g_array_append_vals(runner->points, points, (guint)count);

    double now = monotonic_seconds();
    DynpgStopReason reason = dynpg_run_stop_reason(runner->run);
    if (status == DYNPG_OK && (reason || now >= runner->next_checkpoint))
        status = record(runner, host);
    else if (now >= runner->next_flush || runner->points->len >= CHUNK_POINTS)
        flush_points(runner, 0);

    if (status == DYNPG_INTERRUPTED || (status == DYNPG_OK && !reason))
        return RUNNER_GOES_ON;
    if (status == DYNPG_OK)
        return reason == DYNPG_STOP_CANCELLED ? RUNNER_CANCELLED : RUNNER_FINISHED;
    engine_succeeded(status, error);
    if (runner->plan->spec->values.seeds > 1)
        (void)fail_at(error, "seed %" G_GUINT64_FORMAT ": ", runner->key.seed);
    return RUNNER_FAILED;
}

void runners_slice(Runner *const *runners, size_t count, const DynpgHost *host, RunnerOutcome *outcomes,
                   GError **error)
{
    DynpgRun *runs[DYNPG_MOST_RUNS_IN_STEP] = {0};
    DynpgStatus statuses[DYNPG_MOST_RUNS_IN_STEP];
    for (size_t i = 0; i < count; i++)
        runs[i] = runners[i]->run;
    dynpg_runs_advance(runs, count, SLICE_WORK / MAX(count, 1), host, statuses);
    for (size_t i = 0; i < count; i++)
        outcomes[i] = end_slice(runners[i], statuses[i], host, *error ? NULL : error);
}

void runner_cancel(Runner *runner) { dynpg_run_cancel(runner->run); }

void runner_checkpoint(Runner *runner, const DynpgHost *host) { record(runner, host); }

double runner_progress(const Runner *runner) { return dynpg_run_progress(runner->run); }

size_t runner_state_size(const Runner *runner) { return dynpg_run_saved_size(runner->run); }

double runner_take_written_bytes(Runner *runner)
{
    double bytes = runner->written_bytes;
    runner->written_bytes = 0;
    return bytes;
}
