/* The loop around every algorithm: train as far as the next mark or budget, then look at the run. */
#include <time.h>

#include "engine/numeric.h"
#include "engine/run/method.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static uint64_t axis_place(const DynpgRun *run)
{
    return run->config->gradient == DYNPG_EXACT ? run->at->steps : run->at->interactions;
}

static uint64_t grid_place(const DynpgRun *run, const DynpgGrid *grid)
{
    return grid->counts_epochs ? run->at->epochs : axis_place(run);
}

/* Sampled DynAC draws all of an epoch's interactions before its first step. */
static bool axis_moves_by_epochs(const DynpgRun *run)
{
    return run->config->algorithm == DYNPG_DYNAC && run->config->gradient == DYNPG_SAMPLED;
}

static bool axis_is_in_view(const DynpgRun *run) { return !(axis_moves_by_epochs(run) && run->at->in_epoch); }

/* Exact auto and value iteration prove convergence as they go; all else is measured. */
static bool measures_convergence(const DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    bool is_proven =
        proves_gap(config) && config->schedule.kind == DYNPG_AUTO && config->algorithm != DYNPG_POLICY_ITERATION;
    return config->stop.converged && !is_proven;
}

static DynpgStopReason budget_met(const DynpgRun *run)
{
    const DynpgStop *stop = &run->config->stop;
    const Position *at = run->at;
    double planned = run->study->timetable.epochs;
    if ((stop->epochs && at->epochs >= stop->epochs) || (planned > 0 && (double)at->epochs >= planned))
        return DYNPG_STOP_EPOCHS;
    if (stop->steps && at->steps >= stop->steps)
        return DYNPG_STOP_STEPS;
    /* A theorem's batch would never be full, so there the budget does not wait for it. */
    uint64_t drawn = at->interactions + (run->config->schedule.kind == DYNPG_THEORY ? at->drawn_interactions : 0);
    if (stop->interactions && drawn >= stop->interactions && axis_is_in_view(run))
        return DYNPG_STOP_INTERACTIONS;
    if (stop->seconds > 0 && at->seconds >= stop->seconds)
        return DYNPG_STOP_SECONDS;
    return run->recorder.state->is_cancelled ? DYNPG_STOP_CANCELLED : DYNPG_RUNNING;
}

static DynpgStatus find_stop_reason(DynpgRun *run, DynpgStopReason *reason, double *checked_gap)
{
    const DynpgStudy *study = run->study;
    const Position *at = run->at;
    double epsilon = run->config->epsilon;
    *reason = budget_met(run);
    if (!run->config->stop.converged || at->steps == 0)
        return DYNPG_OK;
    if (at->proven_gap <= epsilon) {
        *reason = DYNPG_STOP_CONVERGED;
        return DYNPG_OK;
    }
    bool at_mark =
        measures_convergence(run) && grid_place(run, &study->convergence_grid) >= run->recorder.state->next_check;
    if (!at_mark && !at->dead_end)
        return DYNPG_OK;
    DynpgStatus status = recorder_evaluate(run, DYNPG_RETURNED);
    if (status != DYNPG_OK)
        return status;
    double gap = run->recorder.score.gap_max;
    if (gap + study->resolution <= epsilon)
        *reason = DYNPG_STOP_CONVERGED;
    else if (!*reason && epsilon < 2 * study->resolution && gap <= study->resolution &&
             gap >= run->recorder.state->checked_gap)
        *reason = DYNPG_STOP_PRECISION;
    else if (!*reason)
        *reason = at->dead_end;
    *checked_gap = gap;
    return DYNPG_OK;
}

static void pass_mark(const DynpgRun *run, const DynpgGrid *grid, uint64_t *mark)
{
    if (grid_place(run, grid) >= *mark)
        *mark = dynpg_grid_next(grid, grid_place(run, grid));
}

static bool trace_lacks_place(const DynpgRun *run)
{
    return !run->recorder.state->points || axis_place(run) != run->recorder.state->last_place;
}

/* Changes the marks only once nothing can be interrupted any more. The look that ends a run leaves them as they
 * were, so that the run can be restored under a larger stop and look again. */
