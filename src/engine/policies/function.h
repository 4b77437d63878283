/* What holds a policy's logits or a critic's values: a number for each pair, as a function of parameters. */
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
    /* Turns a gradient by those outputs into one by the parameters, and adds that. */
    void (*backward)(const Function *function, PairRange pairs, const double *slopes, Accumulator gradient);
    /* Of one pass over all pairs. */
    uint64_t (*work)(const Function *function);

    /* As a critic: replaces a target for each pair by the nearest outputs that it can give, and returns the work.
     * Both are NULL if it can give any. */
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

/* 0, or normal draws if the configuration asks for them. */
static inline void draw_parameters(Function *function, Random *random, const Ziggurat *ziggurat)
{
    double std = function->config->init.std;
    for (size_t i = 0, count = function->kind->parameter_count(function); i < count; i++)
        function->parameters[i] = std > 0 ? std * random_normal(random, ziggurat) : 0;
}

#endif
