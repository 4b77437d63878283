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

/* Returns whether the run stays open. */
static bool advance(Turn *turn, const DynpgHost *host)
{
    bool saves = turn->closing == HALT_REQUEUE || turn->closing == HALT_PAUSE;
    if (saves)
        runner_checkpoint(turn->run, host);
    if (saves || turn->closing == HALT_DROP)
        return false;
    if (turn->closing == HALT_CANCEL)
        runner_cancel(turn->run);
    RunnerOutcome outcome = runner_slice(turn->run, host, &turn->error);
    turn->finished_runs = outcome == RUNNER_FINISHED;
    return outcome == RUNNER_GOES_ON;
}

static void take_turn(Turn *turn, const DynpgHost *host)
{
    if (!turn->run && !(turn->run = runner_open(turn->plan, turn->index, &turn->error)))
        return;
    double before = runner_progress(turn->run);
    bool stays_open = advance(turn, host);
    /* A finished run counts as a whole seed instead. */
    turn->progress = (turn->finished_runs ? 0 : runner_progress(turn->run)) - before;
    turn->written_bytes = runner_take_written_bytes(turn->run);
    turn->run_bytes = stays_open ? 2 * (double)runner_state_size(turn->run) : 0;
    if (!stays_open)
        runner_free(g_steal_pointer(&turn->run));
}

static void close_run(void *run, const DynpgHost *host)
{
    if (host)
        runner_checkpoint(run, host);
    runner_free(run);
}

const Executor local_executor = {capacity, .take_turn = take_turn, close_run};
