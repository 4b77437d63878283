/* The loop around every algorithm: train until a measurement or a budget is due, then test the stopping rules and
 * record a point of the trace. */
#include <time.h>

#include "engine/numeric.h"
#include "engine/scoring/recorder.h"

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

static bool axis_moves_by_epochs(const DynpgRun *run) { return run->study->method->draws_before_epochs; }

/* Not while interactions are counted whose steps are still to come. */
static bool axis_is_in_view(const DynpgRun *run)
{
    return !run->at->in_update && !(axis_moves_by_epochs(run) && run->at->in_epoch);
}

/* Exact epochs under the auto schedule prove convergence as they go, as value iteration does. Other runs are
 * compared with V*. */
static bool measures_convergence(const DynpgRun *run)
{
    return run->config->stop.converged && !(run->config->schedule.kind == DYNPG_AUTO && proves_gap(run));
}

/* Within an update it would depend on where training happened to pause. */
static bool convergence_is_in_view(const DynpgRun *run) { return !run->at->in_update; }

static DynpgStopReason budget_met(const DynpgRun *run)
{
    const DynpgStop *stop = &run->config->stop;
    const Position *at = run->at;
    double planned = run->study->timetable.epochs;
    if ((stop->epochs && at->epochs >= stop->epochs) || (planned > 0 && (double)at->epochs >= planned))
        return DYNPG_STOP_EPOCHS;
    if (stop->steps && at->steps >= stop->steps)
        return DYNPG_STOP_STEPS;
    /* The theory schedule's batches are too large ever to fill, so their draws count against the budget at once. */
    uint64_t drawn = at->interactions + (run->config->schedule.kind == DYNPG_THEORY ? at->drawn_interactions : 0);
    if (stop->interactions && drawn >= stop->interactions && axis_is_in_view(run))
        return DYNPG_STOP_INTERACTIONS;
    if (stop->seconds > 0 && at->seconds >= stop->seconds)
        return DYNPG_STOP_SECONDS;
    return recorder_state(run->recorder)->is_cancelled ? DYNPG_STOP_CANCELLED : DYNPG_RUNNING;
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
    bool at_mark = measures_convergence(run) && convergence_is_in_view(run) &&
                   grid_place(run, &study->convergence_grid) >= recorder_state(run->recorder)->next_check;
    if (!at_mark && !at->dead_end)
        return DYNPG_OK;
    Distance distance;
    DynpgStatus status = recorder_measure(run, &distance);
    if (status != DYNPG_OK)
        return status;
    double gap = distance.gap;
    if (gap + distance.resolution <= epsilon)
        *reason = DYNPG_STOP_CONVERGED;
    else if (!*reason && epsilon < 2 * distance.resolution && gap <= distance.resolution &&
             gap >= recorder_state(run->recorder)->checked_gap)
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
    return !recorder_state(run->recorder)->points || axis_place(run) != recorder_state(run->recorder)->last_place;
}

/* Tests the stopping rules, and records a point if one is due. The next grid positions advance only after all that
 * can be interrupted, and not at all if the run ends, so a run that is restored with a larger budget repeats this
 * call. */
static DynpgStatus look(DynpgRun *run)
{
    const DynpgStudy *study = run->study;
    RecorderState *state = recorder_state(run->recorder);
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
    if (convergence_is_in_view(run))
        pass_mark(run, &study->convergence_grid, &state->next_check);
    state->checked_gap = checked_gap;
    state->is_due = false;
    return DYNPG_OK;
}

static Allowance allowance_for(const DynpgRun *run, uint64_t work)
{
    const DynpgStop *stop = &run->config->stop;
    const RecorderState *state = recorder_state(run->recorder);
    Allowance allowance = {stop->steps ? stop->steps : UINT64_MAX,
                           stop->interactions ? stop->interactions : UINT64_MAX, work};
    uint64_t *on_axis = run->config->gradient == DYNPG_EXACT ? &allowance.steps : &allowance.interactions;
    if (!run->study->trace_grid.counts_epochs)
        *on_axis = fewer(*on_axis, state->next_point);
    if (measures_convergence(run) && !run->study->convergence_grid.counts_epochs)
        *on_axis = fewer(*on_axis, state->next_check);
    if (axis_moves_by_epochs(run))
        allowance.interactions = UINT64_MAX;
    /* Under the theory schedule the draws of an unfinished batch count, but train does not compare them with the
     * allowance. Each costs at least a unit of work, so limiting the work limits them. */
    uint64_t drawn = run->at->interactions + run->at->drawn_interactions;
    if (run->config->schedule.kind == DYNPG_THEORY && stop->interactions > drawn)
        allowance.work = fewer(allowance.work, run->work + stop->interactions - drawn);
    if (stop->seconds > 0)
        allowance.work = fewer(allowance.work, run->work + count_from((stop->seconds - run->at->seconds) * 2e8));
    return allowance;
}

