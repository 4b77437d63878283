#include "engine/algorithms/defaults.h"

#include "engine/critics/regressor.h"
#include "engine/run/unrolled.h"
#include "engine/updates/schedule.h"

/* Epochs, in units of 1/(1−γ): the truncation γ^H is then below 1%. */
enum { HORIZONS = 5 };

uint64_t time_to_decay(double gamma, double level)
{
    return gamma > 0 && level < 1 ? count_from(floor(stable_log(level) / stable_log(gamma)) + 1) : 1;
}

double depth_of(const DynpgConfig *config)
{
    return config->horizon ? (double)config->horizon : HORIZONS / dynpg_discount_gap(config);
}

double wanted_epochs(const DynpgConfig *config)
{
    if (config->horizon || config->stop.epochs)
        return (double)(config->horizon ? config->horizon : config->stop.epochs);
    return (double)count_from(depth_of(config) - 1e-6);
}

double budget_of(const DynpgConfig *config, const DynpgMdp *mdp, double by_pair, double most)
{
    double least = larger(1e7, 2e4 * mdp->pair_count);
    return config->stop.interactions ? (double)config->stop.interactions
                                     : floor(larger(smaller(by_pair * mdp->pair_count, most), least) + 0.5);
}

DynpgStop complete_exact_epochs(DynpgConfig *config, const DynpgMdp *mdp)
{
    if (config->network.layers) {
        uint64_t planned = planned_epochs(config, 3);
        if (plans_epochs(config) && !config->horizon)
            config->schedule.epochs = planned;
        if (plans_epochs(config) && !config->schedule.steps)
            config->schedule.steps = planned_steps(config, (double)planned);
        if (!config->critic.steps && dynpg_has(config, DYNPG_FITS_CRITIC))
            config->critic.steps = 64;
        return (DynpgStop){.converged = !config->horizon, .epochs = planned};
    }
    double gap = dynpg_discount_gap(config), level = gap * gap * config->epsilon / (6 * mdp->largest_reward);
    uint64_t epochs = time_to_decay(dynpg_effective_gamma(config), larger(level, 1e-30));
    return (DynpgStop){.converged = true, .epochs = count_from(2 * (double)epochs + 10)};
}

/* Under the auto schedule, sampled steps use the natural gradient, which works alike at any scale of the rewards.
 * So do exact steps if θ does not start at 0, where the plain gradient can vanish, and with entropy, where one
 * natural step reaches the optimum; and with features, whose scales it does not depend on. A network has Adam. */
void choose_epoch_update(DynpgConfig *config, unsigned fields)
{
    bool starts_elsewhere =
        config->init.logits || config->init.std > 0 || config->warm_start || config->features.count;
    bool needs_natural =
        (dynpg_steps_are_sampled(config) || starts_elsewhere || config->entropy > 0) && !config->network.layers;
    if (fields & DYNPG_CHOOSE_UPDATE)
        config->update = config->schedule.kind == DYNPG_AUTO && needs_natural ? DYNPG_NATURAL : DYNPG_PLAIN;
}

void choose_baseline(DynpgConfig *config, unsigned fields)
{
    bool is_auto_plain = config->schedule.kind == DYNPG_AUTO && config->update == DYNPG_PLAIN;
    if (fields & DYNPG_CHOOSE_BASELINE)
        config->baseline = dynpg_steps_are_sampled(config) &&
                           (is_auto_plain || config->update == DYNPG_CLIP || config->update == DYNPG_TRUST_REGION);
}

/* A plain gradient is small where states are rare or values are, and Adam makes up for both. REINFORCE with a
 * batch of the user's own keeps its steps to the states that it draws, since the batch may be small. */
void choose_sampled_optimiser(DynpgConfig *config, unsigned fields)
{
    bool needs_adam = config->schedule.kind == DYNPG_AUTO && dynpg_steps_are_sampled(config) &&
                      update_of(config)->uses_shares &&
                      (!config->batch || config->update == DYNPG_CLIP || dynpg_has(config, DYNPG_RUNS_CRITIC));
    if (fields & DYNPG_CHOOSE_OPTIMIZER)
        config->optimizer.kind = needs_adam ? DYNPG_ADAM : DYNPG_SGD;
}

/* Adam would follow the smallest steady gradient at full speed, and commit to a sure trifle before a distant reward
 * is found. Auto's gradients have the length 1, so eps can be a share of a typical entry. */
void complete_auto_eps(DynpgConfig *config, const DynpgMdp *mdp)
{
    const double share = 0.1;
    bool is_long_run = config->schedule.kind == DYNPG_AUTO && config->gradient == DYNPG_SAMPLED &&
                       !dynpg_has(config, DYNPG_HAS_EPOCHS) && !config->network.layers;
    if (config->optimizer.eps == 0 && is_long_run && update_of(config)->uses_shares)
        config->optimizer.eps = share / sqrt(unrolled_blocks(config) * mdp->pair_count);
}

double step_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp)
{
    double count = dynpg_has_weights(config) ? (double)dynpg_weight_count(config, mdp) : mdp->pair_count;
    return update_is_local(config) && !config->network.layers ? 0 : 100 + 6 * count;
}

static double feature_entries(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return config->features.count ? config->features.first_entry[mdp->pair_count] : 0;
}

double draw_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp)
{
    double actions = (double)mdp->pair_count / (mdp->state_count - mdp->terminal_count);
    return 20 + actions / 2 + 2 * feature_entries(config, mdp) / mdp->state_count;
}

Cost epoch_cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch, double interactions)
{
    double pairs = mdp->pair_count, features = feature_entries(config, mdp);
    bool is_stepwise = config->schedule.tolerance > 0 || dynpg_has_weights(config);
    double table_step = update_is_local(config) ? 20 + 0.4 * pairs : 50 + 1.5 * pairs;
    double step = dynpg_steps_are_sampled(config)
                      ? stretch.batch / (double)ascents_per_batch(config) * draw_nanoseconds(config, mdp) +
                            step_nanoseconds(config, mdp)
                  : is_stepwise
                      ? 100 + 5 * pairs + 2 * features + network_step_nanoseconds(config, mdp, mdp->state_count)
                      : table_step;
    return (Cost){stretch.steps, interactions,
                  200 + 10 * pairs + mdp->transition_count + 5 * interactions + stretch.steps * step};
}

Cost exact_epoch_cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    Cost cost = epoch_cost(config, mdp, stretch, 0);
    cost.nanoseconds += (double)config->critic.steps * 3 * CRITIC_MINIBATCH * network_pass_nanoseconds(config, mdp);
    return cost;
}
