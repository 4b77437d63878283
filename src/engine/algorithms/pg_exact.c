/* Vanilla PG with the exact gradient, equation (2): θ(s,a) += η·d(s)·π(a|s)·(Q^π(s,a) − V^π(s)),
 * where d = μᵀ(I − γP_π)⁻¹. */
#include <string.h>

#include "engine/algorithms/defaults.h"
#include "engine/algorithms/pg_values.h"
#include "engine/policies/function_ascent.h"
#include "engine/run/unrolled.h"
#include "engine/updates/step_size.h"

typedef struct {
    const PgEvaluation *evaluation;
    void *evaluator;
    double *policy; /* [pairs] */
    /* For the line search of the auto schedule. */
    ExactSoftmax trial;
    double *advantages, *last_length;
    double *origin; /* a function's parameters before the step */
} Gradient;

static void allocate(DynpgRun *run)
{
    Gradient *gradient = run->own = arena_struct(&run->arena, sizeof *gradient);
    if (!gradient)
        return;
    gradient->evaluation = run->config->horizon ? &horizon_evaluation : &stationary_evaluation;
    gradient->evaluator = gradient->evaluation->allocate(run);
    gradient->policy = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    if (dynpg_searches_line(run->config)) {
        exact_softmax_allocate(&gradient->trial, &run->study->block_layout, &run->arena);
        gradient->advantages = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
        gradient->last_length = arena_state(&run->arena, 1, sizeof(double));
        gradient->origin = arena_scratch(&run->arena, dynpg_weight_count(run->config, run->mdp), sizeof(double));
    }
}

static void release(DynpgRun *run)
{
    const Gradient *gradient = run->own;
    if (gradient->evaluator && gradient->evaluation->release)
        gradient->evaluation->release(gradient->evaluator);
}

/* The length of a step of size 1, and the derivative of V(μ) along its unit vector. */
typedef struct {
    double length, slope;
    Ray ray; /* with a function */
} Direction;

static Direction direction_of(DynpgRun *run, const Gradient *gradient, const Objective *objective)
{
    const DynpgMdp *mdp = run->mdp;
    if (run->actor.function.kind) {
        Ray ray = function_ray(run, &run->actor.exact, objective);
        return (Direction){ray.length, ray.was_interrupted ? 0 : ray_slope(&ray), ray};
    }
    advantages_of(mdp, gradient->policy, objective->q, gradient->advantages);
    bool uses_shares = update_of(run->config)->uses_shares;
    /* In units of the largest advantage, so that no square underflows. */
    double unit = max_norm(gradient->advantages, mdp->pair_count), squares = 0, rise = 0;
    for (uint32_t s = 0; s < mdp->state_count && unit > 0; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            double copies = mdp->copies ? mdp->copies[s] : 1, advantage = gradient->advantages[pair] / unit;
            double partial = objective->shares[s] / copies * gradient->policy[pair] * advantage;
            double move = uses_shares ? partial : advantage;
            squares += copies * move * move;
            rise += copies * move * partial;
        }
    return (Direction){unit * sqrt(squares), squares > 0 ? unit * rise / sqrt(squares) : 0};
}

/* Leaves the policy after a move of this length in the trial softmax, and finds its value. */
static DynpgStatus try_move(DynpgRun *run, Gradient *gradient, Objective objective, const Direction *direction,
                            double length, double *value)
{
    exact_softmax_copy(&gradient->trial, &run->actor.exact);
    objective.step_size = length / direction->length;
    bool is_finite = run->actor.function.kind
                         ? function_move(run, &gradient->trial, gradient->origin, &direction->ray, length)
                         : !exact_actor_step(run, &gradient->trial, objective).diverged;
    if (!is_finite)
        return DYNPG_DIVERGED;
    exact_softmax_policy(&gradient->trial, gradient->policy, run->host);
    return gradient->evaluation->try_out(run, gradient->evaluator, gradient->policy, value);
}

/* Backtracking line search with Armijo's condition. Moves are limited, because long plain ones commit to an action
 * too early. */
