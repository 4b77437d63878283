#include "engine/scoring/gradient_norm.h"

#include <string.h>

#include "engine/parallel.h"
#include "engine/solve/bellman.h"
#include "engine/updates/update.h"

/* The visits solve the transposed system, whose pattern only some studies have. */
static void allocate_visits(GradientNorm *gradient, Arena *arena)
{
    const MatrixPattern *pattern = &gradient->run->study->pattern;
    gradient->weights = arena_scratch(arena, pattern->mdp->state_count, sizeof(double));
    if (pattern->cheap_lu)
        return;
    evaluator_allocate_twin(&gradient->twin, gradient->evaluator, arena);
    if (pattern->columns.start)
        return;
    gradient->transposed = *pattern;
    gradient->transposed.marks = (void *)gradient->twin.workspace;
    pattern_transpose(&gradient->transposed, arena);
    gradient->twin.pattern = &gradient->transposed;
}

void gradient_norm_allocate(GradientNorm *gradient, DynpgRun *run, Induction workspace, Evaluator *evaluator)
{
    const DynpgConfig *config = run->config;
    size_t states = workspace.mdp->state_count;
    *gradient = (GradientNorm){run, workspace, .evaluator = evaluator};
    if (dynpg_has_weights(config))
        gradient->by_weight = arena_scratch(&run->arena, dynpg_weight_count(config, run->mdp), sizeof(double));
    if (dynpg_has(config, DYNPG_HAS_EPOCHS)) {
        gradient->of_epochs = arena_state(&run->arena, states + 1, sizeof(double));
        gradient->before_last = arena_state(&run->arena, states + 1, sizeof(double));
    } else if (config->horizon) {
        gradient->weights = arena_scratch(&run->arena, config->horizon, (states + 1) * sizeof(double));
    } else {
        allocate_visits(gradient, &run->arena);
    }
}

void gradient_norm_release(GradientNorm *gradient) { evaluator_release(&gradient->twin); }

void gradient_norm_end_epoch(const GradientNorm *gradient)
{
    Induction induction = gradient->induction;
    induction.values = gradient->of_epochs;
    memcpy(gradient->before_last, gradient->of_epochs, induction.mdp->state_count * sizeof(double));
    induction_step(&induction, returned_policy(gradient->run), gradient->run->host);
    gradient->run->work += induction.mdp->transition_count;
}

/* A sum of squares in units of its largest term, so that none underflows or overflows. */
typedef struct {
    double unit, sum;
} Squares;

static void add_square(Squares *squares, double x)
{
    double size = fabs(x);
    if (size > squares->unit)
        *squares = (Squares){size, 1 + squares->sum * (squares->unit / size) * (squares->unit / size)};
    else if (size != 0)
        squares->sum += (size / squares->unit) * (size / squares->unit);
}

/* Q(s,·) becomes w(s)·π(a|s)·A(s,a), where A is the advantage in Q − τ·log π. An action that is never taken may
 * have no Q. */
static void differentiate(const Induction *induction, const double *policy, double weight, uint32_t state)
{
    const DynpgMdp *mdp = induction->mdp;
    uint32_t first = mdp->first_pair[state], end = mdp->first_pair[state + 1];
    double *q = induction->q, tau = induction->entropy;
    for (uint32_t pair = first; pair < end; pair++)
        q[pair] = weight == 0 || policy[pair] == 0 ? 0 : q[pair] - (tau > 0 ? tau * stable_log(policy[pair]) : 0);
    StateRegret regret = state_regret(mdp, policy, q, state);
    for (uint32_t pair = first; pair < end; pair++)
        q[pair] = weight * (policy[pair] * advantage_of(regret, q[pair]));
}

