/* Vanilla PG with the exact gradient, equation (2): θ(s,a) += η·d(s)·π(a|s)·(Q^π(s,a) − V^π(s)),
 * where d = μᵀ(I − γP_π)⁻¹. */
#include <string.h>

#include "engine/bellman.h"
#include "engine/method.h"
#include "engine/numeric.h"

/* The last two solutions of a linear system, from which the next is guessed. */
typedef struct {
    double *now, *last, *before_last; /* [states + 1]; now is workspace */
} Track;

typedef struct {
    Evaluator evaluator;
    Track values, visits;
    double *policy, *q; /* [pairs] */
    Bandits trial;      /* auto: where a step would lead */
    double *trial_values, *last_length;
} Gradient;

static Track track_allocate(DynpgRun *run)
{
    size_t size = (size_t)run->mdp->state_count + 1;
    Track track = {.now = arena_scratch(&run->arena, size, sizeof(double))};
    track.last = arena_state(&run->arena, size, sizeof(double));
    track.before_last = arena_state(&run->arena, size, sizeof(double));
    return track;
}

static void allocate(DynpgRun *run)
{
    Gradient *gradient = run->own = arena_scratch(&run->arena, 1, sizeof *gradient);
    if (!gradient)
        return;
    const Chain *chain = &run->study->chain;
    size_t states = run->mdp->state_count;
    evaluator_allocate(&gradient->evaluator, chain, run->config->gamma, (size_t)chain->start[states], &run->arena);
    gradient->values = track_allocate(run);
    gradient->visits = track_allocate(run);
    gradient->policy = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    gradient->q = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    if (run->config->schedule.kind == DYNPG_AUTO) {
        bandits_allocate(&gradient->trial, &run->study->bandit_layout, &run->arena);
        gradient->trial_values = arena_scratch(&run->arena, states, sizeof(double));
        gradient->last_length = arena_state(&run->arena, 1, sizeof(double));
    }
}

static void release(DynpgRun *run) { evaluator_release(&((Gradient *)run->own)->evaluator); }

static double *track_guess(const Track *track, const DynpgRun *run)
{
    double trend = run->at->steps >= 2 && run->config->schedule.kind != DYNPG_AUTO;
    for (uint32_t s = 0; s < run->mdp->state_count; s++)
        track->now[s] = track->last[s] + trend * (track->last[s] - track->before_last[s]);
    return track->now;
}

static void track_keep(Track *track, const DynpgRun *run)
{
    memcpy(track->before_last, track->last, run->mdp->state_count * sizeof(double));
    memcpy(track->last, track->now, run->mdp->state_count * sizeof(double));
}

static DynpgStatus evaluate(DynpgRun *run, Gradient *gradient, const Bandits *bandits, double *values)
{
    bandits_policy(bandits, gradient->policy, run->host);
    evaluator_set_policy(&gradient->evaluator, gradient->policy, run->host);
    return evaluator_values(&gradient->evaluator, values, run->host);
}

/* The weight of each state in a step; NULL where all are 1. */
static const double *shares_of(const DynpgRun *run, const Gradient *gradient)
{
    return run->config->update == DYNPG_NATURAL ? NULL : gradient->visits.now;
}

static DynpgStatus take_step(DynpgRun *run, Gradient *gradient, Bandits *bandits, double step_size)
{
    bandits_pose(bandits, gradient->q, shares_of(run, gradient), step_size, run->host);
    BanditRule rule = {.natural = run->config->update == DYNPG_NATURAL};
    return bandits_ascend(bandits, rule, 1, run->host).diverged ? DYNPG_DIVERGED : DYNPG_OK;
}

/* Of a step of size 1: its length, and the rise of V(μ) that it promises per length. */
typedef struct {
    double length, slope;
} Direction;

static Direction direction_of(const DynpgRun *run, const Gradient *gradient)
{
    const DynpgMdp *mdp = run->mdp;
    const double *q = gradient->q, *policy = gradient->policy;
    /* In units of the largest reward, so that no square underflows. */
    double unit = mdp->largest_reward > 0 ? mdp->largest_reward : 1, squares = 0, rise = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double best = -INFINITY, regret = 0;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            best = larger(best, q[pair]);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            regret += policy[pair] * (best - q[pair]);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            double advantage = (regret - (best - q[pair])) / unit;
            double partial = gradient->visits.now[s] * policy[pair] * advantage;
            double move = run->config->update == DYNPG_NATURAL ? advantage : partial;
            squares += move * move;
            rise += move * partial;
        }
    }
    return (Direction){unit * sqrt(squares), squares > 0 ? unit * rise / sqrt(squares) : 0};
}

/* Auto: backtracks from a move of length 1 at most; longer moves commit to an action too early. */
static DynpgStatus search_line(DynpgRun *run, Gradient *gradient)
{
    size_t states = run->mdp->state_count;
    const double *values = gradient->values.now, *start = run->study->start;
    Direction direction = direction_of(run, gradient);
    if (!(direction.length > 1e-280)) {
        run->at->dead_end = DYNPG_STOP_STALLED;
        return DYNPG_OK;
    }
    /* A change that evaluation cannot resolve passes, or no plateau could be crossed. */
    double noise = evaluator_accuracy(run->config->gamma) * max_norm(values, states),
           before = dot(start, values, states);
    double length = *gradient->last_length > 0 ? smaller(1, 2 * *gradient->last_length) : 1;
    for (;;) {
        bandits_copy(&gradient->trial, &run->bandits);
        memcpy(gradient->trial_values, values, states * sizeof *values);
        DynpgStatus status = take_step(run, gradient, &gradient->trial, length / direction.length);
        status = status == DYNPG_OK ? evaluate(run, gradient, &gradient->trial, gradient->trial_values) : status;
        if (status != DYNPG_OK)
            return status;
        if (dot(start, gradient->trial_values, states) - before >= length * direction.slope / 4 - noise ||
            length < 1e-9)
            break;
        length /= 2;
    }
    *gradient->last_length = length;
    bandits_copy(&run->bandits, &gradient->trial);
    memcpy(gradient->values.now, gradient->trial_values, states * sizeof *values);
    return DYNPG_OK;
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    (void)allowance; /* one step is much work */
    Gradient *gradient = run->own;
    bool is_auto = run->config->schedule.kind == DYNPG_AUTO;
    DynpgStatus status = evaluate(run, gradient, &run->bandits, track_guess(&gradient->values, run));
    if (status == DYNPG_OK && (is_auto || run->config->update == DYNPG_PLAIN))
        status = evaluator_visits(&gradient->evaluator, run->study->start, track_guess(&gradient->visits, run),
                                  run->host);
    if (status != DYNPG_OK)
        return status;
    bellman_backup(run->mdp, run->config->gamma, gradient->values.now, gradient->q, run->host);
    status = is_auto ? search_line(run, gradient)
                     : take_step(run, gradient, &run->bandits, run->config->schedule.step_size);
    if (status != DYNPG_OK)
        return status;
    track_keep(&gradient->values, run);
    track_keep(&gradient->visits, run);
    run->at->steps++;
    run->work += gradient->evaluator.work + 4 * (uint64_t)run->mdp->transition_count;
    gradient->evaluator.work = 0;
    return DYNPG_OK;
}

const Method exact_pg_method = {.allocate = allocate, .train = train, .release = release};
