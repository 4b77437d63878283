/* A parameter for each pair. */
#include <string.h>

#include "engine/policies/function.h"

static void initialise(Function *table, Random *random, const Ziggurat *ziggurat)
{
    const DynpgInit *init = &table->config->init;
    if (init->logits && !(init->std > 0))
        memcpy(table->parameters, init->logits, parameter_count(table) * sizeof(double));
    else
        draw_parameters(table, random, ziggurat);
}

static void tangent(const Function *table, Rows rows, const double *change, double *moves)
{
    for (size_t i = 0; i < rows.states.count; i++) {
        uint32_t state = state_at(rows.states, i);
        PairRange pairs = pairs_of(table->mdp, state);
        for (uint32_t a = 0; a < pairs.count; a++)
            moves[rows.first[state] + a] = change[pairs.first + a];
        *table->work += pairs.count;
    }
}

static void forward(const Function *table, Rows rows, double *outputs)
{
    tangent(table, rows, table->parameters, outputs);
}

static void backward(const Function *table, Rows rows, const double *slopes, Accumulator gradient)
{
    for (size_t i = 0; i < rows.states.count; i++) {
        uint32_t state = state_at(rows.states, i);
        PairRange pairs = pairs_of(table->mdp, state);
        for (uint32_t a = 0; a < pairs.count; a++)
            gradient.sum[pairs.first + a] += gradient.scale * slopes[rows.first[state] + a];
        *table->work += pairs.count;
    }
}

const FunctionKind table_function = {initialise, forward, backward, tangent};
