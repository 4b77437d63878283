#include "engine/scoring/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/policies/actor.h"
#include "engine/solve/bellman.h"

void recorder_allocate(DynpgRun *run)
{
    Recorder *recorder = &run->recorder;
    recorder->state = arena_state(&run->arena, 1, sizeof(RecorderState));
    recorder->current = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    if (run->config->horizon) {
        recorder->q = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
        recorder->scorer.values = arena_scratch(&run->arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    } else {
        scorer_allocate(&recorder->scorer, &run->study->pattern, run->study->solution, &run->arena);
    }
}

void recorder_release(Recorder *recorder)
{
    evaluator_release(&recorder->scorer.evaluator);
    free(recorder->points);
}

/* V_H of the sequence: Λ for the last steps, before them the policy in training if it is given, and before that
 * the uniform policy. */
static DynpgStatus evaluate_sequence(DynpgRun *run, const double *in_training)
{
    const DynpgMdp *mdp = run->mdp;
    Recorder *recorder = &run->recorder;
    memset(recorder->scorer.values, 0, mdp->state_count * sizeof(double));
    for (uint64_t h = 0; h < run->config->horizon; h++) {
        const double *policy = h < run->at->epochs    ? (const double *)run->kept.data + h * mdp->pair_count
                               : h == run->at->epochs ? in_training
                                                      : NULL;
        if (host_interrupted(run->host))
            return DYNPG_INTERRUPTED;
        bellman_backup(mdp, run->config->gamma, recorder->scorer.values, recorder->q, run->host);
        bellman_average(mdp, recorder->q, policy, recorder->scorer.values);
        run->work += 20 + mdp->transition_count;
    }
    recorder->score = score_of(mdp, run->study->solution, recorder->scorer.values);
    return DYNPG_OK;
}

DynpgStatus recorder_evaluate(DynpgRun *run, DynpgTracedPolicy which)
{
    Recorder *recorder = &run->recorder;
    const Position *at = run->at;
    /* Between epochs, the policy in training is the returned one. */
    bool of_epoch = run->returned &&
                    (which == DYNPG_RETURNED || (!at->in_epoch && at->epochs) || !dynpg_has_logits(run->config));
    const double *policy = of_epoch ? run->returned : recorder->current;
    uint64_t count = of_epoch ? at->epochs : at->steps;
    if (recorder->policy == policy && recorder->count == count)
        return DYNPG_OK;
    if (!of_epoch)
        actor_policy(run, recorder->current);
    DynpgStatus status = run->config->horizon
                             ? evaluate_sequence(run, of_epoch ? NULL : policy)
                             : scorer_score(&recorder->scorer, policy, run->host, &recorder->score);
    run->work += evaluator_take_work(&recorder->scorer.evaluator);
    recorder->policy = status == DYNPG_OK ? policy : NULL;
    recorder->count = count;
    return status;
}

static void write_position(const DynpgRun *run, double *point)
{
    point[DYNPG_STEPS] = (double)run->at->steps;
    point[DYNPG_INTERACTIONS] = (double)run->at->interactions;
    point[DYNPG_EPOCHS] = (double)run->at->epochs;
    point[DYNPG_SECONDS] = run->at->seconds;
    point[DYNPG_VALUE] = run->recorder.score.value;
    point[DYNPG_GAP] = run->recorder.score.gap;
    point[DYNPG_GAP_MAX] = run->recorder.score.gap_max;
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

DynpgStatus recorder_record(DynpgRun *run)
{
    Recorder *recorder = &run->recorder;
    const DynpgTrace *trace = &run->config->trace;
    size_t width = dynpg_trace_width(run->config);
    DynpgStatus status = recorder_evaluate(run, trace->policy);
    if (status != DYNPG_OK)
        return status;
    if (recorder->point_count == recorder->point_capacity) {
        size_t capacity = 2 * recorder->point_capacity + 16;
        double *points = realloc(recorder->points, capacity * width * sizeof *points);
        if (!points)
            return DYNPG_NO_MEMORY;
        recorder->points = points;
        recorder->point_capacity = capacity;
    }
    double *point = recorder->points + recorder->point_count++ * width, *extra = point + DYNPG_COLUMNS;
    write_position(run, point);
    if (trace->entropy)
        *extra++ = mean_entropy(run->study, recorder->policy);
    if (trace->optimal_probability)
        *extra++ = optimal_probability(run->study, recorder->policy);
    for (uint32_t i = 0; i < trace->watched_count; i++)
        *extra++ = recorder->policy[trace->watched[i]];

    run->work += 100;
    return DYNPG_OK;
}

const double *dynpg_run_take_points(DynpgRun *run, size_t *count)
{
    *count = run->recorder.point_count;
    run->recorder.point_count = 0;
    return run->recorder.points;
}

DynpgStatus dynpg_run_result(DynpgRun *run, const DynpgHost *host, DynpgResult *result)
{
    run->host = host;
    DynpgStatus status = recorder_evaluate(run, DYNPG_RETURNED);
    *result = (DynpgResult){.probabilities = run->recorder.policy,
                            .values = run->recorder.scorer.values,
                            .kept = run->kept.data,
                            .kept_size = run->kept.size};
    write_position(run, result->point);
    return status;
}
