/* A pass takes its states chunk by chunk. A chunk is split into shards, which threads can share, and each shard
 * goes through all layers tile by tile, so that its activations stay in the cache. */
#include "engine/networks/network.h"

#include <string.h>

#include "engine/parallel.h"
#include "engine/run/method.h"

enum {
    TILE_STATES = 96,
    SHARD_STATES = 64, /* at least */
    MOST_SHARDS = 8,
    CHUNK_STATES = 1024, /* of a pass that is too large to keep */
    MOST_KEPT_FLOATS = 1 << 22,
};

typedef struct {
    float *slopes[2]; /* of one layer and the next, for a tile */
    float *gradient;  /* laid out as the weights are; without a one-hot layer's */
} Shard;

struct Passes {
    float *activations[DYNPG_MAX_LAYERS + 1]; /* the inputs, and each layer's outputs, of a chunk */
    size_t capacity;
    Shard shards[MOST_SHARDS];
    const float *zeros;
    float *transposes[DYNPG_MAX_LAYERS]; /* [outputs][the columns before] */
    float *change;                       /* for tangents */
    /* The states whose activations these are, and the versions of the weights that they and the transposes have. */
    uint32_t *kept, kept_count;
    uint64_t kept_version, transposed_version;
};

static size_t first_summed_weight(const Shape *shape)
{
    return shape->is_one_hot ? shape->layers[0].inputs * shape->layers[0].columns : 0;
}

static size_t shards_for(const Shape *shape, size_t states)
{
    size_t shards = 1;
    while (!shape->is_one_hot && shards < MOST_SHARDS && 2 * shards * SHARD_STATES <= states)
        shards *= 2;
    return shards;
}

void network_allocate(Network *network, DynpgRun *run, uint32_t outputs, size_t kept_states)
{
    Arena *arena = &run->arena;
    *network = (Network){shape_of(&run->config->network, run->mdp, outputs), run};
    const Shape *shape = &network->shape;
    network->weights = arena_state(arena, shape->weight_count, sizeof(float));
    network->version = arena_state(arena, 1, sizeof *network->version);
    Passes *passes = network->passes = arena_struct(arena, sizeof *passes);
    if (!passes)
        return;
    size_t inputs = shape->is_one_hot ? 0 : shape->layers[0].inputs, per_state = inputs, widest = 0;
    for (const Layer *layer = shape->layers; layer <= last_layer(shape); layer++) {
        per_state += layer->columns;
        widest = layer->columns > widest ? layer->columns : widest;
    }
    size_t wanted = kept_states > CHUNK_STATES ? kept_states : CHUNK_STATES;
    passes->capacity = 2 * count_from(smaller((double)wanted, floor(MOST_KEPT_FLOATS / (double)per_state)) / 2);
    passes->kept = arena_scratch(arena, passes->capacity, sizeof *passes->kept);
    passes->zeros = arena_scratch(arena, widest, sizeof(float));
    passes->activations[0] = arena_scratch(arena, passes->capacity * inputs, sizeof(float));
    for (size_t i = 0; i < shape->layer_count; i++) {
        const Layer *layer = shape->layers + i;
        passes->activations[i + 1] = arena_scratch(arena, passes->capacity * layer->columns, sizeof(float));
        passes->transposes[i] = i && !layer->is_transposed
                                    ? arena_scratch(arena, layer->columns * layer[-1].columns, sizeof(float))
                                    : NULL;
    }
    for (Shard *shard = passes->shards; shard < passes->shards + shards_for(shape, passes->capacity); shard++) {
        for (size_t i = 0; i < 2; i++)
            shard->slopes[i] = arena_scratch(arena, fewer(TILE_STATES, passes->capacity) * widest, sizeof(float));
        shard->gradient = arena_scratch(arena, shape->weight_count - first_summed_weight(shape), sizeof(float));
    }
    passes->change = arena_scratch(arena, shape->weight_count, sizeof(float));
}

static bool narrow(const Shape *shape, double scale, const double *parameters, float *weights)
{
    bool fits = true;
    for (const Layer *layer = shape->layers; layer <= last_layer(shape); layer++) {
        const double *from = parameters + layer->first_parameter;
        float *to = weights + layer->first_weight;
        size_t skipped = layer->is_transposed ? layer->inputs : 0;
        for (size_t k = 0; k < skipped; k++)
            for (size_t j = 0; j < layer->outputs; j++, from++) {
                fits &= fabs(scale * *from) <= LARGEST_WEIGHT;
                to[j * layer[-1].columns + k] = (float)(scale * *from);
            }
        fits &= kernels->narrow((Padded){layer->inputs + 1 - skipped, layer->outputs, layer->columns}, scale, from,
                                skipped ? weights + layer->first_bias : to);
    }
    return fits;
}

