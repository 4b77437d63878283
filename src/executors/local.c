/* The server's own workers, which take turns at slices of runs. */
#include "executors/runner.h"
#include "scheduler/turn.h"

/* For each user, of long and of small jobs. The rest wait without taking memory, and the first to come are the
 * first to end. */
enum { OPEN_JOBS_PER_WORKER = 2 };

static Capacity capacity(const Budgets *budgets)
{
    return (Capacity){(uint64_t)OPEN_JOBS_PER_WORKER * MAX(budgets->workers, 2), budgets->workers};
}

/* The open runs among those that were opened together. They train in step. */
typedef struct {
    Runner *runners[DYNPG_MOST_RUNS_IN_STEP];
    size_t count;
} Cohort;

static void close_cohort(void *argument, const DynpgHost *host)
{
    Cohort *cohort = argument;
    for (size_t i = 0; i < cohort->count; i++) {
        if (host)
            runner_checkpoint(cohort->runners[i], host);
        runner_free(cohort->runners[i]);
    }
    g_free(cohort);
}

static Cohort *open_cohort(Turn *turn)
{
    Cohort *cohort = g_new0(Cohort, 1);
    for (; cohort->count < turn->opened_runs; cohort->count++) {
        cohort->runners[cohort->count] = runner_open(turn->plan, turn->index + cohort->count, &turn->error);
        if (!cohort->runners[cohort->count]) {
            close_cohort(cohort, NULL);
            turn->closed_runs = turn->opened_runs;
            return NULL;
        }
    }
    return cohort;
}

static void advance(Turn *turn, const Cohort *cohort, const DynpgHost *host, RunnerOutcome *outcomes)
{
    bool saves = turn->closing == HALT_REQUEUE || turn->closing == HALT_PAUSE;
    for (size_t i = 0; i < cohort->count; i++) {
        outcomes[i] = RUNNER_CANCELLED;
        if (saves)
            runner_checkpoint(cohort->runners[i], host);
        if (turn->closing == HALT_CANCEL)
            runner_cancel(cohort->runners[i]);
    }
    if (!saves && turn->closing != HALT_DROP)
        runners_slice(cohort->runners, cohort->count, host, outcomes, &turn->error);
}

/* Adds what a run has done to the turn, and frees it unless it goes on. */
static bool stays_open(Turn *turn, Runner *runner, RunnerOutcome outcome)
{
    /* A finished run counts as a whole seed instead. */
    turn->finished_runs += outcome == RUNNER_FINISHED;
    turn->progress += outcome == RUNNER_FINISHED ? 0 : runner_progress(runner);
    turn->written_bytes += runner_take_written_bytes(runner);
    if (outcome == RUNNER_GOES_ON) {
        turn->run_bytes = MAX(turn->run_bytes, 2 * (double)runner_state_size(runner));
        return true;
    }
    runner_free(runner);
    turn->closed_runs++;
    return false;
}

static void take_turn(Turn *turn, const DynpgHost *host)
{
    Cohort *cohort = turn->cohort = turn->cohort ? turn->cohort : open_cohort(turn);
    if (!cohort)
        return;
    for (size_t i = 0; i < cohort->count; i++)
        turn->progress -= runner_progress(cohort->runners[i]);
    RunnerOutcome outcomes[DYNPG_MOST_RUNS_IN_STEP];
    advance(turn, cohort, host, outcomes);
    size_t open = 0;
    for (size_t i = 0; i < cohort->count; i++)
        if (stays_open(turn, cohort->runners[i], outcomes[i]))
            cohort->runners[open++] = cohort->runners[i];
    cohort->count = open;
    if (!open)
        g_free(g_steal_pointer(&turn->cohort));
}

const Executor local_executor = {capacity, .take_turn = take_turn, close_cohort};
