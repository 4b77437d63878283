#include "engine/critics/value_network.h"

#include <string.h>

#include "engine/critics/regressor.h"
#include "engine/parallel.h"
#include "engine/updates/step_size.h"

/* A state's part of a minibatch. */
typedef struct {
    double count, advantages;
} Share;

struct ValueNetwork {
    DynpgRun *run;
    Regressor regressor;
    double *values;
    StateSet states;
    Share *shares; /* by place in the set */
    Draw *minibatch;
    double step_size;
};

/* As in Stable-Baselines3, whose PPO has one optimiser for both networks. Auto sizes each one's steps by itself. */
static bool steps_with_actor(const DynpgConfig *config)
{
    return config->update == DYNPG_CLIP && config->schedule.kind != DYNPG_AUTO && !optimiser_is_local(config);
}

ValueNetwork *value_network_allocate(DynpgRun *run, double *values)
{
    const DynpgConfig *config = run->config;
    ValueNetwork *critic = arena_struct(&run->arena, sizeof *critic);
    if (!critic)
        return NULL;
    size_t minibatch = config->update != DYNPG_CLIP ? CRITIC_MINIBATCH
                       : config->minibatch          ? fewer(config->minibatch, config->batch)
                                                    : config->batch;
    *critic = (ValueNetwork){run, .values = values, state_set_allocate(run->mdp, 2 * config->batch, &run->arena)};
    regressor_allocate(&critic->regressor, run, 1, steps_with_actor(config) ? config : NULL);
    critic->shares = arena_scratch(&run->arena, minibatch, sizeof(Share));
    critic->minibatch = arena_scratch(&run->arena, minibatch, sizeof(Draw));
    if (config->update == DYNPG_CLIP)
        run->actor.critic = critic;
    if (steps_with_actor(config))
        run->actor.optimiser.partner = &critic->regressor.optimiser;
    return critic;
}

static void take_values(void *context, Tile tile)
{
    const ValueNetwork *critic = context;
    const Unit unit = critic->regressor.units[0];
    for (size_t r = 0; r < tile.count; r++)
        critic->values[tile.states.list[tile.first + r]] =
            unit.shift + unit.scale * (double)tile.numbers[r * tile.stride];
}

void value_network_find_errors(ValueNetwork *critic, Draw *draws, const uint32_t *next, size_t count)
{
    const DynpgRun *run = critic->run;
    regressor_start(&critic->regressor);
    if (steps_with_actor(run->config))
        critic->regressor.units[0].scale = 1;
    StateSet states = critic->states;
    states.count = 0;
    for (size_t i = 0; i < count; i++) {
        state_set_add(&states, draws[i].state);
        if (run->mdp->action_count[next[i]])
            state_set_add(&states, next[i]);
    }
    network_forward(&critic->regressor.network, NULL, states_in(&states), take_values, critic);
    for (size_t i = 0; i < count; i++)
        draws[i].term += run->config->gamma * critic->values[next[i]] - critic->values[draws[i].state];
}

/* Of −½·(V − target)², summed over each state's draws. */
static void give_slopes(void *context, Tile tile)
{
    const ValueNetwork *critic = context;
    const Unit unit = critic->regressor.units[0];
    for (size_t r = 0; r < tile.count; r++) {
        Share share = critic->shares[tile.first + r];
        double target = critic->values[tile.states.list[tile.first + r]] + share.advantages / share.count;
        double error = in_unit(unit, target) - (double)tile.numbers[r * tile.stride];
        tile.slopes[r * tile.stride] = network_slope(share.count * error);
    }
}

static void add_gradient(ValueNetwork *critic, const Draw *draws, size_t count)
{
    const DynpgRun *run = critic->run;
    StateSet states = critic->states;
    states.count = 0;
    memset(critic->shares, 0, count * sizeof(Share));
    for (size_t i = 0; i < count; i++) {
        Share *share = critic->shares + state_set_add(&states, draws[i].state);
        *share = (Share){share->count + 1, share->advantages + draws[i].term};
    }
    critic->step_size = run->config->critic.step_size * annealing(run);
    /* SB3's loss has the weight ½ on the mean square, which is this gradient. */
    network_backward(&critic->regressor.network, states_in(&states), give_slopes, critic,
                     optimiser_begin(&critic->regressor.optimiser, critic->step_size, (double)count));
}

void value_network_end_step(ValueNetwork *critic)
{
    Regressor *regressor = &critic->regressor;
    bool is_finite = steps_with_actor(critic->run->config)
                         ? network_load(&regressor->network, regressor->optimiser.parameters)
                         : regressor_end_step(regressor, critic->step_size);
    critic->run->actor.sampled.counters->has_diverged |= !is_finite;
}

/* The mean and the sample deviation of the terms; with values, of the targets. */
static Unit moments_of(const Draw *draws, size_t count, const double *values)
{
    double origin = draws[0].term + (values ? values[draws[0].state] : 0), sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double deviation = draws[i].term + (values ? values[draws[i].state] : 0) - origin;
        sum += deviation;
        squares += deviation * deviation;
    }
    double mean = sum / (double)count;
    return (Unit){origin + mean, count > 1 ? sqrt(larger(squares - mean * sum, 0) / (double)(count - 1)) : 0};
}

void value_network_learn(ValueNetwork *critic, const Draw *draws, size_t count)
{
    enum { PASSES = 4 };
    DynpgRun *run = critic->run;
    if (!steps_with_actor(run->config))
        regressor_rescale(&critic->regressor, (Unit[2]){moments_of(draws, count, critic->values)});
    size_t size = fewer(count, CRITIC_MINIBATCH);
    for (size_t step = 0; !run->actor.critic && step * size < PASSES * count; step++) {
        for (size_t i = 0; i < size; i++)
            critic->minibatch[i] = draws[size < count ? random_below(random_word(run->random), count) : i];
        add_gradient(critic, critic->minibatch, size);
        value_network_end_step(critic);
        host_offer_turn(run->host);
    }
}

const Draw *value_network_begin_step(ValueNetwork *critic, const Draw *draws, size_t count)
{
    const DynpgRun *run = critic->run;
    add_gradient(critic, draws, count);
    if (count == 1)
        return draws;
    Unit unit = moments_of(draws, count, NULL);
    /* Under auto the rewards' scale must not matter, and the entropy bonus fades as the steps do. */
    unit.scale = run->config->schedule.kind == DYNPG_AUTO ? unit.scale * annealing(run) : unit.scale + 1e-8;
    double factor = unit.scale > DBL_MIN ? 1 / unit.scale : 0;
    for (size_t i = 0; i < count; i++)
        critic->minibatch[i] = (Draw){draws[i].state, draws[i].slot, factor * (draws[i].term - unit.shift)};
    return critic->minibatch;
}
