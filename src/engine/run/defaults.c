/* Budgets and sizes that suit an MDP. They use its sizes and the bounds of its rewards, nothing else. */
#include "dynpg/plan.h"
#include "engine/updates/schedule.h"

enum {
    HORIZONS = 5, /* epochs, in units of 1/(1−γ): the truncation γ^H is then below 1% */
    FEWEST_EPOCHS = 4,
    STEPS_PER_EPOCH = 20,
    PG_STEPS = 40000,
    CRITIC_SAMPLES = 2000,
    FEWEST_CRITIC_SAMPLES = 100,
    MOST_INTERACTIONS = 900000000, /* of a default budget, unless the model is very large */
};

bool dynpg_steps_are_sampled(const DynpgConfig *config)
{
    return config->gradient == DYNPG_SAMPLED &&
           !(config->algorithm == DYNPG_DYNAC && config->actor == DYNPG_EXPECTED_ACTOR);
}

static bool is_random(const DynpgMdp *mdp) { return mdp->most_outcomes > 1 || mdp->reward_std; }

/* The first t with γ^t < level. */
static uint64_t time_to_decay(double gamma, double level)
{
    return gamma > 0 && level < 1 ? count_from(floor(stable_log(level) / stable_log(gamma)) + 1) : 1;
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

/* So many interactions for each pair, up to some seconds' work. */
static double budget_of(const DynpgConfig *config, const DynpgMdp *mdp, double by_pair, double most)
{
    double least = larger(1e7, 2e4 * mdp->pair_count);
    return config->stop.interactions ? (double)config->stop.interactions
                                     : floor(larger(smaller(by_pair * mdp->pair_count, most), least) + 0.5);
}

/* The epochs that a run looks ahead, and the length of its longest episodes. */
static double depth_of(const DynpgConfig *config)
{
    return config->horizon ? (double)config->horizon : HORIZONS / (1 - config->gamma);
}

static double wanted_epochs(const DynpgConfig *config)
{
    if (config->horizon || config->stop.epochs)
        return (double)(config->horizon ? config->horizon : config->stop.epochs);
    return (double)count_from(HORIZONS / (1 - config->gamma) - 1e-6);
}

static void complete_pg(DynpgConfig *config, const DynpgMdp *mdp, DynpgStop *stop)
{
    double budget = budget_of(config, mdp, 200 * depth_of(config) * depth_of(config), MOST_INTERACTIONS / 3.0);
    if (!config->rollout)
        config->rollout = time_to_decay(config->gamma, 1e-4);
    if (!config->batch)
        config->batch = config->schedule.kind == DYNPG_AUTO
                            ? count_from(floor(budget / (PG_STEPS * (double)config->rollout)))
                            : 1;
    stop->interactions = (uint64_t)budget;
}

static void complete_dynac(DynpgConfig *config, const DynpgMdp *mdp, DynpgStop *stop)
{
    double epochs = wanted_epochs(config), draws = epochs * mdp->pair_count;
    if (!config->critic_samples && config->stop.interactions)
        config->critic_samples = count_from((double)config->stop.interactions / draws);
    else if (!config->critic_samples && is_random(mdp))
        config->critic_samples =
            count_from(larger(FEWEST_CRITIC_SAMPLES, smaller(floor(MOST_INTERACTIONS / draws), CRITIC_SAMPLES)));
    else if (!config->critic_samples)
        config->critic_samples = 1;
    if (dynpg_steps_are_sampled(config) && !config->schedule.steps)
        config->schedule.steps = STEPS_PER_EPOCH;
    if (dynpg_steps_are_sampled(config) && !config->batch)
        config->batch = config->schedule.kind == DYNPG_AUTO ? 20 * (uint64_t)mdp->pair_count : 1;
    stop->epochs = (uint64_t)epochs;
}

/* An episode of epoch h has up to h + 1 interactions, so with their larger last one, H epochs cost about H² times
 * an epoch's episodes. */
static void complete_dynpg(DynpgConfig *config, const DynpgMdp *mdp, DynpgStop *stop)
{
    double budget = budget_of(config, mdp, 3000 * depth_of(config) * depth_of(config), MOST_INTERACTIONS);
    double epochs = wanted_epochs(config), fewest = 64 + 2.0 * mdp->pair_count;
    if (config->schedule.kind == DYNPG_AUTO) {
        double steps = config->schedule.steps ? (double)config->schedule.steps : STEPS_PER_EPOCH;
        /* Late epochs with thin batches would follow noise, so where the budget is short there are fewer. */
        double affordable = floor(sqrt(budget / (steps * (config->batch ? (double)config->batch : fewest))));
        if (!config->horizon && !config->stop.epochs)
            epochs = smaller(epochs, larger(affordable, FEWEST_EPOCHS));
        if (!config->schedule.epochs && !config->horizon)
            config->schedule.epochs = (uint64_t)epochs;
        epochs = config->horizon ? epochs : (double)config->schedule.epochs;
        double episodes =
            budget / (epochs * (epochs - 1) / 2 + epochs * (config->horizon ? 1 : final_batch_factor(epochs)));
        if (!config->schedule.steps)
            config->schedule.steps =
                count_from(config->batch ? episodes / (double)config->batch : smaller(steps, sqrt(episodes)));
        if (!config->batch)
            config->batch = count_from(
                floor(larger(episodes / (double)config->schedule.steps, config->stop.interactions ? 1 : fewest)));
    } else if (!config->horizon) {
        stop->interactions = (uint64_t)budget;
    }
    config->batch = config->batch ? config->batch : 1;
    stop->epochs = (uint64_t)epochs;
}

/* Some hundred episodes for each pair at the length of the horizon. Where nothing is
 * random, a few would do, but there must be room for the epochs. */
static double racing_budget(const DynpgConfig *config, const DynpgMdp *mdp)
{
    double length = config->horizon ? (double)config->horizon : 1 / (1 - config->gamma);
    double by_pair = (is_random(mdp) ? 1000 : 200) * length * (config->carry_over ? 1 : length);
    return budget_of(config, mdp, by_pair, MOST_INTERACTIONS);
}

static void complete_racing(DynpgConfig *config, const DynpgMdp *mdp, DynpgStop *stop)
{
    /* Three horizons leave out 5% of the weight. Λ has a word for each pair and epoch. */
    const double horizons = 3, most_frozen_words = 1 << 25;
    DynpgSchedule *schedule = &config->schedule;
    if (!schedule->interactions)
        schedule->interactions = count_from(racing_budget(config, mdp));
    /* Playing every pair once in each of H epochs takes up to H²/2 interactions a pair, and far fewer as episodes
     * meet. */
    double affordable =
        smaller(sqrt((config->carry_over ? 3 : 0.01) * (double)schedule->interactions / mdp->pair_count),
                larger(most_frozen_words / mdp->pair_count, 20));
    if (!schedule->epochs && !config->horizon)
        schedule->epochs = config->stop.epochs
                               ? config->stop.epochs
                               : count_from(smaller(horizons / (1 - config->gamma) - 1e-6, affordable));
    *stop = config->horizon ? (DynpgStop){.epochs = config->horizon}
                            : (DynpgStop){.interactions = schedule->interactions};
}

void dynpg_config_complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    const DynpgStop *given = &config->stop;
    DynpgStop stop = {0};
    if (config->schedule.kind == DYNPG_THEORY || (config->horizon && config->gradient == DYNPG_EXACT))
        stop.epochs = count_from(dynpg_timetable(config, mdp).epochs);
    else if (config->gradient == DYNPG_EXACT)
        stop = exact_stop(config, mdp);
    else if (config->algorithm == DYNPG_PG)
        complete_pg(config, mdp, &stop);
    else if (config->algorithm == DYNPG_DYNAC)
        complete_dynac(config, mdp, &stop);
    else if (dynpg_races(config))
        complete_racing(config, mdp, &stop);
    else
        complete_dynpg(config, mdp, &stop);
    if (!given->epochs && !given->steps && !given->interactions && !(given->seconds > 0) && !given->converged)
        config->stop = stop;
    if (!config->trace.every && !config->trace.density)
        config->trace.density = config->gradient == DYNPG_SAMPLED ? 32 : 128;
}
