#include "engine/networks/initial_weights.h"

#include <string.h>

#include "engine/parallel.h"
#include "engine/run/method.h"

static void draw_normal(DynpgRun *run, double deviation, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = deviation * random_normal(run->random, &run->study->simulator.ziggurat);
    run->work += 4 * count;
}

/* Gram and Schmidt's method on normal draws, which gives every orthonormal set the same chance. */
static void draw_orthonormal(DynpgRun *run, double *vectors, size_t count, size_t length)
{
    for (double *vector = vectors; vector < vectors + count * length; vector += length) {
        draw_normal(run, 1, vector, length);
        for (const double *earlier = vectors; earlier < vector; earlier += length) {
            double overlap = dot(earlier, vector, length);
            size_t k = 0;
            for (; k + 2 <= length; k += 2)
                DOUBLE2_AT(vector[k]) -= overlap * DOUBLE2_AT(earlier[k]);
            if (k < length)
                vector[k] -= overlap * earlier[k];
        }
        double norm = larger(sqrt(dot(vector, vector, length)), DBL_MIN);
        for (size_t k = 0; k < length; k++)
            vector[k] /= norm;
        host_offer_turn(run->host);
    }
    run->work += count * count * length / 4;
}

static void draw_orthogonal(DynpgRun *run, const Layer *layer, double gain, double *weights, double *workspace)
{
    bool by_rows = layer->inputs <= layer->outputs;
    draw_orthonormal(run, workspace, fewer(layer->inputs, layer->outputs),
                     by_rows ? layer->outputs : layer->inputs);
    for (size_t k = 0; k < layer->inputs; k++)
        for (size_t j = 0; j < layer->outputs; j++)
            weights[k * layer->outputs + j] =
                gain * workspace[by_rows ? k * layer->outputs + j : j * layer->inputs + k];
}

void draw_initial_weights(const Network *network, double last_gain, double *parameters, double *workspace)
{
    DynpgRun *run = network->run;
    const Shape *shape = &network->shape;
    for (const Layer *layer = shape->layers; layer <= last_layer(shape); layer++) {
        double *weights = parameters + layer->first_parameter, *biases = weights + layer->inputs * layer->outputs;
        bool is_first = layer == shape->layers, is_last = layer == last_layer(shape);
        memset(biases, 0, layer->outputs * sizeof *biases);
        if (is_first && shape->is_one_hot) {
            draw_normal(run, is_last ? last_gain : 1, weights, layer->inputs * layer->outputs);
        } else if (is_first && !is_last && run->config->schedule.kind == DYNPG_AUTO) {
            /* With few inputs, orthogonal weights leave the network nearly linear. These spread its bends over the
             * observations' range. */
            draw_normal(run, (last_gain == 1 ? 4 : 1.5) / sqrt((double)layer->inputs), weights,
                        layer->inputs * layer->outputs);
            draw_normal(run, last_gain == 1 ? 3 : 1, biases, layer->outputs);
        } else {
            draw_orthogonal(run, layer, is_last ? last_gain : M_SQRT2, weights, workspace);
        }
    }
}
