/* A function approximator for a policy's logits or a critic's values: it maps parameters to a number for each
 * pair. */
#ifndef ENGINE_POLICIES_FUNCTION_H
#define ENGINE_POLICIES_FUNCTION_H

#include "engine/sampling/random.h"
#include "engine/updates/optimiser.h"

typedef struct Function Function;

/* Pairs from first on. */
typedef struct {
    uint32_t first, count;
} PairRange;

typedef struct {
    size_t (*parameter_count)(const Function *function);
    /* Sets the parameters to θ₀. */
    void (*initialise)(Function *function, Random *random, const Ziggurat *ziggurat);
    /* The outputs of these pairs. */
    void (*forward)(const Function *function, PairRange pairs, double *outputs);
    /* Backpropagates slopes, the gradient with respect to those outputs, and adds the result to the accumulator. */
    void (*backward)(const Function *function, PairRange pairs, const double *slopes, Accumulator gradient);
    /* How the outputs change, to first order, when the parameters change by this vector. */
    void (*tangent)(const Function *function, PairRange pairs, const double *change, double *moves);
    /* Adds each output's squared gradient, entry by entry and times its weight, to the accumulator. NULL for a
     * table, whose natural gradient needs no fit. */
    void (*add_squares)(const Function *function, PairRange pairs, const double *weights, Accumulator squares);
    /* The work of one forward pass over all pairs. */
    uint64_t (*work)(const Function *function);

    /* For a critic: replaces the target of each pair by its least-squares fit, and returns the work. Both are NULL
     * if the function can represent any targets, as a table can. */
    uint64_t (*fit)(const Function *function, double *targets, double *workspace);
    size_t (*fit_workspace)(const Function *function);
} FunctionKind;

struct Function {
    const FunctionKind *kind;
    const DynpgMdp *mdp;
    const DynpgConfig *config;
    double *parameters;
};

extern const FunctionKind table_function, linear_function;

static inline const FunctionKind *function_kind(const DynpgConfig *config)
{
    return config->features.count ? &linear_function : &table_function;
}

static inline PairRange all_pairs(const DynpgMdp *mdp) { return (PairRange){0, mdp->pair_count}; }

static inline PairRange pairs_of(const DynpgMdp *mdp, uint32_t state)
{
    return (PairRange){mdp->first_pair[state], mdp->action_count[state]};
}

/* 0, or the weights or normal draws that the configuration asks for. */
static inline void draw_parameters(Function *function, Random *random, const Ziggurat *ziggurat)
{
    double std = function->config->init.std;
    const double *weights = function->config->init.weights;
    for (size_t i = 0, count = function->kind->parameter_count(function); i < count; i++)
        function->parameters[i] = std > 0 ? std * random_normal(random, ziggurat) : weights ? weights[i] : 0;
}

#endif
