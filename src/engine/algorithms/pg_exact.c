/* Vanilla PG with the exact gradient, equation (2): θ(s,a) += η·d(s)·π(a|s)·(Q^π(s,a) − V^π(s)),
 * where d = μᵀ(I − γP_π)⁻¹. */
#include <string.h>

#include "engine/algorithms/defaults.h"
#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/policies/exact_actor.h"
#include "engine/solve/bellman.h"
#include "engine/solve/evaluator.h"

/* The last solutions of a linear system, from which the next is guessed. */
enum { REMEMBERED = 6 };
typedef struct {
    double *now;  /* [states + 1] of workspace */
    double *past; /* [REMEMBERED][states], indexed by the step modulo REMEMBERED */
} History;

typedef struct {
    Evaluator evaluator, twin; /* the twin solves for d, unless one LU serves both systems */
    History values, visits;
    double *policy, *q; /* [pairs] */
    /* For the line search of the auto schedule: the direction, and the policy and values of a trial step. */
    ExactSoftmax trial;
    double *direction, *trial_values, *last_length;
} Gradient;

static History history_allocate(DynpgRun *run)
{
    size_t states = run->mdp->state_count;
    History history = {.now = arena_scratch(&run->arena, states + 1, sizeof(double))};
    history.past = arena_state(&run->arena, REMEMBERED * states, sizeof(double));
    return history;
}

static void allocate(DynpgRun *run)
{
    Gradient *gradient = run->own = arena_struct(&run->arena, sizeof *gradient);
    if (!gradient)
        return;
    const MatrixPattern *pattern = &run->study->pattern;
    size_t states = run->mdp->state_count, pairs = run->mdp->pair_count;
    evaluator_allocate(&gradient->evaluator, pattern, run->config->gamma, pattern->entry_count, &run->arena);
    evaluator_allocate_twin(&gradient->twin, &gradient->evaluator, &run->arena);
    gradient->values = history_allocate(run);
    gradient->visits = history_allocate(run);
    gradient->policy = arena_scratch(&run->arena, pairs, sizeof(double));
    gradient->q = arena_scratch(&run->arena, pairs, sizeof(double));
    if (run->config->schedule.kind == DYNPG_AUTO) {
        exact_softmax_allocate(&gradient->trial, &run->study->block_layout, &run->arena);
        gradient->direction = arena_scratch(&run->arena, pairs, sizeof(double));
        gradient->trial_values = arena_scratch(&run->arena, states, sizeof(double));
        gradient->last_length = arena_state(&run->arena, 1, sizeof(double));
    }
}

static void release(DynpgRun *run)
{
    evaluator_release(&((Gradient *)run->own)->evaluator);
    evaluator_release(&((Gradient *)run->own)->twin);
}

static double *past_of(const History *history, const DynpgRun *run, uint64_t steps_ago)
{
    return history->past + (run->at->steps - steps_ago) % REMEMBERED * run->mdp->state_count;
}

/* With a constant step size the solutions follow a smooth curve, so polynomial extrapolation from the last ones is
 * a good first guess. */
static double *history_guess(const History *history, const DynpgRun *run)
{
    uint64_t known =
        run->config->schedule.kind == DYNPG_AUTO || !run->at->steps ? 1 : fewer(run->at->steps, REMEMBERED);
    double factor = -1;
    for (uint64_t ago = 1; ago <= known && !run->study->pattern.cheap_lu; ago++) {
        const double *past = past_of(history, run, ago);
        factor = -factor * (double)(known - ago + 1) / (double)ago;
        for (uint32_t s = 0; s < run->mdp->state_count; s++)
            history->now[s] = (ago > 1 ? history->now[s] : 0) + factor * past[s];
    }
    return history->now;
}

static void history_keep(History *history, const DynpgRun *run)
{
    memcpy(past_of(history, run, 0), history->now, run->mdp->state_count * sizeof(double));
}

/* Gives the evaluators the softmax's policy, and adds the entropy bonus to its rewards. */
static void set_policy(DynpgRun *run, Gradient *gradient, const ExactSoftmax *softmax)
{
    const DynpgMdp *mdp = run->mdp;
    exact_softmax_policy(softmax, gradient->policy, run->host);
    evaluator_set_policy(&gradient->evaluator, gradient->policy, run->host);
    for (uint32_t s = 0; run->config->entropy > 0 && s < mdp->state_count; s++)
        gradient->evaluator.rewards[s] +=
            run->config->entropy * entropy_of(gradient->policy + mdp->first_pair[s], mdp->action_count[s]);
    evaluator_follow(&gradient->twin);
}

static DynpgStatus evaluate(DynpgRun *run, Gradient *gradient, const ExactSoftmax *softmax, double *values)
{
    set_policy(run, gradient, softmax);
    return evaluator_values(&gradient->evaluator, values, run->host);
}

typedef struct {
    DynpgRun *run;
    Gradient *gradient;
    DynpgStatus of_values, of_visits;
} Solving;

/* Part 0 is d, and part 1 is V^π and then Q^π. */
static void solve_parts(void *argument, Range parts)
{
    Solving *solving = argument;
    DynpgRun *run = solving->run;
    Gradient *gradient = solving->gradient;
    if (parts.begin == 0 && (run->config->schedule.kind == DYNPG_AUTO || update_of(run->config)->uses_shares))
        solving->of_visits = evaluator_visits(run->study->pattern.cheap_lu ? &gradient->evaluator : &gradient->twin,
                                              run->study->start, history_guess(&gradient->visits, run), run->host);
    if (parts.end == 2) {
        solving->of_values =
            evaluator_values(&gradient->evaluator, history_guess(&gradient->values, run), run->host);
        bellman_backup(run->mdp, run->config->gamma, gradient->values.now, gradient->q, run->host);
    }
}

