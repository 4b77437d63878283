/* The defaults and costs of networks, and of other functions that go on from epoch to epoch. */
#include "engine/algorithms/defaults.h"
#include "engine/critics/regressor.h"
#include "engine/updates/schedule.h"
#include "engine/updates/step_size.h"

uint64_t planned_epochs(const DynpgConfig *config, double horizons)
{
    enum { FEWEST = 30, MOST = 5000 };
    if (config->horizon || config->schedule.epochs)
        return config->horizon ? config->horizon : config->schedule.epochs;
    return config->stop.epochs
               ? config->stop.epochs
               : count_from(smaller(larger(horizons / dynpg_discount_gap(config) - 1e-6, FEWEST), MOST));
}

/* Few epochs need more steps each. A natural step does the work of many plain ones. */
uint64_t planned_steps(const DynpgConfig *config, double epochs)
{
    double usual = 16, all = config->horizon || !config->warm_start ? 600 * epochs : 2000;
    double steps = larger(all / epochs, usual);
    return count_from(update_of(config)->uses_shares ? steps : steps / 8);
}

double network_budget(const DynpgConfig *config, const DynpgMdp *mdp, double wanted)
{
    /* Without observations, no state teaches about another. */
    wanted = mdp->observations ? wanted : larger(wanted, 3000.0 * mdp->pair_count);
    return config->stop.interactions ? (double)config->stop.interactions
                                     : floor(smaller(larger(wanted, 1e6), 1e7) + 0.5);
}

void choose_for_network(DynpgConfig *config, unsigned fields)
{
    bool has_epochs = dynpg_has(config, DYNPG_HAS_EPOCHS);
    /* An exact natural step that searched for its size would make the policy certain at once. */
    bool takes_adam =
        update_of(config)->uses_shares || (config->update == DYNPG_NATURAL && config->gradient == DYNPG_EXACT);
    if (fields & DYNPG_CHOOSE_OPTIMIZER)
        config->optimizer.kind = takes_adam ? DYNPG_ADAM : DYNPG_SGD;
    if (fields & DYNPG_CHOOSE_WARM_START)
        config->warm_start = has_epochs;
    if (fields & DYNPG_CHOOSE_PAIRED)
        config->paired = has_epochs && config->gradient == DYNPG_SAMPLED;
    if (fields & DYNPG_CHOOSE_BASELINE)
        config->baseline = config->gradient == DYNPG_SAMPLED && !dynpg_values_all_actions(config) &&
                           !dynpg_has(config, DYNPG_RUNS_CRITIC);
    if (fields & DYNPG_CHOOSE_LAMBDA && dynpg_has(config, DYNPG_RUNS_CRITIC))
        config->lambda = 0.95;
    /* Otherwise the softmax is certain long before it is right, and has no gradient left to turn back. Whole
     * episodes are the noisiest teachers. */
    bool plays_frozen = dynpg_has(config, DYNPG_PLAYS_FROZEN) && config->gradient == DYNPG_SAMPLED;
    if (fields & DYNPG_CHOOSE_LOG_BARRIER && dynpg_takes_barrier(config))
        config->log_barrier = config->entropy > 0 ? 0 : plays_frozen ? 0.03 : 0.01;
}

void complete_network(DynpgConfig *config)
{
    bool runs_critic = dynpg_has(config, DYNPG_RUNS_CRITIC);
    if (dynpg_anneals_step_size(config) && !dynpg_searches_line(config) && !(config->schedule.step_size > 0))
        config->schedule.step_size = usual_first_move(config);
    if (config->update == DYNPG_CLIP && !config->minibatch && runs_critic)
        config->minibatch = CRITIC_MINIBATCH;
    if (config->critic.step_size == 0 && (runs_critic || dynpg_has(config, DYNPG_FITS_CRITIC)))
        config->critic.step_size = (runs_critic ? 2e-3 : 5e-3) * width_factor(&config->network);
}

double network_pass_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (!config->network.layers)
        return 0;
    Shape shape = shape_of(&config->network, mdp, 0);
    return shape_work(&shape);
}

double network_step_nanoseconds(const DynpgConfig *config, const DynpgMdp *mdp, double states)
{
    /* Each round of conjugate gradients takes four passes. */
    double passes = update_of(config)->uses_shares ? 3 : 50;
    return passes * smaller(states, mdp->state_count) * network_pass_nanoseconds(config, mdp) +
           (config->network.layers ? passes * (double)dynpg_weight_count(config, mdp) : 0);
}
