/* The sizes of a network. */
#include <string.h>

#include "engine/networks/network.h"

enum { MOST_TRANSPOSED_OUTPUTS = 6 };

static size_t round_up(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

void dynpg_layer_sizes(const DynpgNetwork *network, const DynpgMdp *mdp, uint32_t *sizes)
{
    sizes[0] = mdp->observations ? mdp->observation_size : mdp->state_count;
    memcpy(sizes + 1, network->hidden, (network->layers - 1) * sizeof *sizes);
    sizes[network->layers] = mdp->action_label ? mdp->label_count : mdp->most_actions;
}

Shape shape_of(const DynpgNetwork *settings, const DynpgMdp *mdp, uint32_t outputs)
{
    uint32_t sizes[DYNPG_MAX_LAYERS + 1];
    dynpg_layer_sizes(settings, mdp, sizes);
    if (outputs)
        sizes[settings->layers] = outputs;
    Shape shape = {.layer_count = settings->layers,
                   .is_relu = settings->activation == DYNPG_RELU,
                   .is_one_hot = !mdp->observations};
    for (size_t i = 0; i < shape.layer_count; i++) {
        Layer *layer = shape.layers + i;
        *layer = (Layer){sizes[i], sizes[i + 1], round_up(sizes[i + 1], BLOCK), shape.parameter_count,
                         shape.weight_count};
        layer->is_transposed = i > 0 && i + 1 == shape.layer_count && layer->outputs <= MOST_TRANSPOSED_OUTPUTS;
        layer->first_bias = layer->first_weight + (layer->is_transposed ? layer->outputs * layer[-1].columns
                                                                        : layer->inputs * layer->columns);
        shape.parameter_count += (layer->inputs + 1) * layer->outputs;
        /* Each layer starts on a cache line. */
        shape.weight_count = round_up(layer->first_bias + layer->columns, (size_t)2 * BLOCK);
    }
    return shape;
}

uint64_t dynpg_weight_count(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return config->network.layers ? shape_of(&config->network, mdp, 0).parameter_count : config->features.count;
}

double shape_work(const Shape *shape)
{
    const double per_weight = 0.02, per_output = 0.3;
    double work = 5;
    for (size_t i = 0; i < shape->layer_count; i++) {
        double inputs = i == 0 && shape->is_one_hot ? 1 : (double)shape->layers[i].inputs;
        work += (per_weight * inputs + per_output) * (double)shape->layers[i].columns;
    }
    return work;
}

double width_factor(const DynpgNetwork *settings)
{
    enum { USUAL_WIDTH = 64 };
    uint32_t widest = USUAL_WIDTH;
    for (uint32_t i = 0; i + 1 < settings->layers; i++)
        widest = settings->hidden[i] > widest ? settings->hidden[i] : widest;
    return (double)USUAL_WIDTH / widest;
}
