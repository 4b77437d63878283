/* A multilayer perceptron on states. It computes in float32, with a rounded copy of the float64 parameters that an
 * optimiser moves. A state's outputs do not depend on which others are computed with it, and a gradient does not
 * depend on the number of threads. */
#ifndef ENGINE_NETWORKS_NETWORK_H
#define ENGINE_NETWORKS_NETWORK_H

#include "engine/networks/inputs.h"
#include "engine/policies/states.h"
#include "engine/updates/optimiser.h"

typedef struct DynpgRun DynpgRun;

/* A row of weights for each input, and then one of biases. In float32, rows are padded with zeros; and a last layer
 * of few outputs has a row for each of those instead, as long as the layer before has columns. */
typedef struct {
    size_t inputs, outputs, columns;
    size_t first_parameter, first_weight, first_bias; /* among the doubles, and among the floats */
    bool is_transposed;
} Layer;

typedef struct {
    Layer layers[DYNPG_MAX_LAYERS];
    size_t layer_count, parameter_count, weight_count;
    bool is_relu, is_one_hot;
} Shape;

/* With 0 outputs, one for each action label. */
Shape shape_of(const DynpgNetwork *settings, const DynpgMdp *mdp, uint32_t outputs);

static inline const Layer *last_layer(const Shape *shape) { return shape->layers + shape->layer_count - 1; }

/* Roughly the nanoseconds of one state's forward pass. Forward and backward together take three times as long. */
double shape_work(const Shape *shape);

/* For default step sizes. All of a unit's weights tend to move together, so those of a wide network must move less.
 */
double width_factor(const DynpgNetwork *settings);

static inline uint32_t label_of(const DynpgMdp *mdp, uint32_t state, uint32_t pair)
{
    return mdp->action_label ? mdp->action_label[pair] : pair - mdp->first_pair[state];
}

typedef struct Passes Passes;

typedef struct {
    Shape shape;
    DynpgRun *run;     /* for its inputs and its host, and to count work */
    float *weights;    /* [weight_count] */
    uint64_t *version; /* counts the loads */
    Passes *passes;
} Network;

/* Its memory is in the run's arena. The activations of up to so many states are kept from one pass to the next. */
void network_allocate(Network *network, DynpgRun *run, uint32_t outputs, size_t kept_states);

/* Rounds the parameters to the weights that it uses. False if they have diverged. */
bool network_load(const Network *network, const double *parameters);

/* The outputs of some of a pass's states, from the first-th on. */
typedef struct {
    States states;
    size_t first, count;
    float *numbers;
    float *slopes; /* in a backward pass: laid out alike, and 0 */
    size_t stride;
} Tile;

/* Tasks may run side by side, on different tiles. */
typedef void TileTask(void *context, Tile tile);

/* Shows the outputs to the task. The weights are those of another time, or NULL for the network's own. */
void network_forward(const Network *network, const float *weights, States states, TileTask *take, void *context);

/* Far smaller slopes would end among the subnormal numbers, which are slow. */
static inline float network_slope(double slope) { return __builtin_fabs(slope) < 1e-12 ? 0 : (float)slope; }

/* The task writes the slopes of an objective, which should be near 1 in size.
 * Adds the objective's gradient to the accumulator. */
void network_backward(const Network *network, States states, TileTask *give, void *context, Accumulator gradient);

/* Shows the task how the outputs change, to first order, when the parameters change by scale·change. */
void network_tangent(const Network *network, States states, double scale, const double *change, TileTask *take,
                     void *context);

#endif
