#include "engine/measure.h"

#include <stdlib.h>
#include <string.h>

#include "engine/method.h"
#include "engine/numeric.h"

void meter_allocate(DynpgRun *run)
{
    const Chain *chain = &run->study->chain;
    size_t states = run->mdp->state_count;
    Meter *meter = &run->meter;
    meter->marks = arena_state(&run->arena, 1, sizeof(Marks));
    meter->policy = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    meter->values = arena_scratch(&run->arena, states, sizeof(double));
    evaluator_allocate(&meter->evaluator, chain, run->config->gamma, (size_t)chain->start[states], &run->arena);
}

void meter_release(Meter *meter)
{
    evaluator_release(&meter->evaluator);
    free(meter->points);
}

DynpgStatus meter_evaluate(DynpgRun *run, DynpgTracedPolicy which)
{
    Meter *meter = &run->meter;
    const Position *at = run->at;
    const double *optimal = run->study->solution->values;
    size_t states = run->mdp->state_count;
    /* Between epochs, the policy in training is the returned one. */
    bool of_epoch = run->returned && (which == DYNPG_RETURNED || !at->in_epoch);
    uint64_t count = of_epoch ? at->epochs : at->steps;
    if (meter->is_known && meter->of_epoch == of_epoch && meter->count == count)
        return DYNPG_OK;

    meter->is_known = false;
    if (!of_epoch)
        current_policy(run, meter->policy);
    evaluator_set_policy(&meter->evaluator, of_epoch ? run->returned : meter->policy, run->host);
    /* Always from the same guess, so that a policy's values do not depend on what was measured before. */
    memcpy(meter->values, optimal, states * sizeof *optimal);
    DynpgStatus status = evaluator_values(&meter->evaluator, meter->values, run->host);
    run->work += meter->evaluator.work;
    meter->evaluator.work = 0;
    if (status != DYNPG_OK)
        return status;

    /* No policy beats V*, so a negative gap is rounding. */
    meter->value = dot(run->mdp->initial, meter->values, states);
    meter->gap = larger(run->study->optimal_value - meter->value, 0);
    meter->gap_max = 0;
    for (size_t s = 0; s < states; s++)
        meter->gap_max = larger(meter->gap_max, optimal[s] - meter->values[s]);
    meter->is_known = true;
    meter->of_epoch = of_epoch;
    meter->count = count;
    return isfinite(meter->value) ? DYNPG_OK : DYNPG_DIVERGED;
}

void meter_point(const DynpgRun *run, double *point)
{
    point[DYNPG_STEPS] = (double)run->at->steps;
    point[DYNPG_INTERACTIONS] = (double)run->at->interactions;
    point[DYNPG_EPOCHS] = (double)run->at->epochs;
    point[DYNPG_SECONDS] = run->at->seconds;
    point[DYNPG_VALUE] = run->meter.value;
    point[DYNPG_GAP] = run->meter.gap;
    point[DYNPG_GAP_MAX] = run->meter.gap_max;
}

DynpgStatus meter_record(DynpgRun *run)
{
    Meter *meter = &run->meter;
    DynpgStatus status = meter_evaluate(run, run->config->trace.policy);
    if (status != DYNPG_OK)
        return status;
    if (meter->point_count == meter->point_capacity) {
        size_t capacity = 2 * meter->point_capacity + 16;
        double *points = realloc(meter->points, capacity * DYNPG_COLUMNS * sizeof *points);
        if (!points)
            return DYNPG_NO_MEMORY;
        meter->points = points;
        meter->point_capacity = capacity;
    }
    meter_point(run, meter->points + meter->point_count++ * DYNPG_COLUMNS);
    meter->marks->points++;
    run->work += 100;
    return DYNPG_OK;
}

const double *dynpg_run_take_points(DynpgRun *run, size_t *count)
{
    *count = run->meter.point_count;
    run->meter.point_count = 0;
    return run->meter.points;
}

DynpgStatus dynpg_run_result(DynpgRun *run, const DynpgHost *host, DynpgResult *result)
{
    run->host = host;
    DynpgStatus status = meter_evaluate(run, DYNPG_RETURNED);
    meter_point(run, result->point);
    result->probabilities = run->returned ? run->returned : run->meter.policy;
    result->values = run->meter.values;
    return status;
}
