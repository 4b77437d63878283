#include "engine/policies/function.h"

#include <string.h>

#include "engine/numeric.h"

void rows_softmax(const DynpgMdp *mdp, Rows rows, double *numbers, size_t count)
{
    for (size_t i = 0; i < rows.states.count; i++) {
        uint32_t state = state_at(rows.states, i), actions = mdp->action_count[state];
        double largest = -INFINITY, *row = numbers + rows.first[state];
        for (uint32_t a = 0; a < actions; a++)
            largest = larger(largest, row[a]);
        for (uint32_t a = 0; a < actions; a++)
            row[a] -= largest;
    }
    /* The kernel takes whole blocks. */
    size_t whole = count / BLOCK * BLOCK;
    _Alignas(sizeof(double[BLOCK])) double rest[BLOCK] = {0};
    kernels->exp(numbers, whole);
    kernels->exp(memcpy(rest, numbers + whole, (count - whole) * sizeof *rest), BLOCK);
    memcpy(numbers + whole, rest, (count - whole) * sizeof *rest);
    for (size_t i = 0; i < rows.states.count; i++) {
        uint32_t state = state_at(rows.states, i), actions = mdp->action_count[state];
        double total = 0, *row = numbers + rows.first[state];
        for (uint32_t a = 0; a < actions; a++)
            total += row[a];
        for (uint32_t a = 0; a < actions; a++)
            row[a] /= total;
    }
}

void function_policy(const Function *function, const double *parameters, double *policy)
{
    const DynpgMdp *mdp = function->mdp;
    Function other = *function;
    other.parameters = (double *)parameters;
    if (parameters != function->parameters)
        function_load(function, parameters);
    function->kind->forward(&other, all_rows(mdp), policy);
    if (parameters != function->parameters)
        function_load(function, function->parameters);
    rows_softmax(mdp, all_rows(mdp), policy, mdp->pair_count);
    *function->work += 6 * (uint64_t)mdp->pair_count;
}