static DynpgStatus look(DynpgRun *run)
{
    const DynpgStudy *study = run->study;
    RecorderState *state = run->recorder.state;
    DynpgStopReason reason;
    double checked_gap = state->checked_gap;
    DynpgStatus status = find_stop_reason(run, &reason, &checked_gap);
    bool at_mark = axis_is_in_view(run) && grid_place(run, &study->trace_grid) >= state->next_point;
    bool records = (at_mark || reason) && trace_lacks_place(run);
    if (status == DYNPG_OK && records)
        status = recorder_record(run);
    if (status != DYNPG_OK || (state->stop_reason = reason))
        return status;
    state->points += records;
    state->last_place = records ? axis_place(run) : state->last_place;
    if (at_mark)
        pass_mark(run, &study->trace_grid, &state->next_point);
    pass_mark(run, &study->convergence_grid, &state->next_check);
    state->checked_gap = checked_gap;
    state->is_due = false;
    return DYNPG_OK;
}

static Allowance allowance_for(const DynpgRun *run, uint64_t work)
{
    const DynpgStop *stop = &run->config->stop;
    const RecorderState *state = run->recorder.state;
    Allowance allowance = {stop->steps ? stop->steps : UINT64_MAX,
                           stop->interactions ? stop->interactions : UINT64_MAX, work};
    uint64_t *on_axis = run->config->gradient == DYNPG_EXACT ? &allowance.steps : &allowance.interactions;
    if (!run->study->trace_grid.counts_epochs)
        *on_axis = fewer(*on_axis, state->next_point);
    if (measures_convergence(run) && !run->study->convergence_grid.counts_epochs)
        *on_axis = fewer(*on_axis, state->next_check);
    if (axis_moves_by_epochs(run))
        allowance.interactions = UINT64_MAX;
    if (stop->seconds > 0)
        allowance.work = fewer(work, run->work + count_from((stop->seconds - run->at->seconds) * 2e8));
    return allowance;
}

DynpgStatus dynpg_run_advance(DynpgRun *run, uint64_t work, const DynpgHost *host)
{
    RecorderState *state = run->recorder.state;
    run->host = host;
    run->work = 0;
    for (;;) {
        DynpgStatus status = state->is_due && !state->stop_reason ? look(run) : DYNPG_OK;
        if (status != DYNPG_OK || state->stop_reason || run->work >= work)
            return status;
        uint64_t steps = run->at->steps;
        double began = now();
        status = run->study->method->train(run, allowance_for(run, work));
        run->at->seconds += now() - began;
        run->work += 50;
        state->is_due = run->at->steps != steps || budget_met(run) != DYNPG_RUNNING;
        if (status != DYNPG_OK)
            return status;
    }
}

void dynpg_run_cancel(DynpgRun *run)
{
    RecorderState *state = run->recorder.state;
    if (!state->stop_reason)
        state->is_cancelled = state->is_due = true;
}

DynpgStatus dynpg_run_closing_point(DynpgRun *run, const DynpgHost *host, const double **point)
{
    run->host = host;
    DynpgStatus status = trace_lacks_place(run) ? recorder_record(run) : DYNPG_OK;
    size_t count;
    const double *taken = dynpg_run_take_points(run, &count);
    *point = count ? taken : NULL;
    return status;
}

DynpgStopReason dynpg_run_stop_reason(const DynpgRun *run) { return run->recorder.state->stop_reason; }

static double share(double spent, double budget) { return budget > 0 ? spent / budget : 0; }

double dynpg_run_progress(const DynpgRun *run)
{
    const DynpgStop *stop = &run->config->stop;
    const Position *at = run->at;
    double by_counts =
        larger(share((double)at->epochs, (double)stop->epochs), share((double)at->steps, (double)stop->steps));
    double by_cost =
        larger(share((double)at->interactions, (double)stop->interactions), share(at->seconds, stop->seconds));
    return smaller(larger(by_counts, by_cost), 1);
}

uint64_t dynpg_run_lasting_points(const DynpgRun *run) { return run->recorder.state->points; }