bool network_load(const Network *network, const double *parameters)
{
    ++*network->version;
    network->run->work += network->shape.parameter_count / 4;
    return narrow(&network->shape, 1, parameters, network->weights);
}

static void transpose(const Network *network)
{
    Passes *passes = network->passes;
    if (passes->transposed_version == *network->version)
        return;
    passes->transposed_version = *network->version;
    for (size_t i = 1; i < network->shape.layer_count && !network->shape.layers[i].is_transposed; i++) {
        const Layer layer = network->shape.layers[i];
        const float *from = network->weights + layer.first_weight;
        float *to = passes->transposes[i];
        size_t columns = network->shape.layers[i - 1].columns, k = 0;
        for (; k + BLOCK <= layer.inputs; k += BLOCK)
            for (size_t j = 0; j < layer.columns; j += BLOCK)
                kernels->transpose(from + k * layer.columns + j, layer.columns, to + j * columns + k, columns);
        for (; k < layer.inputs; k++)
            for (size_t j = 0; j < layer.outputs; j++)
                to[j * columns + k] = from[k * layer.columns + j];
    }
}

typedef struct Pass Pass;

/* What a pass does with a tile whose activations are there, from the chunk's row-th on. */
typedef void Finish(const Pass *pass, Shard *shard, Tile tile, size_t row, bool is_first);

struct Pass {
    const Network *network;
    const float *weights;
    States states;
    Finish *finish;
    TileTask *task;
    void *context;
    Accumulator gradient;
    /* The chunk under way. */
    size_t first, count, shard_count;
    bool is_kept;
};

static size_t input_stride(const Shape *shape, size_t layer)
{
    return layer ? shape->layers[layer - 1].columns : shape->layers[0].inputs;
}

static float *inputs_of(const Network *network, size_t layer, size_t row)
{
    return network->passes->activations[layer] + row * input_stride(&network->shape, layer);
}

/* Completes the product with the layer's weights and sizes, and takes it. */
static void multiply(const Layer *layer, const float *weights, Product product)
{
    product.b = weights + layer->first_weight;
    product.depth = layer->is_transposed ? product.a_row : layer->inputs;
    product.columns = layer->columns;
    product.a_step = 1;
    if (layer->is_transposed)
        kernels->dots(&product, layer->outputs);
    else
        kernels->product(&product);
}

/* outputs = inputs·W + bias, with these weights. One-hot inputs look up a row. */
static void apply_layer(const Network *network, const float *weights, size_t i, Tile tile, size_t row,
                        float *outputs)
{
    const Layer *layer = network->shape.layers + i;
    const float *own = weights + layer->first_weight, *bias = weights + layer->first_bias;
    if (i > 0 || !network->shape.is_one_hot) {
        multiply(layer, weights,
                 (Product){outputs, bias, inputs_of(network, i, row), .rows = tile.count,
                           .a_row = input_stride(&network->shape, i)});
        return;
    }
    for (size_t r = 0; r < tile.count; r++, outputs += layer->columns)
        for (size_t j = 0, at = state_at(tile.states, tile.first + r) * layer->columns; j < layer->columns; j++)
            outputs[j] = bias[j] + own[at + j];
}

static void compute_activations(const Pass *pass, Tile tile, size_t row)
{
    const Network *network = pass->network;
    const Shape *shape = &network->shape;
    const float *all = network->run->study->inputs.rows;
    float *inputs = all ? inputs_of(network, 0, row) : NULL;
    for (size_t r = 0, size = shape->layers[0].inputs; all && r < tile.count; r++)
        for (size_t k = 0, at = state_at(tile.states, tile.first + r) * size; k < size; k++)
            *inputs++ = all[at + k];
    for (size_t i = 0; i < shape->layer_count; i++) {
        float *outputs = inputs_of(network, i + 1, row);
        apply_layer(network, pass->weights, i, tile, row, outputs);
        if (i + 1 < shape->layer_count)
            kernels->activate(shape->is_relu, outputs, tile.count * shape->layers[i].columns);
    }
}

