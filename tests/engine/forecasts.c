/* Forecasts of memory against what the allocator really gives, and forecasts at the ends of every range. */
#include "dynpg/analysis.h"
#include "dynpg/plan.h"
#include "engine/fixtures.h"
#include "engine/heap.h"

enum { SLICE = 10000000 };

#define ONE_OF(random, ...) \
    ((const double[]){__VA_ARGS__}[g_rand_int_range(random, 0, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))])

static bool one_in(GRand *random, int cases) { return g_rand_int_range(random, 0, cases) == 0; }

static Model *any_model(GRand *random)
{
    if (one_in(random, 5))
        return ring_model((uint32_t)ONE_OF(random, 3, 100, 1500));
    if (one_in(random, 5))
        return grid_model((uint32_t)ONE_OF(random, 4, 25), 1);
    Sizes sizes = {(uint32_t)ONE_OF(random, 1, 7, 60, 400),
                   (uint32_t)ONE_OF(random, 2, 4, 5, 19),
                   (uint32_t)ONE_OF(random, 1, 2, 6),
                   1,
                   one_in(random, 2),
                   one_in(random, 2)};
    return random_model(g_rand_int(random), sizes);
}

/* Dense rows, or rows of one entry among many features. */
static DynpgFeatures any_features(GRand *random, const DynpgMdp *mdp, GPtrArray *owned)
{
    uint32_t count = (uint32_t)ONE_OF(random, 1, 3, 9, 50000), width = count < 10 && !one_in(random, 3) ? count : 1;
    uint32_t *first = g_new0(uint32_t, mdp->pair_count + 1),
             *feature = g_new(uint32_t, (size_t)mdp->pair_count * width);
    double *value = g_new(double, (size_t)mdp->pair_count *width);
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        first[pair + 1] = first[pair] + width;
        for (uint32_t i = 0; i < width; i++) {
            feature[first[pair] + i] = width == count ? i : g_rand_int(random) % count;
            value[first[pair] + i] = g_rand_double(random);
        }
    }
    g_ptr_array_add(owned, first);
    g_ptr_array_add(owned, feature);
    g_ptr_array_add(owned, value);
    return (DynpgFeatures){count, first, feature, value};
}

static void add_network(GRand *random, DynpgConfig *config)
{
    config->network.layers = (uint32_t)ONE_OF(random, 1, 2, 4);
    for (uint32_t i = 0; i + 1 < config->network.layers; i++)
        config->network.hidden[i] = (uint32_t)ONE_OF(random, 1, 17, 70);
    if (config->algorithm != DYNPG_DYNAC)
        return;
    config->critic.steps = 2;
    config->critic.draws = config->gradient == DYNPG_SAMPLED ? (uint64_t)ONE_OF(random, 1, 3000) : 0;
}

/* It may have a flaw. Each option is drawn in a statement of its own, since the order must be fixed. */
static DynpgConfig any_config(GRand *random)
{
    DynpgConfig config = {.epsilon = 0.01, .schedule = {.step_size = 0.01, .delta = 0.1}};
    config.gamma = ONE_OF(random, 0, 0.9, 0.9999);
    config.algorithm = (DynpgAlgorithm)g_rand_int_range(random, 0, DYNPG_Q_LEARNING + 1);
    config.gradient = one_in(random, 2) ? DYNPG_SAMPLED : DYNPG_EXACT;
    config.update = (DynpgUpdate)g_rand_int_range(random, 0, DYNPG_TRUST_REGION + 1);
    config.optimizer =
        (DynpgOptimizer){(DynpgOptimizerKind)ONE_OF(random, DYNPG_SGD, DYNPG_SGD, DYNPG_MOMENTUM, DYNPG_ADAM)};
    config.actor = one_in(random, 2) ? DYNPG_EXPECTED_ACTOR : DYNPG_SAMPLED_ACTOR;
    config.schedule.kind = (DynpgScheduleKind)g_rand_int_range(random, 0, DYNPG_POWER + 1);
    config.schedule.steps = (uint64_t)ONE_OF(random, 1, 3);
    config.batch = (uint64_t)ONE_OF(random, 1, 20);
    config.rollout = (uint64_t)ONE_OF(random, 1, 30, 5000);
    config.critic_samples = 2;
    config.entropy = ONE_OF(random, 0, 0, 0.1);
    config.init.std = ONE_OF(random, 0, 0, 1);
    config.baseline = one_in(random, 2);
    config.warm_start = one_in(random, 4);
    config.keep_policies = one_in(random, 3);
    config.trace.every = (uint64_t)ONE_OF(random, 0, 0, 1);
    config.trace.policy = one_in(random, 2) ? DYNPG_CURRENT : DYNPG_RETURNED;
    config.trace.entropy = one_in(random, 2);
    config.trace.optimal_probability = one_in(random, 2);
    config.trace.watched_count = (uint32_t)ONE_OF(random, 0, DYNPG_MAX_WATCHED);
    if (one_in(random, 8)) {
        config = (DynpgConfig){DYNPG_DYNPG,
                               DYNPG_SAMPLED,
                               config.gamma,
                               config.epsilon,
                               .update = DYNPG_NATURAL,
                               .keep_policies = config.keep_policies,
                               .carry_over = one_in(random, 2)};
        config.paired = !config.carry_over || one_in(random, 2);
    }
    if (dynpg_has(&config, DYNPG_TAKES_HORIZON))
        config.horizon = (uint64_t)ONE_OF(random, 0, 0, 12);
    return config;
}

