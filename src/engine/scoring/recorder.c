#include "engine/scoring/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/policies/actor.h"
#include "engine/solve/bellman.h"

void meter_allocate(DynpgRun *run)
{
    Meter *meter = &run->meter;
    meter->marks = arena_state(&run->arena, 1, sizeof(Marks));
    meter->current = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    if (run->config->horizon) {
        meter->q = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
        meter->judge.values = arena_scratch(&run->arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    } else {
        judge_allocate(&meter->judge, &run->study->chain, run->study->solution, &run->arena);
    }
}

void meter_release(Meter *meter)
{
    evaluator_release(&meter->judge.evaluator);
    free(meter->points);
}

/* V_H of the sequence: Λ for the last steps, before them the policy in training if it is given, and before that
 * the uniform policy. */
static DynpgStatus evaluate_sequence(DynpgRun *run, const double *in_training)
{
    const DynpgMdp *mdp = run->mdp;
    Meter *meter = &run->meter;
    memset(meter->judge.values, 0, mdp->state_count * sizeof(double));
    for (uint64_t h = 0; h < run->config->horizon; h++) {
        const double *policy = h < run->at->epochs    ? (const double *)run->kept.data + h * mdp->pair_count
                               : h == run->at->epochs ? in_training
                                                      : NULL;
        if (host_interrupted(run->host))
            return DYNPG_INTERRUPTED;
        bellman_backup(mdp, run->config->gamma, meter->judge.values, meter->q, run->host);
        bellman_average(mdp, meter->q, policy, meter->judge.values);
        run->work += 20 + mdp->transition_count;
    }
    meter->score = score_of(mdp, run->study->solution, meter->judge.values);
    return DYNPG_OK;
}

DynpgStatus meter_evaluate(DynpgRun *run, DynpgTracedPolicy which)
{
    Meter *meter = &run->meter;
    const Position *at = run->at;
    /* Between epochs, the policy in training is the returned one. */
    bool of_epoch = run->returned &&
                    (which == DYNPG_RETURNED || (!at->in_epoch && at->epochs) || !dynpg_has_logits(run->config));
    const double *policy = of_epoch ? run->returned : meter->current;
    uint64_t count = of_epoch ? at->epochs : at->steps;
    if (meter->policy == policy && meter->count == count)
        return DYNPG_OK;
    if (!of_epoch)
        actor_policy(run, meter->current);
    DynpgStatus status = run->config->horizon ? evaluate_sequence(run, of_epoch ? NULL : policy)
                                              : judge_stationary(&meter->judge, policy, run->host, &meter->score);
    run->work += evaluator_take_work(&meter->judge.evaluator);
    meter->policy = status == DYNPG_OK ? policy : NULL;
    meter->count = count;
    return status;
}

static void write_position(const DynpgRun *run, double *point)
{
    point[DYNPG_STEPS] = (double)run->at->steps;
    point[DYNPG_INTERACTIONS] = (double)run->at->interactions;
    point[DYNPG_EPOCHS] = (double)run->at->epochs;
    point[DYNPG_SECONDS] = run->at->seconds;
    point[DYNPG_VALUE] = run->meter.score.value;
    point[DYNPG_GAP] = run->meter.score.gap;
    point[DYNPG_GAP_MAX] = run->meter.score.gap_max;
}

static double mean_entropy(const DynpgStudy *study, const double *policy)
{
    double mean = 0;
    for (uint32_t s = 0; s < study->mdp->state_count; s++)
        mean += study->start[s] * entropy_of(policy + study->mdp->first_pair[s], study->mdp->action_count[s]);
    return mean;
}

/* min_s π(A*(s)|s), the inverse of the constant C(γ) of Section 5.1. */
static double optimal_probability(const DynpgStudy *study, const double *policy)
{
    const DynpgMdp *mdp = study->mdp;
    double least = 1;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double mass = !mdp->action_count[s];
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            mass += study->is_optimal[pair] ? policy[pair] : 0;
        least = smaller(least, mass);
    }
    return least;
}

size_t dynpg_trace_width(const DynpgConfig *config)
{
    return (size_t)DYNPG_COLUMNS + config->trace.entropy + config->trace.optimal_probability +
           config->trace.watched_count;
}

DynpgStatus meter_record(DynpgRun *run)
{
    Meter *meter = &run->meter;
    const DynpgTrace *trace = &run->config->trace;
    size_t width = dynpg_trace_width(run->config);
    DynpgStatus status = meter_evaluate(run, trace->policy);
    if (status != DYNPG_OK)
        return status;
    if (meter->point_count == meter->point_capacity) {
        size_t capacity = 2 * meter->point_capacity + 16;
        double *points = realloc(meter->points, capacity * width * sizeof *points);
        if (!points)
            return DYNPG_NO_MEMORY;
        meter->points = points;
        meter->point_capacity = capacity;
    }
    double *point = meter->points + meter->point_count++ * width, *extra = point + DYNPG_COLUMNS;
    write_position(run, point);
    if (trace->entropy)
        *extra++ = mean_entropy(run->study, meter->policy);
    if (trace->optimal_probability)
        *extra++ = optimal_probability(run->study, meter->policy);
    for (uint32_t i = 0; i < trace->watched_count; i++)
        *extra++ = meter->policy[trace->watched[i]];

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
    *result = (DynpgResult){.probabilities = run->meter.policy,
                            .values = run->meter.judge.values,
                            .kept = run->kept.data,
                            .kept_size = run->kept.size};
    write_position(run, result->point);
    return status;
}
