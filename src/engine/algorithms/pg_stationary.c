/* A stationary policy's values V = (I − γP_π)⁻¹·r_π and visits d = μᵀ(I − γP_π)⁻¹. */
#include <string.h>

#include "engine/algorithms/pg_values.h"
#include "engine/numeric.h"
#include "engine/parallel.h"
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
    double *q, *trial_values;
    bool has_tried; /* in this step */
} Stationary;

static History history_allocate(DynpgRun *run)
{
    size_t states = run->mdp->state_count;
    History history = {.now = arena_scratch(&run->arena, states + 1, sizeof(double))};
    history.past = arena_state(&run->arena, REMEMBERED * states, sizeof(double));
    return history;
}

static void *allocate(DynpgRun *run)
{
    Stationary *own = arena_struct(&run->arena, sizeof *own);
    if (!own)
        return NULL;
    const MatrixPattern *pattern = &run->study->pattern;
    evaluator_allocate(&own->evaluator, pattern, run->config->gamma, pattern->entry_count, &run->arena);
    evaluator_allocate_twin(&own->twin, &own->evaluator, &run->arena);
    own->values = history_allocate(run);
    own->visits = history_allocate(run);
    own->q = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    own->trial_values = arena_scratch(&run->arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    return own;
}

static void release(void *own)
{
    evaluator_release(&((Stationary *)own)->evaluator);
    evaluator_release(&((Stationary *)own)->twin);
}

static double *past_of(const History *history, const DynpgRun *run, uint64_t steps_ago)
{
    return history->past + (run->at->steps - steps_ago) % REMEMBERED * run->mdp->state_count;
}

/* Under gradient steps of a steady size the solutions follow a smooth curve, so polynomial extrapolation from the
 * last ones is a good first guess. */
static double *history_guess(const History *history, const DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    bool is_smooth =
        config->schedule.kind != DYNPG_AUTO && (config->update == DYNPG_PLAIN || config->update == DYNPG_NATURAL);
    uint64_t known = is_smooth && run->at->steps ? fewer(run->at->steps, REMEMBERED) : 1;
    double factor = -1;
    for (uint64_t ago = 1; ago <= known && !run->study->pattern.cheap_lu; ago++) {
        const double *past = past_of(history, run, ago);
        factor = -factor * (double)(known - ago + 1) / (double)ago;
        for (uint32_t s = 0; s < run->mdp->state_count; s++)
            history->now[s] = (ago > 1 ? history->now[s] : 0) + factor * past[s];
    }
    return history->now;
}

static void end_step(DynpgRun *run, void *state)
{
    Stationary *own = state;
    const double *values = own->has_tried ? own->trial_values : own->values.now;
    size_t size = run->mdp->state_count * sizeof(double);
    memcpy(past_of(&own->values, run, 0), values, size);
    memcpy(past_of(&own->visits, run, 0), own->visits.now, size);
    run->work +=
        evaluator_take_work(&own->evaluator) + evaluator_take_work(&own->twin) + run->mdp->transition_count;
}

/* Gives the evaluators the policy, and adds the entropy bonus to its rewards. */
static void set_policy(DynpgRun *run, Stationary *own, const double *policy)
{
    const DynpgMdp *mdp = run->mdp;
    evaluator_set_policy(&own->evaluator, policy, run->host);
    for (uint32_t s = 0; run->config->entropy > 0 && s < mdp->state_count; s++)
        own->evaluator.rewards[s] +=
            run->config->entropy * entropy_of(policy + mdp->first_pair[s], mdp->action_count[s]);
    evaluator_follow(&own->twin);
}

static DynpgStatus try_out(DynpgRun *run, void *state, const double *policy, double *value)
{
    Stationary *own = state;
    memcpy(own->trial_values, own->values.now, run->mdp->state_count * sizeof(double));
    set_policy(run, own, policy);
    DynpgStatus status = evaluator_values(&own->evaluator, own->trial_values, run->host);
    *value = dot(run->study->start, own->trial_values, run->mdp->state_count);
    own->has_tried = true;
    return status;
}

typedef struct {
    DynpgRun *run;
    Stationary *own;
    DynpgStatus of_values, of_visits;
} Solving;

/* Part 0 is d, and part 1 is V^π and then Q^π. */
static void solve_parts(void *argument, Range parts)
{
    Solving *solving = argument;
    DynpgRun *run = solving->run;
    Stationary *own = solving->own;
    if (parts.begin == 0 && update_needs_shares(run->config))
        solving->of_visits = evaluator_visits(run->study->pattern.cheap_lu ? &own->evaluator : &own->twin,
                                              run->study->start, history_guess(&own->visits, run), run->host);
    if (parts.end == 2) {
        solving->of_values = evaluator_values(&own->evaluator, history_guess(&own->values, run), run->host);
        bellman_backup(run->mdp, run->config->gamma, own->values.now, own->q, run->host);
    }
}

static DynpgStatus evaluate(DynpgRun *run, void *state, const double *policy, PolicyValues *found)
{
    Stationary *own = state;
    const MatrixPattern *pattern = &run->study->pattern;
    size_t states = run->mdp->state_count;
    Solving solving = {run, own};
    set_policy(run, own, policy);
    parallel_ranges(run->host, 2, pattern->cheap_lu ? 0 : 10 * (uint64_t)pattern->start[states], solve_parts,
                    &solving);
    own->has_tried = false;
    *found = (PolicyValues){own->q, own->visits.now, dot(run->study->start, own->values.now, states),
                            evaluator_policy_accuracy(&own->evaluator) * max_norm(own->values.now, states)};
    return solving.of_values != DYNPG_OK ? solving.of_values : solving.of_visits;
}

const PgEvaluation stationary_evaluation = {allocate, evaluate, try_out, end_step, release};
