/* Budgets and sizes that suit an MDP. They use its sizes and the bounds of its rewards, nothing else. */
#include "dynpg/config.h"

#include "engine/numeric.h"

enum { AUTO_STEPS_PER_EPOCH = 20, AUTO_PG_STEPS = 4000, CRITIC_SAMPLES = 1000 };

bool dynpg_steps_are_sampled(const DynpgConfig *config)
{
    return config->gradient == DYNPG_SAMPLED &&
           !(config->algorithm == DYNPG_DYNAC && config->actor == DYNPG_EXPECTED_ACTOR);
}

/* The first t with γ^t < level. */
static uint64_t time_to_decay(double gamma, double level)
{
    return gamma > 0 && level < 1 ? count_from(floor(stable_log(level) / stable_log(gamma)) + 1) : 1;
}

static double default_interactions(const DynpgMdp *mdp)
{
    return larger(1e8, smaller(1e5 * mdp->pair_count, 1e10));
}

static double default_epochs(const DynpgConfig *config)
{
    return (double)count_from(4 / (1 - config->gamma) - 1e-6);
}

static DynpgStop exact_stop(const DynpgConfig *config, const DynpgMdp *mdp)
{
    if (config->algorithm == DYNPG_PG)
        return (DynpgStop){.converged = true, .steps = 1000000};
    /* Twice the epochs of Theorem D.8. */
    double gap = 1 - config->gamma, level = gap * gap * config->epsilon / (6 * mdp->largest_reward);
    uint64_t epochs = time_to_decay(config->gamma, larger(level, 1e-30));
    return (DynpgStop){.converged = true, .epochs = count_from(2 * (double)epochs + 10)};
}

static void complete_sampled(DynpgConfig *config, const DynpgMdp *mdp, bool has_stop)
{
    bool is_auto = config->schedule.kind == DYNPG_AUTO, is_pg = config->algorithm == DYNPG_PG;
    double budget = config->stop.interactions ? (double)config->stop.interactions : default_interactions(mdp);
    double epochs = config->stop.epochs ? (double)config->stop.epochs : default_epochs(config);
    if (is_pg && !config->rollout)
        config->rollout = time_to_decay(config->gamma, 1e-4);
    if (config->algorithm == DYNPG_DYNAC && !config->critic_samples)
        config->critic_samples =
            config->stop.interactions ? (uint64_t)larger(1, budget / epochs / mdp->pair_count) : CRITIC_SAMPLES;
    if (dynpg_steps_are_sampled(config) && is_auto && !is_pg && !config->schedule.steps)
        config->schedule.steps = AUTO_STEPS_PER_EPOCH;
    if (dynpg_steps_are_sampled(config) && !config->batch) {
        /* An episode of epoch h has h + 1 interactions at most. */
        double length = is_pg ? AUTO_PG_STEPS * (double)config->rollout
                              : (double)config->schedule.steps * epochs * (epochs + 1) / 2;
        double fewest = is_pg ? 1 : 2.0 * mdp->pair_count;
        config->batch = is_auto ? (uint64_t)larger(fewest, smaller(budget / length, 1e9)) : 1;
    }
    if (has_stop)
        return;
    if (!is_pg)
        config->stop.epochs = (uint64_t)epochs;
    if (config->algorithm != DYNPG_DYNAC)
        config->stop.interactions = (uint64_t)(is_pg ? budget : 10 * budget);
}

void dynpg_config_complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    const DynpgStop *stop = &config->stop;
    bool has_stop = stop->epochs || stop->steps || stop->interactions || stop->seconds > 0 || stop->converged;
    if (config->gradient == DYNPG_SAMPLED)
        complete_sampled(config, mdp, has_stop);
    else if (!has_stop)
        config->stop = exact_stop(config, mdp);
    if (!config->trace.every && !config->trace.density)
        config->trace.density = config->gradient == DYNPG_SAMPLED ? 32 : 128;
}
