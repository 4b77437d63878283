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

void turn_take(Turn *turn)
{
    DynpgHost host = {turn, parallel_for, is_interrupted};
    double began = monotonic_seconds();
    blamed_job = turn->job->id;
    if (!turn->plan)
        turn->plan = plan_make(turn->context->catalog, turn->job->id, &host, &turn->error);
    else
        turn->job->executor->take_turn(turn, &host);
    blamed_job = 0;
    turn->seconds = monotonic_seconds() - began;
}