/* Shards and tiles start at even rows, since the kernels may go on to the end of an odd one. */
static void run_shards(void *argument, Range range)
{
    const Pass *pass = argument;
    const Network *network = pass->network;
    size_t pairs = (pass->count + 1) / 2, columns = last_layer(&network->shape)->columns;
    for (size_t shard = range.begin; shard < range.end; shard++) {
        size_t begin = 2 * (pairs * shard / pass->shard_count),
               end = fewer(2 * (pairs * (shard + 1) / pass->shard_count), pass->count);
        for (size_t row = begin; row < end; row += TILE_STATES) {
            Tile tile = {pass->states, pass->first + row, fewer(end - row, TILE_STATES),
                         inputs_of(network, network->shape.layer_count, row), .stride = columns};
            if (!pass->is_kept)
                compute_activations(pass, tile, row);
            pass->finish(pass, network->passes->shards + shard, tile, row, row == begin);
        }
    }
}

/* Notes whose activations the chunk leaves, and returns whether they are there already. */
static bool keep(const Pass *pass)
{
    Passes *passes = pass->network->passes;
    bool is_own = pass->weights == pass->network->weights;
    bool is_same = is_own && passes->kept_version == *pass->network->version && passes->kept_count == pass->count;
    for (size_t r = 0; is_own && r < pass->count; r++) {
        uint32_t state = state_at(pass->states, pass->first + r);
        is_same &= passes->kept[r] == state;
        passes->kept[r] = state;
    }
    passes->kept_count = is_own ? (uint32_t)pass->count : 0;
    passes->kept_version = *pass->network->version;
    return is_same;
}

static void add_shard(const Shape *shape, const Shard *shard, const Layer *layer, Accumulator gradient)
{
    size_t skipped = layer->is_transposed || (layer == shape->layers && shape->is_one_hot) ? layer->inputs : 0;
    const float *from =
        shard->gradient + ((skipped ? layer->first_bias : layer->first_weight) - first_summed_weight(shape));
    double *sum = gradient.sum + layer->first_parameter;
    kernels->widen((Padded){layer->inputs + 1 - skipped, layer->outputs, layer->columns}, gradient.scale, from,
                   sum + skipped * layer->outputs);
    for (size_t j = 0; layer->is_transposed && j < layer->outputs; j++) {
        const float *row = from - (layer->outputs - j) * layer[-1].columns;
        for (size_t k = 0; k < layer->inputs; k++)
            sum[k * layer->outputs + j] += gradient.scale * (double)row[k];
    }
}

static void add_shards(const Pass *pass)
{
    const Shape *shape = &pass->network->shape;
    for (const Layer *layer = shape->layers; layer <= last_layer(shape); layer++)
        for (size_t i = 0; i < pass->shard_count; i++)
            add_shard(shape, pass->network->passes->shards + i, layer, pass->gradient);
}

/* Its work is that of so many forward passes, besides the activations. */
static void run_pass(Pass *pass, double effort)
{
    const Network *network = pass->network;
    DynpgRun *run = network->run;
    size_t capacity = network->passes->capacity,
           chunk = pass->states.count <= capacity ? capacity : fewer(capacity, CHUNK_STATES);
    for (pass->first = 0; pass->first < pass->states.count; pass->first += chunk) {
        pass->count = fewer(pass->states.count - pass->first, chunk);
        pass->shard_count = shards_for(&network->shape, pass->count);
        pass->is_kept = keep(pass);
        uint64_t work = (uint64_t)((double)pass->count * shape_work(&network->shape) * (effort + !pass->is_kept));
        parallel_ranges(run->host, (uint32_t)pass->shard_count, work, run_shards, pass);
        run->work += work;
        if (pass->gradient.sum)
            add_shards(pass);
        if (pass->first)
            host_offer_turn(run->host);
    }
}

static void show_outputs(const Pass *pass, Shard *shard, Tile tile, size_t row, bool is_first)
{
    (void)shard, (void)row, (void)is_first;
    pass->task(pass->context, tile);
}

void network_forward(const Network *network, const float *weights, States states, TileTask *take, void *context)
{
    run_pass(&(Pass){network, weights ? weights : network->weights, states, show_outputs, take, context}, 0);
}

