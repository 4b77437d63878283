/* A function approximator for a policy's logits or a critic's values: it maps parameters to a number for each
 * pair. */
#ifndef ENGINE_POLICIES_FUNCTION_H
#define ENGINE_POLICIES_FUNCTION_H

#include "engine/policies/states.h"
#include "engine/sampling/random.h"
#include "engine/updates/optimiser.h"

typedef struct DynpgRun DynpgRun;
typedef struct Function Function;

/* Pairs from first on. */
typedef struct {
    uint32_t first, count;
} PairRange;

/* Some distinct states, and where each one's numbers start in an array: at its first pair, or its first slot. */
typedef struct {
    States states;
    const uint32_t *first;
} Rows;

/* Some states, with the policy there. */
typedef struct {
    const DynpgMdp *mdp;
    States states;
    const double *weights; /* [states] */
    const double *policy;  /* [pairs] */
} WeightedStates;

typedef struct {
    /* Sets the parameters to θ₀. */
    void (*initialise)(Function *function, Random *random, const Ziggurat *ziggurat);
    /* The outputs of these states' pairs. */
    void (*forward)(const Function *function, Rows rows, double *outputs);
    /* Backpropagates slopes, the gradient with respect to those outputs, and adds the result to the accumulator. */
    void (*backward)(const Function *function, Rows rows, const double *slopes, Accumulator gradient);
    /* How the outputs change, to first order, when the parameters change by this vector. */
    void (*tangent)(const Function *function, Rows rows, const double *change, double *moves);

    /* The rest may be NULL. */

    /* Adds the diagonal that preconditions and damps the fit of a natural gradient (fisher.h). NULL for a table,
     * which needs no fit. */
    void (*add_diagonal)(const Function *function, const WeightedStates *where, double *diagonal);
    /* Returns function->own, from the run's arena. Most passes have at most so many states. */
    void *(*allocate)(DynpgRun *run, size_t states);
    /* Goes on with these parameters, for a kind that computes with a copy. False if they have diverged. */
    bool (*load)(const Function *function, const double *parameters);
    /* The parameters as DynpgResult.weights has them, where that is another form; valid until the next call. */
    const double *(*weights)(const Function *function, const double *parameters);
    bool is_curved; /* its outputs are not linear in the parameters */
} FunctionKind;

struct Function {
    const FunctionKind *kind;
    const DynpgMdp *mdp;
    const DynpgConfig *config;
    double *parameters;
    uint64_t *work; /* to which each pass adds its own */
    void *own;
};

extern const FunctionKind table_function, linear_function, network_function;

static inline const FunctionKind *function_kind(const DynpgConfig *config)
{
    return config->network.layers ? &network_function : config->features.count ? &linear_function : &table_function;
}

static inline size_t parameter_count(const Function *function)
{
    return function->kind == &table_function ? function->mdp->pair_count
                                             : dynpg_weight_count(function->config, function->mdp);
}

/* Call it after each change of function->parameters. With others, the function computes with those instead. */
static inline bool function_load(const Function *function, const double *parameters)
{
    return !function->kind->load || function->kind->load(function, parameters);
}

/* Turns logits into probabilities. The rows must fill the aligned array of so many numbers. */
void rows_softmax(const DynpgMdp *mdp, Rows rows, double *numbers, size_t count);

/* The softmax, by pair, of the outputs that these parameters give. */
void function_policy(const Function *function, const double *parameters, double *policy);

static inline Rows rows_by_pair(const DynpgMdp *mdp, States states) { return (Rows){states, mdp->first_pair}; }

static inline Rows all_rows(const DynpgMdp *mdp) { return rows_by_pair(mdp, all_states(mdp)); }

static inline PairRange pairs_of(const DynpgMdp *mdp, uint32_t state)
{
    return (PairRange){mdp->first_pair[state], mdp->action_count[state]};
}

/* 0, or the weights or normal draws that the configuration asks for. */
static inline void draw_parameters(Function *function, Random *random, const Ziggurat *ziggurat)
{
    double std = function->config->init.std;
    const double *weights = function->config->init.weights;
    for (size_t i = 0, count = parameter_count(function); i < count; i++)
        function->parameters[i] = std > 0 ? std * random_normal(random, ziggurat) : weights ? weights[i] : 0;
}

#endif
