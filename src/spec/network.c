#include "spec/network.h"

#include <string.h>

#include "spec/run_limits.h"

const char *const activation_names[] = {"tanh", "relu", NULL};

static const DynpgNetwork default_network = {3, {64, 64}};

static bool is_within_limits(const DynpgNetwork *network)
{
    for (uint32_t i = 0; i + 1 < network->layers; i++)
        if (!is_count(network->hidden[i], 1, DYNPG_MAX_WIDTH))
            return false;
    return true;
}

/* Weights that give no shape are refused later, with the reason. */
static DynpgNetwork shape_of(const json_t *weights)
{
    const json_t *layers = json_member(weights, "layers");
    if (!json_array_size(layers) || json_array_size(layers) > DYNPG_MAX_LAYERS)
        return default_network;
    DynpgNetwork network = {(uint32_t)json_array_size(layers)};
    for (uint32_t i = 0; i + 1 < network.layers; i++)
        network.hidden[i] = (uint32_t)json_array_size(json_member(json_array_get(layers, i), "bias"));
    return is_within_limits(&network) ? network : default_network;
}

bool network_read_hidden(const json_t *list, void *spec, GError **error)
{
    SpecValues *values = spec;
    if (!list) {
        values->config.network = shape_of(values->init_weights);
        return true;
    }
    if (!json_is_array(list) || json_array_size(list) >= DYNPG_MAX_LAYERS)
        return invalid(error, "must be a list of at most %d widths, such as [64, 64]", DYNPG_MAX_LAYERS - 1);
    DynpgNetwork network = {(uint32_t)json_array_size(list) + 1};
    for (size_t i = 0; i < json_array_size(list); i++) {
        double width = json_number_value(json_array_get(list, i));
        if (!is_count(width, 1, DYNPG_MAX_WIDTH))
            return invalid(error, "entry %zu must be a whole number from 1 to %d", i, DYNPG_MAX_WIDTH);
        network.hidden[i] = (uint32_t)width;
    }
    values->config.network = network;
    return true;
}

json_t *network_write_hidden(const void *spec)
{
    const DynpgNetwork *network = &((const SpecValues *)spec)->config.network;
    json_t *list = json_array();
    for (uint32_t i = 0; i + 1 < network->layers; i++)
        json_array_append_new(list, json_integer(network->hidden[i]));
    return list;
}

double network_default_activation(const void *spec)
{
    const char *name = json_text_at(((const SpecValues *)spec)->init_weights, "activation");
    for (unsigned i = 0; activation_names[i]; i++)
        if (g_strcmp0(name, activation_names[i]) == 0)
            return i;
    return default_network.activation;
}

static bool check_kind(const json_t *document, const DynpgNetwork *network, const DynpgMdp *mdp, GError **error)
{
    const json_t *layers = json_member(document, "layers"), *activation = json_member(document, "activation");
    if (!json_array_size(layers))
        return invalid(error, "for a network it must be what /weights answers: an object with activation, actions "
                              "and layers, each of which has weights and bias");
    if (json_array_size(layers) > DYNPG_MAX_LAYERS)
        return invalid(error, "it has %zu layers, and the limit is %d", json_array_size(layers), DYNPG_MAX_LAYERS);
    for (size_t i = 0; i + 1 < json_array_size(layers); i++)
        if (!is_count((double)json_array_size(json_member(json_array_get(layers, i), "bias")), 1, DYNPG_MAX_WIDTH))
            return invalid(error, "layers[%zu].bias must be a list of 1 to %d numbers", i, DYNPG_MAX_WIDTH);
    if (json_array_size(layers) != network->layers)
        return invalid(error,
                       "it has %zu layers, and network.hidden makes %u; leave that out to take the shape from here",
                       json_array_size(layers), network->layers);
    if (activation && g_strcmp0(json_string_value(activation), activation_names[network->activation]) != 0) {
        g_autofree char *given = json_excerpt(activation);
        return invalid(error, "its activation is %s, and the network's is %s; both must be tanh, or both relu",
                       given, activation_names[network->activation]);
    }
    return !json_is_true(json_member(document, "one_hot")) || !mdp->observations ||
           invalid(error, "its input is one-hot over the states, and this MDP has observations");
}

