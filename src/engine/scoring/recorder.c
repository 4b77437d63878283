#include "engine/scoring/recorder.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "engine/numeric.h"
#include "engine/run/unrolled.h"
#include "engine/scoring/gradient_norm.h"
#include "engine/scoring/regularised.h"
#include "engine/solve/bellman.h"

struct Reference {
    const DynpgSolution *solution;
    double resolution; /* the smallest gap that can be told from 0 */
    bool *is_optimal;  /* [pairs], if the trace needs it */
    /* V*_τ(ρ), if the trace needs it. It is NAN until a run has computed it, because only a run can be interrupted.
     * Runs that do so at the same time store the same number. */
    _Atomic double *regularised_optimum;
    bool knows_uniform;
    DynpgScore uniform;
};

Reference *reference_make(const DynpgMdp *mdp, const DynpgConfig *config, const DynpgSolution *solution,
                          Arena *arena)
{
    Reference *reference = arena_struct(arena, sizeof *reference);
    if (!reference)
        return NULL;
    reference->solution = solution;
    if (config->trace.optimal_probability)
        reference->is_optimal = arena_scratch(arena, mdp->pair_count, sizeof(bool));
    if (config->trace.regularised_gap)
        reference->regularised_optimum = arena_scratch(arena, 1, sizeof *reference->regularised_optimum);
    if (arena->failed)
        return reference;
    if (reference->regularised_optimum)
        atomic_init(reference->regularised_optimum, config->entropy > 0 ? NAN : solution->start_value);
    reference->resolution = gap_resolution(mdp, solution, config->horizon);
    for (uint32_t s = 0; reference->is_optimal && s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            reference->is_optimal[pair] = pair_value(mdp, config->gamma, solution->values, pair) >=
                                          solution->values[s] - 2 * reference->resolution;
    return reference;
}

void dynpg_study_set_uniform_score(DynpgStudy *study, DynpgScore score)
{
    /* A run would measure other last bits on a split pattern, or as a sequence. Diagnostics need more than a score.
     */
    const DynpgConfig *config = &study->config;
    study->reference->knows_uniform =
        !study->pattern.upper && !config->horizon && !config->trace.gradient_norm && !config->trace.regularised_gap;
    study->reference->uniform = score;
}

struct Recorder {
    RecorderState *state;
    Scorer scorer;
    double *current;       /* room for π_θ */
    Induction regularised; /* workspace for the diagnostics; its q also serves a finite horizon */
    GradientNorm gradient;
    /* The last evaluation, and the policy that it was of. */
    DynpgScore score;
    const double *policy; /* NULL if there is none; of an unrolled run, time 0's */
    uint64_t count;       /* of epochs or of steps */
    /* Points that were not yet taken. */
    double *points;
    size_t point_count, point_capacity;
};

void recorder_allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    Recorder *recorder = run->recorder = arena_struct(arena, sizeof *recorder);
    if (!recorder || !run->study->reference)
        return;
    const DynpgMdp *mdp = run->study->mdp;
    const DynpgConfig *config = run->config;
    bool diagnoses = config->trace.gradient_norm || config->trace.regularised_gap;
    recorder->state = arena_state(arena, 1, sizeof(RecorderState));
    recorder->current = arena_scratch(arena, run->mdp->pair_count, sizeof(double));
    if (config->horizon)
        recorder->scorer.values = arena_scratch(arena, (size_t)mdp->state_count + 1, sizeof(double));
    else
        scorer_allocate(&recorder->scorer, &run->study->pattern, run->study->reference->solution, arena);
    recorder->regularised = (Induction){mdp, config->gamma, config->entropy};
    if (config->horizon || diagnoses)
        recorder->regularised.q = arena_scratch(arena, mdp->pair_count, sizeof(double));
    if (diagnoses)
        recorder->regularised.values = arena_scratch(arena, (size_t)mdp->state_count + 1, sizeof(double));
    if (config->trace.gradient_norm)
        gradient_norm_allocate(&recorder->gradient, run, recorder->regularised, &recorder->scorer.evaluator);
}

void recorder_release(Recorder *recorder)
{
    evaluator_release(&recorder->scorer.evaluator);
    gradient_norm_release(&recorder->gradient);
    free(recorder->points);
}

RecorderState *recorder_state(const Recorder *recorder) { return recorder->state; }

void recorder_forget(Recorder *recorder) { recorder->policy = NULL; }

void recorder_end_epoch(DynpgRun *run)
{
    if (run->config->trace.gradient_norm)
        gradient_norm_end_epoch(&run->recorder->gradient);
}

/* With epochs: Λ for the last steps, before them the policy if it is in training, and before that the uniform one.
 */
