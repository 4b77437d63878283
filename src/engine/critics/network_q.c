/* Q(s,a) is the sum of two outputs: one for the mean over the state's actions, and one for the action's label. The
 * differences between actions are what the actor needs, and are often a hundredth of those between states, so they
 * have a unit of their own. */
#include "engine/critics/q_function.h"
#include "engine/critics/regressor.h"
#include "engine/updates/step_size.h"

typedef struct {
    DynpgRun *run;
    Regressor regressor;
    uint32_t minibatch[CRITIC_MINIBATCH];
    /* Of the pass under way. */
    const Targets *targets;
    double *q;
} NetworkQ;

static void *allocate(DynpgRun *run, size_t pairs)
{
    (void)pairs;
    NetworkQ *critic = arena_struct(&run->arena, sizeof *critic);
    if (!critic)
        return NULL;
    critic->run = run;
    Shape actor = shape_of(&run->config->network, run->mdp, 0);
    regressor_allocate(&critic->regressor, run, 1 + (uint32_t)last_layer(&actor)->outputs, NULL);
    return critic;
}

static void take_values(void *context, Tile tile)
{
    const NetworkQ *critic = context;
    const DynpgMdp *mdp = critic->run->mdp;
    const Unit *units = critic->regressor.units;
    for (size_t r = 0; r < tile.count; r++, tile.numbers += tile.stride) {
        uint32_t state = state_at(tile.states, tile.first + r);
        double mean = units[0].shift + units[0].scale * (double)tile.numbers[0];
        for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++)
            critic->q[pair] = mean + units[1].scale * (double)tile.numbers[1 + label_of(mdp, state, pair)];
    }
}

static void forward(void *own, States states, double *q)
{
    NetworkQ *critic = own;
    regressor_start(&critic->regressor);
    critic->q = q;
    network_forward(&critic->regressor.network, NULL, states, take_values, critic);
}

static double weight_of(const Targets *targets, uint32_t state)
{
    return targets->weights ? targets->weights[state] : 1;
}

/* Of minus half the squared errors. */
static void give_slopes(void *context, Tile tile)
{
    const NetworkQ *critic = context;
    const DynpgMdp *mdp = critic->run->mdp;
    const Unit *units = critic->regressor.units;
    float *outputs = tile.numbers;
    for (size_t r = 0; r < tile.count; r++, outputs += tile.stride) {
        uint32_t state = state_at(tile.states, tile.first + r);
        PairRange pairs = pairs_of(mdp, state);
        const double *values = critic->targets->values + pairs.first;
        double weight = weight_of(critic->targets, state), mean = pairs.count ? mean_of(values, pairs.count) : 0;
        float *slopes = tile.slopes + r * tile.stride;
        if (pairs.count)
            slopes[0] = network_slope(6 * weight * (in_unit(units[0], mean) - (double)outputs[0]));
        for (uint32_t a = 0; a < pairs.count; a++) {
            size_t output = 1 + (size_t)label_of(mdp, state, pairs.first + a);
            slopes[output] += network_slope(weight / pairs.count *
                                            (in_unit(units[1], values[a] - mean) - (double)outputs[output]));
        }
    }
}

static void rescale(const NetworkQ *critic, const Targets *targets)
{
    const DynpgMdp *mdp = critic->run->mdp;
    double total = 0, mean = 0, squares = 0, variances = 0;
    for (size_t i = 0; i < targets->states.count; i++) {
        uint32_t state = state_at(targets->states, i);
        PairRange pairs = pairs_of(mdp, state);
        if (!pairs.count)
            continue;
        /* Welford's update */
        double weight = weight_of(targets, state), own = mean_of(targets->values + pairs.first, pairs.count),
               deviation = own - mean;
        mean += deviation * (weight / (total += weight));
        squares += weight * deviation * (own - mean);
        variances += weight * variance_of(targets->values + pairs.first, pairs.count);
    }
    regressor_rescale(&critic->regressor,
                      (Unit[]){{mean, sqrt(larger(squares, 0) / total)}, {0, sqrt(variances / total)}});
    critic->run->work += 20 * (uint64_t)targets->states.count;
}

static bool fit(void *own, const Targets *targets, uint64_t step)
{
    NetworkQ *critic = own;
    DynpgRun *run = critic->run;
    regressor_start(&critic->regressor);
    if (step == 0)
        rescale(critic, targets);
    States states = targets->states;
    uint32_t size = (uint32_t)CRITIC_MINIBATCH;
    if (states.count > size) {
        for (size_t i = 0; i < size; i++)
            critic->minibatch[i] = state_at(states, random_below(random_word(run->random), states.count));
        states = (States){critic->minibatch, size};
    }
    double total = 0;
    for (size_t i = 0; i < states.count; i++)
        total += weight_of(targets, state_at(states, i));
    /* Each fit settles, since its errors are handed on to all later epochs. */
    double step_size = run->config->critic.step_size * larger(annealing(run), 0.2) *
                       (1 - 1 * (double)step / (double)run->config->critic.steps);
    critic->targets = targets;
    network_backward(&critic->regressor.network, states, give_slopes, critic,
                     optimiser_begin(&critic->regressor.optimiser, step_size, total));
    return regressor_end_step(&critic->regressor, step_size);
}

const QFunctionKind network_q_function = {allocate, forward, fit};
