#include <string.h>

#include "dynpg/config.h"

void dynpg_layer_sizes(const DynpgNetwork *network, const DynpgMdp *mdp, uint32_t *sizes)
{
    sizes[0] = mdp->observations ? mdp->observation_size : mdp->state_count;
    memcpy(sizes + 1, network->hidden, (network->layers - 1) * sizeof *sizes);
    sizes[network->layers] = mdp->action_label ? mdp->label_count : mdp->most_actions;
}

uint64_t dynpg_weight_count(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (!config->network.layers)
        return config->features.count;
    uint32_t sizes[DYNPG_MAX_LAYERS + 1];
    dynpg_layer_sizes(&config->network, mdp, sizes);
    uint64_t count = 0;
    for (uint32_t layer = 0; layer < config->network.layers; layer++)
        count += ((uint64_t)sizes[layer] + 1) * sizes[layer + 1];
    return count;
}