static Sequence sequence_of(const DynpgRun *run, const double *policy)
{
    uint64_t horizon = run->config->horizon;
    if (is_unrolled(run->config))
        return (Sequence){horizon, run->recorder->current, horizon};
    return (Sequence){horizon, run->kept.data, run->at->epochs, policy == run->returned ? NULL : policy};
}

static DynpgStatus evaluate_sequence(DynpgRun *run, const double *policy, const Induction *induction)
{
    Sequence sequence = sequence_of(run, policy);
    run->work += sequence.horizon * (20 + induction->mdp->transition_count);
    return sequence_evaluate(&sequence, induction, run->host);
}

static DynpgStatus score_sequence(DynpgRun *run, const double *policy)
{
    Recorder *recorder = run->recorder;
    Induction plain = {run->study->mdp, run->config->gamma, 0, recorder->scorer.values, recorder->regularised.q};
    DynpgStatus status = evaluate_sequence(run, policy, &plain);
    recorder->score = score_of(plain.mdp, run->study->reference->solution, plain.values);
    return status;
}

/* Leaves the policy's values and score in the recorder. */
static DynpgStatus evaluate(DynpgRun *run, DynpgTracedPolicy which)
{
    Recorder *recorder = run->recorder;
    const Position *at = run->at;
    /* Between epochs, the policy in training is the returned one. */
    bool of_epoch = run->returned &&
                    (which == DYNPG_RETURNED || (!at->in_epoch && at->epochs) || !dynpg_has_logits(run->config));
    const double *policy =
        of_epoch ? returned_policy(run) : recorder->current + (run->mdp->pair_count - run->study->mdp->pair_count);
    uint64_t count = of_epoch ? at->epochs : at->steps;
    if (recorder->policy == policy && recorder->count == count)
        return DYNPG_OK;
    if (!of_epoch)
        run->study->method->actor->policy(run, recorder->current);
    DynpgStatus status = run->config->horizon
                             ? score_sequence(run, policy)
                             : scorer_score(&recorder->scorer, policy, run->host, &recorder->score);
    run->work += evaluator_take_work(&recorder->scorer.evaluator);
    recorder->policy = status == DYNPG_OK ? policy : NULL;
    recorder->count = count;
    return status;
}

/* The same, but it may leave out the values. */
static DynpgStatus score_traced_policy(DynpgRun *run)
{
    const Reference *reference = run->study->reference;
    bool is_uniform = run->returned && !run->at->epochs && run->config->trace.policy == DYNPG_RETURNED;
    if (!is_uniform || !reference->knows_uniform)
        return evaluate(run, run->config->trace.policy);
    run->recorder->score = reference->uniform;
    run->recorder->policy = run->returned;
    run->recorder->count = UINT64_MAX;
    return DYNPG_OK;
}

DynpgStatus recorder_measure(DynpgRun *run, Distance *distance)
{
    DynpgStatus status = evaluate(run, DYNPG_RETURNED);
    *distance = (Distance){run->recorder->score.gap_max, run->study->reference->resolution};
    if (run->recorder->scorer.evaluator.chain)
        distance->resolution = larger(distance->resolution, scorer_resolution(&run->recorder->scorer));
    return status;
}

static void write_position(const DynpgRun *run, double *point)
{
    point[DYNPG_STEPS] = (double)run->at->steps;
    point[DYNPG_INTERACTIONS] = (double)run->at->interactions;
    point[DYNPG_EPOCHS] = (double)run->at->epochs;
    point[DYNPG_SECONDS] = run->at->seconds;
    point[DYNPG_VALUE] = run->recorder->score.value;
    point[DYNPG_GAP] = run->recorder->score.gap;
    point[DYNPG_GAP_MAX] = run->recorder->score.gap_max;
}

static double mean_entropy(const DynpgRun *run, const double *policy)
{
    const DynpgMdp *mdp = run->study->mdp;
    double mean = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        mean += run->study->start[s] * entropy_of(policy + mdp->first_pair[s], mdp->action_count[s]);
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
            mass += study->reference->is_optimal[pair] ? policy[pair] : 0;
        least = smaller(least, mass);
    }
    return least;
}

/* It uses the scorer's evaluator, so it must come before the policy's evaluation. */
static DynpgStatus find_regularised_optimum(DynpgRun *run)
{
    Recorder *recorder = run->recorder;
    const Induction *induction = &recorder->regularised;
    _Atomic double *optimum = run->study->reference->regularised_optimum;
    if (!optimum || !isnan(atomic_load(optimum)))
        return DYNPG_OK;
    recorder_forget(recorder);
    DynpgStatus status = regularised_optimum(induction, run->config->horizon, &recorder->scorer, run->host);
    if (status == DYNPG_OK)
        atomic_store(optimum, dot(induction->mdp->initial, induction->values, induction->mdp->state_count));
    return status;
}