/* Adds the gradient for the induction's Q, which it uses up. */
static void add_gradient(const GradientNorm *gradient, const double *policy, const double *weights,
                         Squares *squares)
{
    const DynpgMdp *mdp = gradient->induction.mdp;
    const DynpgConfig *config = gradient->run->config;
    const double *slopes = gradient->induction.q;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        /* Each of n copies has 1/n of the gradient, so their squares sum to 1/n of its square. */
        double weight = mdp->copies ? weights[s] / sqrt(mdp->copies[s]) : weights[s];
        differentiate(&gradient->induction, policy, weight, s);
    }
    gradient->run->work += mdp->transition_count + 10 * (uint64_t)mdp->pair_count;
    size_t count = dynpg_has_weights(config) ? dynpg_weight_count(config, mdp) : mdp->pair_count;
    if (dynpg_has_weights(config)) {
        const DynpgRun *run = gradient->run;
        const Function *function = &run->actor.function;
        function_load(function, policy == run->returned ? run->returned_weights : function->parameters);
        function->kind->backward(function, all_rows(mdp), slopes,
                                 (Accumulator){memset(gradient->by_weight, 0, count * sizeof(double)), 1});
        function_load(function, function->parameters);
        slopes = gradient->by_weight;
    }
    for (size_t i = 0; i < count; i++)
        add_square(squares, slopes[i]);
}

static double length_of(Squares squares) { return squares.unit * sqrt(squares.sum); }

/* For one step of the policy, from states with these weights, after which come these values. */
static double norm_of_step(const GradientNorm *gradient, const double *policy, const double *weights,
                           const double *values)
{
    const Induction *induction = &gradient->induction;
    Squares squares = {0};
    bellman_backup(induction->mdp, induction->gamma, values, induction->q, gradient->run->host);
    bellman_ignore_impossible(induction->mdp, values, induction->q);
    add_gradient(gradient, policy, weights, &squares);
    return length_of(squares);
}

double gradient_norm_of_epoch(const GradientNorm *gradient, const double *policy, bool has_ended)
{
    return norm_of_step(gradient, policy, gradient->run->study->start,
                        has_ended ? gradient->before_last : gradient->of_epochs);
}

DynpgStatus gradient_norm_of_policy(GradientNorm *gradient, const double *policy, const double *values,
                                    double *norm)
{
    DynpgRun *run = gradient->run;
    Evaluator *evaluator = run->study->pattern.cheap_lu ? gradient->evaluator : &gradient->twin;
    evaluator_follow(&gradient->twin);
    /* Always from the same guess, as the values are. */
    memcpy(gradient->weights, run->study->start, run->mdp->state_count * sizeof(double));
    DynpgStatus status = evaluator_visits(evaluator, run->study->start, gradient->weights, run->host);
    run->work += evaluator_take_work(evaluator);
    if (status == DYNPG_OK)
        *norm = norm_of_step(gradient, policy, gradient->weights, values);
    return status;
}

/* The weights γᵗ·Pr(s_t = s) of the next time. */
static void move_weights(const Induction *induction, const double *policy, const double *weights, double *later)
{
    const DynpgMdp *mdp = induction->mdp;
    memset(later, 0, (mdp->state_count + (size_t)1) * sizeof *later);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            double share = induction->gamma * weights[s] * policy[pair];
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                later[mdp->next[t]] += share * mdp->probability[t];
        }
}

DynpgStatus gradient_norm_of_sequence(const GradientNorm *gradient, const Sequence *sequence, double *norm)
{
    const Induction *induction = &gradient->induction;
    const DynpgMdp *mdp = induction->mdp;
    const DynpgHost *host = gradient->run->host;
    size_t width = mdp->state_count + (size_t)1;
    double *weights = gradient->weights;
    memcpy(weights + (sequence->horizon - 1) * width, gradient->run->study->start,
           mdp->state_count * sizeof(double));
    for (uint64_t h = sequence->horizon - 1; h > 0; h--) {
        if (host_interrupted(host))
            return DYNPG_INTERRUPTED;
        move_weights(induction, sequence_policy(sequence, mdp, h), weights + h * width, weights + (h - 1) * width);
    }
    Squares squares = {0};
    induction_restart(induction);
    for (uint64_t h = 0; h < sequence->horizon; h++) {
        if (host_interrupted(host))
            return DYNPG_INTERRUPTED;
        induction_step(induction, sequence_policy(sequence, mdp, h), host);
        add_gradient(gradient, sequence_policy(sequence, mdp, h), weights + h * width, &squares);
    }
    *norm = length_of(squares);
    return DYNPG_OK;
}
