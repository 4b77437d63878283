#include "engine/policies/network_function.h"

#include "engine/networks/initial_weights.h"
#include "engine/run/method.h"

typedef struct {
    Network network;
    double *workspace; /* for the first weights, and for those of a result */
} Own;

const Network *function_network(const Function *function) { return &((const Own *)function->own)->network; }

static void *allocate(DynpgRun *run, size_t states)
{
    Own *own = arena_struct(&run->arena, sizeof *own);
    if (!own)
        return NULL;
    network_allocate(&own->network, run, 0, states);
    own->workspace = arena_scratch(&run->arena, own->network.shape.parameter_count, sizeof(double));
    return own;
}

static void initialise(Function *function, Random *random, const Ziggurat *ziggurat)
{
    /* So that the first policy is nearly uniform. */
    const double last_gain = 0.01;
    const Own *own = function->own;
    const Layer *first = own->network.shape.layers;
    const DynpgInit *init = &function->config->init;
    if (init->std > 0 || init->weights)
        draw_parameters(function, random, ziggurat);
    else
        draw_initial_weights(&own->network, last_gain, function->parameters, own->workspace);
    if (!(init->std > 0) && init->weights)
        inputs_unfold(&own->network.run->study->inputs, first->inputs, first->outputs, function->parameters);
}

static bool load(const Function *function, const double *parameters)
{
    return network_load(function_network(function), parameters);
}

static const double *weights(const Function *function, const double *parameters)
{
    const Own *own = function->own;
    const Shape *shape = &own->network.shape;
    for (size_t i = 0; i < shape->parameter_count; i++)
        own->workspace[i] = (float)parameters[i];
    inputs_fold(&own->network.run->study->inputs, shape->layers[0].inputs, shape->layers[0].outputs,
                own->workspace);
    return own->workspace;
}

/* Between a tile's numbers by label and an array's by pair or slot. */
typedef struct {
    const DynpgMdp *mdp;
    const uint32_t *first;
    double *outputs;
    const double *slopes;
    double scale;
} Transfer;

static void take_outputs(void *context, Tile tile)
{
    const Transfer transfer = *(const Transfer *)context;
    for (size_t r = 0; r < tile.count; r++, tile.numbers += tile.stride) {
        uint32_t state = state_at(tile.states, tile.first + r);
        PairRange pairs = pairs_of(transfer.mdp, state);
        double *row = transfer.outputs + transfer.first[state];
        for (uint32_t a = 0; a < pairs.count; a++)
            row[a] = transfer.scale * (double)tile.numbers[label_of(transfer.mdp, state, pairs.first + a)];
    }
}

static void give_slopes(void *context, Tile tile)
{
    const Transfer transfer = *(const Transfer *)context;
    for (size_t r = 0; r < tile.count; r++, tile.slopes += tile.stride) {
        uint32_t state = state_at(tile.states, tile.first + r);
        PairRange pairs = pairs_of(transfer.mdp, state);
        const double *row = transfer.slopes + transfer.first[state];
        for (uint32_t a = 0; a < pairs.count; a++)
            tile.slopes[label_of(transfer.mdp, state, pairs.first + a)] += network_slope(transfer.scale * row[a]);
    }
}

void network_function_replay(const Function *function, const float *weights, Rows rows, double *outputs)
{
    network_forward(function_network(function), weights, rows.states, take_outputs,
                    &(Transfer){function->mdp, rows.first, outputs, .scale = 1});
}

static void forward(const Function *function, Rows rows, double *outputs)
{
    network_function_replay(function, NULL, rows, outputs);
}

/* Rewards have a far wider range than float32, so slopes and changes are passed in units of their largest. */
static double unit_for(double largest) { return larger(largest, 1e-290); }

static void backward(const Function *function, Rows rows, const double *slopes, Accumulator gradient)
{
    double largest = 0;
    for (size_t i = 0; i < rows.states.count; i++) {
        uint32_t state = state_at(rows.states, i);
        largest = larger(largest, max_norm(slopes + rows.first[state], function->mdp->action_count[state]));
    }
    double unit = unit_for(largest);
    network_backward(function_network(function), rows.states, give_slopes,
                     &(Transfer){function->mdp, rows.first, .slopes = slopes, .scale = 1 / unit},
                     (Accumulator){gradient.sum, gradient.scale * unit});
}

static void tangent(const Function *function, Rows rows, const double *change, double *moves)
{
    const Network *network = function_network(function);
    double unit = unit_for(max_norm(change, network->shape.parameter_count));
    network_tangent(network, rows.states, 1 / unit, change, take_outputs,
                    &(Transfer){function->mdp, rows.first, moves, .scale = unit});
}

/* Inputs are standardised, so one scale serves all weights. */
static void add_diagonal(const Function *function, const WeightedStates *where, double *diagonal)
{
    double total = 0;
    for (size_t i = 0; i < where->states.count; i++)
        total +=
            where->mdp->action_count[state_at(where->states, i)] ? where->weights[state_at(where->states, i)] : 0;
    for (size_t j = 0, count = function_network(function)->shape.parameter_count; j < count; j++)
        diagonal[j] += total;
}

const FunctionKind network_function = {
    initialise, forward, backward, tangent, add_diagonal, allocate, load, weights, .is_curved = true,
};