/* V_τ of the evaluated policy, in the diagnostics' workspace. */
static DynpgStatus regularise(DynpgRun *run)
{
    Recorder *recorder = run->recorder;
    const Induction *induction = &recorder->regularised;
    memcpy(induction->values, recorder->scorer.values, induction->mdp->state_count * sizeof(double));
    if (!(induction->entropy > 0))
        return DYNPG_OK;
    if (run->config->horizon)
        return evaluate_sequence(run, recorder->policy, induction);
    DynpgStatus status = regularised_values(induction, &recorder->scorer.evaluator, recorder->policy, run->host);
    run->work += evaluator_take_work(&recorder->scorer.evaluator);
    return status;
}

typedef struct {
    double gradient_norm, regularised_gap;
} Diagnostics;

/* Of the evaluated policy; only those that the trace has. */
static DynpgStatus diagnose(DynpgRun *run, Diagnostics *found)
{
    Recorder *recorder = run->recorder;
    const DynpgTrace *trace = &run->config->trace;
    const double *policy = recorder->policy, *values = recorder->regularised.values;
    bool needs_values =
        trace->regularised_gap || (trace->gradient_norm && !run->returned && !is_unrolled(run->config));
    DynpgStatus status = needs_values ? regularise(run) : DYNPG_OK;
    if (status == DYNPG_OK && trace->regularised_gap) {
        double gap = atomic_load(run->study->reference->regularised_optimum) -
                     dot(run->study->mdp->initial, values, run->study->mdp->state_count);
        found->regularised_gap = gap < 0 ? 0 : gap;
    }
    if (status != DYNPG_OK || !trace->gradient_norm)
        return status;
    if (run->returned) {
        found->gradient_norm = gradient_norm_of_epoch(&recorder->gradient, policy, policy == run->returned);
        return DYNPG_OK;
    }
    if (!is_unrolled(run->config))
        return gradient_norm_of_policy(&recorder->gradient, policy, values, &found->gradient_norm);
    Sequence sequence = sequence_of(run, policy);
    return gradient_norm_of_sequence(&recorder->gradient, &sequence, &found->gradient_norm);
}

size_t dynpg_trace_width(const DynpgConfig *config)
{
    return (size_t)DYNPG_COLUMNS + config->trace.entropy + config->trace.optimal_probability +
           config->trace.gradient_norm + config->trace.regularised_gap + config->trace.watched_count;
}

DynpgStatus recorder_record(DynpgRun *run)
{
    Recorder *recorder = run->recorder;
    const DynpgTrace *trace = &run->config->trace;
    size_t width = dynpg_trace_width(run->config);
    Diagnostics diagnostics = {0};
    DynpgStatus status = find_regularised_optimum(run);
    status = status == DYNPG_OK ? score_traced_policy(run) : status;
    status = status == DYNPG_OK ? diagnose(run, &diagnostics) : status;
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
        *extra++ = mean_entropy(run, recorder->policy);
    if (trace->optimal_probability)
        *extra++ = optimal_probability(run->study, recorder->policy);
    if (trace->gradient_norm)
        *extra++ = diagnostics.gradient_norm;
    if (trace->regularised_gap)
        *extra++ = diagnostics.regularised_gap;
    for (uint32_t i = 0; i < trace->watched_count; i++)
        *extra++ = recorder->policy[trace->watched[i]];

    run->work += 100;
    return DYNPG_OK;
}

const double *dynpg_run_take_points(DynpgRun *run, size_t *count)
{
    *count = run->recorder->point_count;
    run->recorder->point_count = 0;
    return run->recorder->points;
}

DynpgStatus dynpg_run_result(DynpgRun *run, const DynpgHost *host, DynpgResult *result)
{
    run->host = host;
    DynpgStatus status = evaluate(run, DYNPG_RETURNED);
    *result = (DynpgResult){.probabilities = run->recorder->policy,
                            .values = run->recorder->scorer.values,
                            .kept = run->kept.data,
                            .kept_size = run->kept.size,
                            .weights = returned_weights(run)};
    const Function *function = &run->actor.function;
    if (result->weights && function->kind->weights)
        result->weights = function->kind->weights(function, result->weights);
    if (is_unrolled(run->config)) {
        result->kept = run->recorder->current;
        result->kept_size = run->mdp->pair_count * sizeof(double);
    }
    write_position(run, result->point);
    return status;
}