/* The length of a step of size 1, and the derivative of V(μ) along its unit vector. */
typedef struct {
    double length, slope;
} Direction;

static Direction direction_of(const DynpgRun *run, const Gradient *gradient, const double *q)
{
    const DynpgMdp *mdp = run->mdp;
    advantages_of(mdp, gradient->policy, q, gradient->direction);
    bool uses_shares = update_of(run->config)->uses_shares;
    /* In units of the largest advantage, so that no square underflows. */
    double unit = max_norm(gradient->direction, mdp->pair_count), squares = 0, rise = 0;
    for (uint32_t s = 0; s < mdp->state_count && unit > 0; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            double copies = mdp->copies ? mdp->copies[s] : 1, advantage = gradient->direction[pair] / unit;
            double partial = gradient->visits.now[s] / copies * gradient->policy[pair] * advantage;
            double move = uses_shares ? partial : advantage;
            squares += copies * move * move;
            rise += copies * move * partial;
        }
    return (Direction){unit * sqrt(squares), squares > 0 ? unit * rise / sqrt(squares) : 0};
}

/* Backtracking line search with Armijo's condition. A move has length 1 at most, because longer ones commit to an
 * action too early. */
static DynpgStatus search_line(DynpgRun *run, Gradient *gradient, const double *q)
{
    size_t states = run->mdp->state_count;
    const double *values = gradient->values.now, *start = run->study->start;
    Direction direction = direction_of(run, gradient, q);
    if (!(direction.length > 1e-280)) {
        run->at->dead_end = DYNPG_STOP_STALLED;
        return DYNPG_OK;
    }
    /* The condition allows for the error of evaluation; otherwise no plateau could be crossed. */
    double noise = evaluator_accuracy(run->config->gamma) * max_norm(values, states),
           before = dot(start, values, states);
    double length = *gradient->last_length > 0 ? smaller(1, 2 * *gradient->last_length) : 1;
    for (;;) {
        exact_softmax_copy(&gradient->trial, &run->actor.exact);
        memcpy(gradient->trial_values, values, states * sizeof *values);
        DynpgStatus status = exact_actor_step(run, &gradient->trial,
                                              (Objective){q, gradient->visits.now, length / direction.length});
        status = status == DYNPG_OK ? evaluate(run, gradient, &gradient->trial, gradient->trial_values) : status;
        if (status != DYNPG_OK)
            return status;
        if (dot(start, gradient->trial_values, states) - before >= length * direction.slope / 4 - noise ||
            length < 1e-9)
            break;
        length /= 2;
    }
    /* With entropy the optimum has finite logits, and near it the steps shrink until they gain nothing. */
    if (run->config->entropy > 0 && length < 1e-3 && length * direction.slope < noise)
        run->at->dead_end = DYNPG_STOP_STALLED;
    *gradient->last_length = length;
    exact_softmax_copy(&run->actor.exact, &gradient->trial);
    memcpy(gradient->values.now, gradient->trial_values, states * sizeof *values);
    return DYNPG_OK;
}

static DynpgStatus step(DynpgRun *run, Gradient *gradient)
{
    bool is_auto = run->config->schedule.kind == DYNPG_AUTO;
    const MatrixPattern *pattern = &run->study->pattern;
    Solving solving = {run, gradient};

    /* Evaluate π_θ: its visits d = μᵀ(I − γP_π)⁻¹, and Q^π = r + γ·P·V^π. */
    set_policy(run, gradient, &run->actor.exact);
    parallel_ranges(run->host, 2, pattern->cheap_lu ? 0 : 10 * (uint64_t)pattern->start[run->mdp->state_count],
                    solve_parts, &solving);
    if (solving.of_values != DYNPG_OK || solving.of_visits != DYNPG_OK)
        return solving.of_values != DYNPG_OK ? solving.of_values : solving.of_visits;
    const double *q = exact_actor_soften(run, &run->actor.exact, gradient->q);

    /* θ(s,a) ← θ(s,a) + η·d(s)·π(a|s)·(Q^π(s,a) − V^π(s)), where auto searches for η. */
    if (is_auto)
        return search_line(run, gradient, q);
    return exact_actor_step(run, &run->actor.exact,
                            (Objective){q, gradient->visits.now, run->config->schedule.step_size});
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Gradient *gradient = run->own;
    do {
        DynpgStatus status = step(run, gradient);
        if (status != DYNPG_OK)
            return status;
        history_keep(&gradient->values, run);
        history_keep(&gradient->visits, run);
        run->at->steps++;
        run->work += evaluator_take_work(&gradient->evaluator) + evaluator_take_work(&gradient->twin) +
                     run->mdp->transition_count;
    } while (!run->at->dead_end && may_go_on(run, allowance));
    return DYNPG_OK;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    (void)mdp;
    if (config->schedule.longest_move == 0)
        config->schedule.longest_move = 1;
    return (DynpgStop){.converged = true, .steps = 1000000};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    (void)config;
    return (Cost){stretch.steps, 0, stretch.steps * (1000 + SWEEPS_PER_SOLVE * (double)mdp->transition_count)};
}

/* The visits solve the transposed system. */
static void prepare(DynpgStudy *study)
{
    if (!study->pattern.cheap_lu)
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