/* The layer's gradient is inputsᵀ·slopes, and for its biases the sum of the slopes. */
static void add_layer_gradient(const Pass *pass, Shard *shard, size_t i, Tile slopes, size_t row, bool is_first)
{
    static const float one = 1;
    const Network *network = pass->network;
    const Shape *shape = &network->shape;
    const Layer *layer = shape->layers + i;
    float *biases = shard->gradient + (layer->first_bias - first_summed_weight(shape));
    kernels->product(&(Product){biases, is_first ? network->passes->zeros : biases, &one, slopes.numbers, 1,
                                slopes.count, layer->columns});
    if (i > 0 || !shape->is_one_hot) {
        float *weights = biases - (layer->first_bias - layer->first_weight);
        const float *start = is_first ? network->passes->zeros : weights, *inputs = inputs_of(network, i, row);
        size_t stride = input_stride(shape, i);
        Product product = {weights,        start, inputs, slopes.numbers, layer->inputs, slopes.count,
                           layer->columns, 0,     1,      stride};
        if (layer->is_transposed)
            product = (Product){weights, start, slopes.numbers, inputs, layer->outputs, slopes.count, stride,
                                0,       1,     layer->columns};
        product.start_row = is_first ? 0 : product.columns;
        kernels->product(&product);
        return;
    }
    /* A one-hot network has a single shard, so it can add to the sum itself. */
    for (size_t r = 0; r < slopes.count; r++)
        kernels->widen((Padded){1, layer->outputs, layer->columns}, pass->gradient.scale,
                       slopes.numbers + r * layer->columns,
                       pass->gradient.sum + state_at(slopes.states, slopes.first + r) * layer->outputs);
}

static void backpropagate(const Pass *pass, Shard *shard, Tile tile, size_t row, bool is_first)
{
    const Network *network = pass->network;
    const Shape *shape = &network->shape;
    size_t i = shape->layer_count - 1;
    tile.slopes = memset(shard->slopes[i % 2], 0, tile.count * tile.stride * sizeof(float));
    pass->task(pass->context, tile);
    tile.numbers = tile.slopes;
    for (;; i--) {
        add_layer_gradient(pass, shard, i, tile, row, is_first);
        if (i == 0)
            return;
        float *before = shard->slopes[(i - 1) % 2];
        size_t columns = shape->layers[i - 1].columns;
        const float *transposed = shape->layers[i].is_transposed ? network->weights + shape->layers[i].first_weight
                                                                 : network->passes->transposes[i];
        kernels->product(&(Product){before, network->passes->zeros, tile.numbers, transposed, tile.count,
                                    shape->layers[i].outputs, columns, .a_row = tile.stride, .a_step = 1});
        kernels->differentiate(shape->is_relu, inputs_of(network, i, row), before, tile.count * columns);
        tile.numbers = before;
        tile.stride = columns;
    }
}

void network_backward(const Network *network, States states, TileTask *give, void *context, Accumulator gradient)
{
    transpose(network);
    network->run->work += network->shape.parameter_count / 2;
    run_pass(&(Pass){network, network->weights, states, backpropagate, give, context, gradient}, 2);
}

/* A layer's sums change by inputs·dW + d bias + d inputs·W. */
static void propagate_change(const Pass *pass, Shard *shard, Tile tile, size_t row, bool is_first)
{
    (void)is_first;
    const Network *network = pass->network;
    const Shape *shape = &network->shape;
    for (size_t i = 0; i < shape->layer_count; i++) {
        const Layer *layer = shape->layers + i;
        tile.numbers = shard->slopes[i % 2];
        apply_layer(network, network->passes->change, i, tile, row, tile.numbers);
        if (i > 0)
            multiply(layer, network->weights,
                     (Product){tile.numbers, tile.numbers, shard->slopes[(i - 1) % 2], .rows = tile.count,
                               .start_row = layer->columns, .a_row = layer[-1].columns});
        if (i + 1 < shape->layer_count)
            kernels->differentiate(shape->is_relu, inputs_of(network, i + 1, row), tile.numbers,
                                   tile.count * layer->columns);
    }
    pass->task(pass->context, tile);
}

void network_tangent(const Network *network, States states, double scale, const double *change, TileTask *take,
                     void *context)
{
    narrow(&network->shape, scale, change, network->passes->change);
    run_pass(&(Pass){network, network->weights, states, propagate_change, take, context}, 2);
}
