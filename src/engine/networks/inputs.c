#include "engine/networks/inputs.h"

#include "engine/numeric.h"

Inputs inputs_prepare(const DynpgMdp *mdp, Arena *arena)
{
    if (!mdp->observations)
        return (Inputs){0};
    const size_t size = mdp->observation_size, states = mdp->state_count;
    const double *x = mdp->observations;
    Inputs inputs = {arena_scratch(arena, states * size, sizeof(float)), arena_scratch(arena, size, sizeof(double)),
                     arena_scratch(arena, size, sizeof(double))};
    if (arena->failed)
        return inputs;
    /* Measured from the first state, so that a constant has a deviation of exactly 0. */
    for (size_t s = 0; s < states; s++)
        for (size_t i = 0; i < size; i++)
            inputs.mean[i] += x[s * size + i] - x[i];
    for (size_t i = 0; i < size; i++)
        inputs.mean[i] = x[i] + inputs.mean[i] / (double)states;
    /* In units of the largest, so that no square underflows. */
    for (size_t i = 0; i < size; i++) {
        double largest = 0, squares = 0;
        for (size_t s = 0; s < states; s++)
            largest = larger(largest, fabs(x[s * size + i] - inputs.mean[i]));
        for (size_t s = 0; s < states && largest > 0; s++) {
            double share = (x[s * size + i] - inputs.mean[i]) / largest;
            squares += share * share;
        }
        inputs.deviation[i] = largest > 1e-270 ? largest * sqrt(squares / (double)states) : 1;
    }
    for (size_t s = 0; s < states; s++)
        for (size_t i = 0; i < size; i++)
            inputs.rows[s * size + i] = (float)((x[s * size + i] - inputs.mean[i]) / inputs.deviation[i]);
    return inputs;
}

void inputs_fold(const Inputs *inputs, size_t size, size_t outputs, double *layer)
{
    double *bias = layer + size * outputs;
    for (size_t i = 0; inputs->rows && i < size; i++)
        for (size_t j = 0; j < outputs; j++) {
            layer[i * outputs + j] /= inputs->deviation[i];
            bias[j] -= layer[i * outputs + j] * inputs->mean[i];
        }
}

void inputs_unfold(const Inputs *inputs, size_t size, size_t outputs, double *layer)
{
    double *bias = layer + size * outputs;
    for (size_t i = inputs->rows ? size : 0; i-- > 0;)
        for (size_t j = 0; j < outputs; j++) {
            bias[j] += layer[i * outputs + j] * inputs->mean[i];
            layer[i * outputs + j] *= inputs->deviation[i];
        }
}
