/* Q = Φw. A fit takes one step, and changes w as little as it can, so features that were not drawn keep theirs. */
#include "engine/critics/q_function.h"
#include "engine/policies/least_squares.h"
#include "engine/policies/linear.h"

typedef struct {
    Function function;
    uint32_t *pairs;
    double *scales, *errors, *workspace;
} LinearQ;

static void *allocate(DynpgRun *run, size_t pairs)
{
    Arena *arena = &run->arena;
    const DynpgFeatures *features = &run->config->features;
    LinearQ *critic = arena_struct(arena, sizeof *critic);
    if (!critic)
        return NULL;
    critic->function = (Function){&linear_function, run->mdp, run->config,
                                  arena_state(arena, features->count, sizeof(double)), &run->work};
    critic->pairs = arena_scratch(arena, pairs, sizeof(uint32_t));
    critic->scales = arena_scratch(arena, pairs, sizeof(double));
    critic->errors = arena_scratch(arena, pairs, sizeof(double));
    critic->workspace = arena_scratch(arena, least_squares_workspace(features, pairs), sizeof(double));
    return critic;
}

static void forward(void *own, States states, double *q)
{
    const Function *function = &((LinearQ *)own)->function;
    function->kind->forward(function, rows_by_pair(function->mdp, states), q);
}

static bool fit(void *own, const Targets *targets, uint64_t step)
{
    (void)step;
    const LinearQ *critic = own;
    const Function *function = &critic->function;
    Equations equations = {&function->config->features, 0, critic->pairs, critic->scales};
    for (size_t i = 0; i < targets->states.count; i++) {
        uint32_t state = state_at(targets->states, i);
        double scale = targets->weights ? sqrt(targets->weights[state]) : 1;
        for (uint32_t pair = function->mdp->first_pair[state]; pair < function->mdp->first_pair[state + 1];
             pair++) {
            critic->pairs[equations.count] = pair;
            critic->scales[equations.count] = scale;
            critic->errors[equations.count++] =
                scale * (targets->values[pair] - features_dot(equations.features, pair, function->parameters));
        }
    }
    *function->work += least_squares_fit(&equations, critic->errors, function->parameters, critic->workspace);
    return isfinite(dot(function->parameters, function->parameters, equations.features->count));
}

const QFunctionKind linear_q_function = {allocate, forward, fit};
