/* A parameter for each pair. */
#include <string.h>

#include "engine/policies/function.h"

static size_t parameter_count(const Function *table) { return table->mdp->pair_count; }

static void initialise(Function *table, Random *random, const Ziggurat *ziggurat)
{
    const DynpgInit *init = &table->config->init;
    if (init->logits && !(init->std > 0))
        memcpy(table->parameters, init->logits, parameter_count(table) * sizeof(double));
    else
        draw_parameters(table, random, ziggurat);
}

static void forward(const Function *table, PairRange pairs, double *outputs)
{
    memcpy(outputs, table->parameters + pairs.first, pairs.count * sizeof(double));
}

static void backward(const Function *table, PairRange pairs, const double *slopes, Accumulator gradient)
{
    (void)table;
    for (uint32_t i = 0; i < pairs.count; i++)
        gradient.sum[pairs.first + i] += gradient.scale * slopes[i];
}

static void tangent(const Function *table, PairRange pairs, const double *change, double *moves)
{
    (void)table;
    memcpy(moves, change + pairs.first, pairs.count * sizeof(double));
}

static uint64_t work(const Function *table) { return table->mdp->pair_count; }

const FunctionKind table_function = {parameter_count, initialise, forward, backward, tangent, .work = work};
