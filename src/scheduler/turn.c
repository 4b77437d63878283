#include "scheduler/turn.h"

#include "scheduler/blame.h"
#include "support/cost.h"
#include "support/sync.h"

static void parallel_for(void *turn, size_t count, DynpgTask *task, void *argument)
{
    workers_parallel_for(((Turn *)turn)->context->workers, count, task, argument);
}

bool turn_is_interrupted(const Turn *turn) { return turn->context->is_stopping || turn->job->halt > turn->closing; }

static bool is_interrupted(void *turn) { return turn_is_interrupted(turn) || !cost_go_on(NULL); }

/* Returns whether the run stays open. */
static bool advance(Turn *turn, const DynpgHost *host)
{
    bool saves = turn->closing == HALT_REQUEUE || turn->closing == HALT_PAUSE;
    if (saves)
        runner_checkpoint(turn->runner, host);
    if (saves || turn->closing == HALT_DROP)
        return false;
    if (turn->closing == HALT_CANCEL)
        runner_cancel(turn->runner);
    RunnerOutcome outcome = runner_slice(turn->runner, host, &turn->error);
    turn->finished_runs = outcome == RUNNER_FINISHED;
    return outcome == RUNNER_GOES_ON;
}

static void take_slice(Turn *turn, const DynpgHost *host)
{
    double before = runner_progress(turn->runner);
    bool stays_open = advance(turn, host);
    /* A finished run counts as a whole seed instead. */
    turn->progress = (turn->finished_runs ? 0 : runner_progress(turn->runner)) - before;
    turn->written_bytes = runner_take_written_bytes(turn->runner);
    turn->run_bytes = stays_open ? 2 * (double)runner_state_size(turn->runner) : 0;
    if (!stays_open)
        g_clear_pointer(&turn->runner, runner_free);
}

void turn_take(Turn *turn)
{
    DynpgHost host = {turn, parallel_for, is_interrupted};
    double began = monotonic_seconds();
    blamed_job = turn->job->id;
    if (!turn->plan)
        turn->plan = plan_make(turn->context->catalog, turn->job->id, &host, &turn->error);
    else if (turn->runner || (turn->runner = runner_open(turn->plan, turn->index, &turn->error)))
        take_slice(turn, &host);
    blamed_job = 0;
    turn->seconds = monotonic_seconds() - began;
}