static void check_run(const DynpgMdp *mdp, const DynpgConfig *config)
{
    DynpgEstimate forecast = dynpg_estimate(config, mdp);
    g_test_message("algorithm %d, gradient %d, schedule %d, %u features, %u states, %.0f epochs", config->algorithm,
                   config->gradient, config->schedule.kind, config->features.count, mdp->state_count,
                   forecast.epochs);
    DynpgSolution *solution;
    DynpgStudy *study;
    g_assert_cmpint(dynpg_solve(mdp, config->gamma, config->horizon, NULL, &solution), ==, DYNPG_OK);
    heap_watch();
    g_assert_cmpint(dynpg_study_create(mdp, solution, config, &study), ==, DYNPG_OK);
    g_assert_cmpfloat(heap_peak(), <=, forecast.study_bytes);

    heap_watch();
    DynpgRun *run = dynpg_run_create(study, 1);
    for (size_t count; dynpg_run_stop_reason(run) == DYNPG_RUNNING; dynpg_run_take_points(run, &count))
        g_assert_cmpint(dynpg_run_advance(run, SLICE, NULL), ==, DYNPG_OK);
    g_assert_cmpfloat((double)dynpg_run_saved_size(run), <=, forecast.saved_bytes);
    g_assert_cmpfloat(heap_peak(), <=, forecast.run_bytes);
    g_assert_cmpfloat(heap_peak(), >=, (double)dynpg_run_saved_size(run));
    /* A horizon needs no factors, whose room would hide what else is missed or counted twice. */
    if (config->horizon && !config->trace.every && config->trace.policy == DYNPG_RETURNED)
        g_assert_cmpfloat(forecast.run_bytes, <=, 3 * heap_peak() + 100000);
    dynpg_run_free(run);
    dynpg_study_free(study);
    dynpg_solution_free(solution);
}

TEST(forecast, no_study_or_run_takes_more_memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int m = 0; m < 30; m++) {
        g_autoptr(Model) model = any_model(random);
        if (m % 2)
            observe_randomly(model, 1 + (uint32_t)m);
        for (int checked = 0; checked < 15;) {
            g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
            DynpgConfig config = any_config(random);
            if (dynpg_has_logits(&config) && one_in(random, 3))
                config.features = any_features(random, &model->mdp, owned);
            else if (dynpg_has_logits(&config) && one_in(random, 3))
                add_network(random, &config);
            if (dynpg_config_flaw(&config, &model->mdp))
                continue;
            if (config.schedule.kind == DYNPG_THEORY && config.gradient == DYNPG_SAMPLED)
                config.stop.seconds = 1e-4; /* it never takes a step */
            else if (!dynpg_has(&config, DYNPG_HAS_EPOCHS) || config.schedule.kind == DYNPG_THEORY)
                config.stop.steps = 4;
            else
                config.stop.epochs = config.horizon ? config.horizon : 5;
            config.schedule.interactions =
                dynpg_races(&config) || (config.paired && config.network.layers) ? 20000 : 0;
            if (!config.stop.steps && !dynpg_steps_are_sampled(&config))
                config.stop.steps = config.network.layers ? 12 : 400;
            dynpg_config_complete(&config, &model->mdp);
            check_run(&model->mdp, &config);
            checked++;
        }
    }
}