/* For each of the MDP's action labels, which of the document's outputs it takes. Others are of no use here. */
static bool match_outputs(const json_t *labels, const Model *model, uint32_t count, uint32_t *source,
                          GError **error)
{
    if (!json_array_size(labels))
        return invalid(error, "actions must be a list with the label of each output");
    g_autoptr(LabelSet) outputs = label_set_new();
    for (size_t i = 0; i < json_array_size(labels); i++) {
        Label label;
        uint32_t index;
        if (!label_from_json(json_array_get(labels, i), &label, error) ||
            !label_set_intern(outputs, label, &index, error))
            return fail_at(error, "actions[%zu]: ", i);
        if (index != i)
            return invalid(error, "actions has %s twice", label_name(label).text);
    }
    for (uint32_t i = 0; i < count; i++)
        if ((source[i] = label_set_find(outputs, labels_at(&model->actions, i))) == NO_LABEL)
            return invalid(error, "actions lacks %s, which is an action of the MDP",
                           label_name(labels_at(&model->actions, i)).text);
    return true;
}

typedef struct {
    size_t given;           /* the length of the document's rows */
    uint32_t taken;         /* and of the engine's */
    const uint32_t *source; /* NULL where they are the same */
} Columns;

static bool read_row(const json_t *row, Columns columns, GArray *weights, GError **error)
{
    if (!json_is_array(row) || json_array_size(row) != columns.given)
        return invalid(error, " must be a list of %zu numbers, one for each output", columns.given);
    for (uint32_t i = 0; i < columns.taken; i++) {
        uint32_t column = columns.source ? columns.source[i] : i;
        double weight = json_number_value(json_array_get(row, column));
        if (!json_is_number(json_array_get(row, column)))
            return invalid(error, "[%u] must be a number", column);
        g_array_append_val(weights, weight);
    }
    return true;
}

static bool read_layer(const json_t *layer, uint32_t inputs, const char *input, Columns columns, GArray *weights,
                       GError **error)
{
    const json_t *rows = json_member(layer, "weights");
    if (json_array_size(rows) != inputs)
        return invalid(error, "weights has %zu rows, and needs %u: one for each %s", json_array_size(rows), inputs,
                       input);
    for (uint32_t i = 0; i < inputs; i++)
        if (!read_row(json_array_get(rows, i), columns, weights, error))
            return fail_at(error, "weights[%u]", i);
    return read_row(json_member(layer, "bias"), columns, weights, error) || fail_at(error, "bias");
}

double *network_read_weights(const json_t *document, const DynpgConfig *config, const Model *model, GError **error)
{
    uint32_t sizes[DYNPG_MAX_LAYERS + 1], layers = config->network.layers;
    dynpg_layer_sizes(&config->network, &model->mdp, sizes);
    const json_t *labels = json_member(document, "actions");
    g_autofree uint32_t *source = g_new0(uint32_t, sizes[layers]);
    if (!check_kind(document, &config->network, &model->mdp, error) ||
        !match_outputs(labels, model, sizes[layers], source, error))
        return NULL;
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(double));
    const char *first_input =
        model->mdp.observations ? "number of an observation" : "state, as the MDP has no observations";
    for (uint32_t i = 0; i < layers; i++) {
        Columns columns = i + 1 < layers ? (Columns){sizes[i + 1], sizes[i + 1]}
                                         : (Columns){json_array_size(labels), sizes[layers], source};
        if (!read_layer(json_array_get(json_member(document, "layers"), i), sizes[i],
                        i ? "output of the layer before" : first_input, columns, weights, error)) {
            (void)fail_at(error, "layers[%u].", i);
            return NULL;
        }
    }
    return g_array_steal(weights, NULL);
}