/* Takes a look if one is due. Returns whether the run is to train now. */
static bool is_ready(DynpgRun *run, uint64_t work, DynpgStatus *status)
{
    const RecorderState *state = recorder_state(run->recorder);
    if (*status == DYNPG_OK && state->is_due && !state->stop_reason)
        *status = look(run);
    return *status == DYNPG_OK && !state->stop_reason && run->work < work;
}

/* Runs that train in step share the time equally. */
static void train(Trainee *trainees, size_t count)
{
    const Method *method = trainees->run->study->method;
    uint64_t steps[DYNPG_MOST_RUNS_IN_STEP], epochs[DYNPG_MOST_RUNS_IN_STEP];
    for (size_t i = 0; i < count; i++) {
        steps[i] = trainees[i].run->at->steps;
        epochs[i] = trainees[i].run->at->epochs;
    }
    double began = now();
    if (method->train_in_step)
        method->train_in_step(trainees, count);
    else
        trainees->status = method->train(trainees->run, trainees->allowance);
    double seconds = (now() - began) / (double)count;
    for (size_t i = 0; i < count; i++) {
        DynpgRun *run = trainees[i].run;
        run->at->seconds += seconds;
        run->work += 50;
        if (run->at->epochs != epochs[i])
            recorder_end_epoch(run);
        recorder_state(run->recorder)->is_due = run->at->steps != steps[i] || budget_met(run) != DYNPG_RUNNING;
    }
}

static void advance_in_step(DynpgRun *const *runs, size_t count, uint64_t work, DynpgStatus *statuses)
{
    for (;;) {
        Trainee trainees[DYNPG_MOST_RUNS_IN_STEP];
        size_t places[DYNPG_MOST_RUNS_IN_STEP], ready = 0;
        for (size_t i = 0; i < count; i++)
            if (is_ready(runs[i], work, statuses + i)) {
                trainees[ready] = (Trainee){runs[i], allowance_for(runs[i], work)};
                places[ready++] = i;
            }
        if (!ready)
            return;
        train(trainees, ready);
        for (size_t i = 0; i < ready; i++)
            statuses[places[i]] = trainees[i].status;
    }
}

size_t dynpg_study_runs_in_step(const DynpgStudy *study)
{
    return study->method->runs_in_step ? study->method->runs_in_step(study) : 1;
}

void dynpg_runs_advance(DynpgRun *const *runs, size_t count, uint64_t work, const DynpgHost *host,
                        DynpgStatus *statuses)
{
    for (size_t i = 0; i < count; i++) {
        runs[i]->host = host;
        runs[i]->work = 0;
        statuses[i] = DYNPG_OK;
    }
    for (size_t first = 0, together; first < count; first += together) {
        together = fewer(dynpg_study_runs_in_step(runs[first]->study), count - first);
        advance_in_step(runs + first, together, work, statuses + first);
    }
    for (size_t i = 0; i < count; i++)
        if (statuses[i] == DYNPG_DIVERGED && runs[i]->config->network.layers)
            statuses[i] = DYNPG_NETWORK_DIVERGED;
}

DynpgStatus dynpg_run_advance(DynpgRun *run, uint64_t work, const DynpgHost *host)
{
    DynpgStatus status;
    dynpg_runs_advance(&run, 1, work, host, &status);
    return status;
}

void dynpg_run_cancel(DynpgRun *run)
{
    RecorderState *state = recorder_state(run->recorder);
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

DynpgStopReason dynpg_run_stop_reason(const DynpgRun *run) { return recorder_state(run->recorder)->stop_reason; }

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

uint64_t dynpg_run_lasting_points(const DynpgRun *run) { return recorder_state(run->recorder)->points; }