static DynpgStatus search_line(DynpgRun *run, Gradient *gradient, const Objective *objective,
                               const PolicyValues *before)
{
    Direction direction = direction_of(run, gradient, objective);
    if (direction.ray.was_interrupted)
        return DYNPG_INTERRUPTED;
    if (!(direction.length > 1e-280)) {
        run->at->dead_end = DYNPG_STOP_STALLED;
        return DYNPG_OK;
    }
    double *parameters = run->actor.function.parameters;
    size_t size = run->actor.optimiser.count * sizeof(double);
    if (parameters)
        memcpy(gradient->origin, parameters, size);
    double length =
        smaller(run->config->schedule.longest_move, *gradient->last_length > 0 ? 2 * *gradient->last_length : 1);
    /* A natural step beyond 1/τ overshoots, also in states that are too rare for V(μ) to show it. */
    if (run->config->update == DYNPG_NATURAL && run->config->entropy > 0 && run->config->schedule.longest_move > 1)
        length = smaller(length, direction.length / run->config->entropy);
    for (;;) {
        double value;
        DynpgStatus status = try_move(run, gradient, *objective, &direction, length, &value);
        if (status != DYNPG_OK && parameters)
            function_load(&run->actor.function, memcpy(parameters, gradient->origin, size));
        if (status != DYNPG_OK)
            return status;
        /* The condition allows for the error of evaluation; otherwise no plateau could be crossed. */
        if (value - before->value >= length * direction.slope / 4 - before->noise || length < 1e-9)
            break;
        length /= 2;
    }
    /* With entropy or features the optimum can have finite logits. Near it the steps shrink until they gain
     * nothing. */
    if ((run->config->entropy > 0 || parameters) && length < 1e-3 && length * direction.slope < before->noise)
        run->at->dead_end = DYNPG_STOP_STALLED;
    *gradient->last_length = length;
    exact_softmax_copy(&run->actor.exact, &gradient->trial);
    return DYNPG_OK;
}

static DynpgStatus step(DynpgRun *run, Gradient *gradient)
{
    const DynpgConfig *config = run->config;
    bool is_auto = config->schedule.kind == DYNPG_AUTO;
    /* Evaluate π_θ: its visits d = μᵀ(I − γP_π)⁻¹, and Q^π = r + γ·P·V^π. */
    PolicyValues values;
    exact_softmax_policy(&run->actor.exact, gradient->policy, run->host);
    DynpgStatus status = gradient->evaluation->evaluate(run, gradient->evaluator, gradient->policy, &values);
    if (status != DYNPG_OK)
        return status;
    Objective objective = {exact_actor_soften(run, &run->actor.exact, values.q), values.visits,
                           .step = run->at->steps};
    /* θ(s,a) ← θ(s,a) + η·d(s)·π(a|s)·(Q^π(s,a) − V^π(s)), or the configured variant of it. */
    if (dynpg_searches_line(config))
        return search_line(run, gradient, &objective, &values);
    objective.step_size = scheduled_step_size(run, 0);
    objective.is_adaptive = is_auto;
    objective.tolerance = is_auto ? auto_tolerance(config) : 0;
    BanditOutcome outcome = exact_actor_step(run, &run->actor.exact, objective);
    if (outcome.interrupted)
        return DYNPG_INTERRUPTED;
    if (outcome.settled && (!outcome.steps || run->actor.function.kind))
        run->at->dead_end = DYNPG_STOP_STALLED;
    return outcome.diverged ? DYNPG_DIVERGED : DYNPG_OK;
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Gradient *gradient = run->own;
    do {
        DynpgStatus status = step(run, gradient);
        if (status != DYNPG_OK)
            return status;
        if (gradient->evaluation->end_step)
            gradient->evaluation->end_step(run, gradient->evaluator);
        run->at->steps++;
    } while (!run->at->dead_end && may_go_on(run, allowance));
    return DYNPG_OK;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    (void)mdp;
    if (config->schedule.longest_move == 0)
        config->schedule.longest_move = 1;
    return (DynpgStop){.converged = true,
                       .steps = config->network.layers ? 1000 * (config->update == DYNPG_CLIP ? config->passes : 1)
                                : config->features.count ? 10000
                                                         : 1000000};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    double sweeps = is_unrolled(config) ? 4 * (double)config->horizon : SWEEPS_PER_SOLVE;
    return (Cost){stretch.steps, 0,
                  stretch.steps * (1000 + sweeps * mdp->transition_count +
                                   network_step_nanoseconds(config, mdp, mdp->state_count))};
}

/* The visits solve the transposed system. */
static void prepare(DynpgStudy *study)
{
    if (!study->pattern.cheap_lu && !study->config.horizon)
        pattern_transpose(&study->pattern, &study->arena);
}

const Method exact_pg_method = {
    .numerics = 1,
    .actor = &exact_actor,
    .complete = complete,
    .cost = cost,
    .allocate = allocate,
    .train = train,
    .prepare = prepare,
    .release = release,
    .steps_per_measurement = 2,
};