TEST(forecast, counts_features_that_no_pair_has)
{
    g_autoptr(Model) model = ring_model(2);
    DynpgConfig config = {DYNPG_DYNAC,     DYNPG_SAMPLED, 0.9, 0.01, .schedule = {DYNPG_CONSTANT, 1, 1},
                          .stop.epochs = 1};
    config.features = (DynpgFeatures){16000001, (const uint32_t[]){0, 1, 2, 3, 4},
                                      (const uint32_t[]){0, 1, 2, 16000000}, (const double[]){1, 1, 1, 1}};
    dynpg_config_complete(&config, &model->mdp);
    heap_watch();
    DynpgEstimate forecast = dynpg_estimate(&config, &model->mdp);
    g_assert_cmpfloat(heap_peak(), <, 10000);
    /* The weights in training and as they are returned, and three vectors for least squares. */
    assert_near(forecast.run_bytes, 5 * 8 * 16e6, 1e5);
    assert_near(forecast.saved_bytes, 2 * 8 * 16e6, 1e5);
}

static void check_solving(const DynpgMdp *mdp, double gamma, uint64_t horizon)
{
    DynpgSolution *solution;
    DynpgGapScale scale;
    heap_watch();
    g_assert_cmpint(dynpg_solve(mdp, gamma, horizon, NULL, &solution), ==, DYNPG_OK);
    g_assert_cmpfloat(heap_peak(), <=, dynpg_estimate_solve(mdp, gamma, horizon).bytes);
    heap_watch();
    g_assert_cmpint(dynpg_gap_scale(mdp, solution, horizon, NULL, &scale), ==, DYNPG_OK);
    g_assert_cmpfloat(heap_peak(), <=, dynpg_estimate_evaluation_bytes(mdp));
    dynpg_solution_free(solution);
}

TEST(forecast, no_solve_or_evaluation_takes_more_memory)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int m = 0; m < 40; m++) {
        g_autoptr(Model) model = any_model(random);
        check_solving(&model->mdp, m % 2 ? 0.9 : 0.999999, m % 5 ? 0 : 7);
    }
    /* These mix so slowly that they are factorised, although they fill in. */
    g_autoptr(Model) grid = grid_model(120, 1);
    g_autoptr(Model) river = river_model(20000, 7919);
    check_solving(&grid->mdp, 0.999999, 0);
    check_solving(&river->mdp, 0.999999, 0);
}

TEST(forecast, is_a_number_at_the_ends_of_every_range)
{
    const double largest_count = 0x1p53;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int m = 0; m < 20; m++) {
        g_autoptr(Model) model = random_model(1, (Sizes){3, 3, 2, ONE_OF(random, 1e-320, 1e-100, 1, 1e100)});
        for (int i = 0; i < 300; i++) {
            DynpgConfig config = any_config(random);
            config.gamma = ONE_OF(random, 0, 1e-300, 0.9, DYNPG_MAX_GAMMA);
            config.epsilon = ONE_OF(random, 5e-324, 1e-305, 1e-100, 0.01, 1e300);
            config.schedule.delta = ONE_OF(random, 5e-324, 1e-100, 1e-30, 0.5);
            config.schedule.steps *= (uint64_t)ONE_OF(random, 0, 1, largest_count / 4);
            config.batch *= (uint64_t)ONE_OF(random, 0, 1, 5e10);
            config.stop.seconds = ONE_OF(random, 0, 0, 5e-324, 1e9);
            config.stop.steps = (uint64_t)ONE_OF(random, 0, 0, 1, largest_count);
            config.stop.converged = one_in(random, 2);
            if (dynpg_has(&config, DYNPG_HAS_EPOCHS))
                config.stop.epochs = (uint64_t)ONE_OF(random, 0, 0, 1, largest_count);
            if (config.gradient == DYNPG_SAMPLED)
                config.stop.interactions = (uint64_t)ONE_OF(random, 0, 0, 1, largest_count);
            if (dynpg_config_flaw(&config, &model->mdp))
                continue;
            dynpg_config_complete(&config, &model->mdp);
            DynpgEstimate run = dynpg_estimate(&config, &model->mdp);
            double sum = run.epochs + run.steps + run.interactions + run.seconds + run.points + run.run_bytes +
                         run.study_bytes + run.result_bytes + run.saved_bytes;
            const DynpgStop *stop = &config.stop;
            bool has_budget = stop->seconds > 0 || stop->steps || stop->epochs || stop->interactions;
            g_assert_true(has_budget ? isfinite(sum) : !isnan(sum));
        }
    }
}
