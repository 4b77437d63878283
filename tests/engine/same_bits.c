/* A run's bits depend on nothing but the MDP, the configuration and the seed. */
#include "engine/fixtures.h"

/* Every algorithm, gradient, schedule and update, on models that factorise and that iterate. */
static void for_each_config(void (*check)(const Model *model, DynpgConfig config))
{
    g_autoptr(Model) small = random_model(1, (Sizes){13, 45, 3, 1, .ends = true, .has_noise = true});
    g_autoptr(Model) large = random_model(2, (Sizes){1500, 7, 9, 1});
    g_autoptr(Model) narrow = random_model(3, (Sizes){40, 4, 3, 1});
    for (unsigned i = 0; i < 3 * 2 * 3 * 2; i++) {
        DynpgConfig config = {i % 3,
                              i / 3 % 2,
                              0.9,
                              .schedule = {i / 6 % 3, 3, 7},
                              .update = i / 18,
                              .actor = i / 6 % 2,
                              .critic_samples = 3};
        bool is_sampled = config.gradient == DYNPG_SAMPLED, is_large = i % 5 == 0;
        if (config.algorithm == DYNPG_PG && config.schedule.kind == DYNPG_HORIZON)
            continue;
        config.schedule.step_size = is_sampled || config.update == DYNPG_NATURAL ? 0.05 : is_large ? 500 : 5;
        config.batch = config.schedule.kind == DYNPG_AUTO ? 37 : 1 + i % 4 / 3;
        config.baseline = i % 7 < 3;
        config.stop.steps = is_sampled ? 150 : is_large ? 12 : 45;
        config.trace = (DynpgTrace){is_sampled ? 500 : 4, .policy = i % 4 / 2};
        check(is_large ? large : small, config);
        if (is_sampled && i % 4 < 2)
            check(narrow, config);
    }
    for (unsigned options = 1; options <= 3; options++)
        check(options < 3 ? small : narrow, (DynpgConfig){.gradient = DYNPG_SAMPLED,
                                                          .gamma = 0.9,
                                                          .schedule = {.epochs = 5, .interactions = 9000},
                                                          .update = DYNPG_NATURAL,
                                                          .stop.steps = 450,
                                                          .trace = {500, .policy = options % 2},
                                                          .carry_over = options & 1,
                                                          .paired = options & 2});
    uint32_t rows[600], columns[600], halves[600], evens[600];
    double values[600];
    for (uint32_t i = 0; i < 600; i++) {
        rows[i] = i;
        columns[i] = i % 11;
        halves[i] = i % 2;
        evens[i] = 2 * i;
        values[i] = cos(i);
    }
    for (unsigned i = 0; i < 3 * 2 * 2 + 2; i++) {
        DynpgConfig config = {i % 3,
                              i / 3 % 2,
                              0.9,
                              .schedule = {DYNPG_CONSTANT, 0.2, 9},
                              .entropy = 0.1,
                              .warm_start = i % 2,
                              .keep_policies = true,
                              .init.std = 1,
                              .critic_samples = 3,
                              .stop.steps = 40,
                              .trace = {4, .policy = DYNPG_CURRENT}};
        config.features = (DynpgFeatures){i / 6 ? 11 : 0, rows, columns, values};
        config.horizon = i == 6 || i == 3 ? 4 : 0;
        check(small, i < 12 ? config : (DynpgConfig){DYNPG_VALUE_ITERATION + i % 2, .gamma = 0.9});

        config.features = (DynpgFeatures){2, evens, halves, values};
        if (i < 3)
            check(narrow, config);
    }
}

static void assert_same_result(const Trial *a, const Trial *b)
{
    for (uint32_t pair = 0; pair < a->mdp->pair_count; pair++)
        assert_near(a->result.probabilities[pair], b->result.probabilities[pair], 0);
    for (uint32_t s = 0; s < a->mdp->state_count; s++)
        assert_near(a->result.values[s], b->result.values[s], 0);
}

static void assert_same(const Trial *a, const Trial *b)
{
    assert_same_result(a, b);
    g_assert_cmpuint(a->points->len, ==, b->points->len);
    for (guint i = 0; i < a->points->len; i++)
        if (i % DYNPG_COLUMNS != DYNPG_SECONDS)
            assert_near(g_array_index(a->points, double, i), g_array_index(b->points, double, i), 0);
}

static void check_kernels(const Model *model, DynpgConfig config)
{
    const char *const sets[] = {"avx2", "avx512"};
    g_assert_true(dynpg_select_kernels("portable"));
    g_autoptr(Trial) portable = trial_run(model, config, 7);
    for (size_t i = 0; i < G_N_ELEMENTS(sets) && dynpg_select_kernels(sets[i]); i++) {
        g_autoptr(Trial) other = trial_run(model, config, 7);
        assert_same(portable, other);
    }
}

TEST(same_bits, with_every_kernel_set) { for_each_config(check_kernels); }

/* The totals of some states leave their range while their neighbours' weights follow a series. */
TEST(same_bits, with_every_kernel_set_where_logits_are_recentred)
{
    g_autoptr(Model) model = random_model(1, (Sizes){24, 12, 2, 1});
    const DynpgMdp *mdp = &model->mdp;
    g_autofree double *logits = g_new(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            logits[pair] = s % 3 ? 0 : log(0.99e20 / mdp->action_count[s]);
    check_kernels(
        model,
        (DynpgConfig){.gamma = 0.5, .schedule = {DYNPG_CONSTANT, 8, 30}, .init.logits = logits, .stop.epochs = 2});
}

static void run_backwards(void *context, size_t count, DynpgTask *task, void *argument)
{
    (void)context;
    while (count--)
        task(argument, count);
}

static bool interrupt_sometimes(void *context)
{
    int *polls_left = context;
    return --*polls_left < 0;
}

static void save_and_restore(Trial *trial, uint64_t seed)
{
    size_t size = dynpg_run_saved_size(trial->run);
    g_autofree void *bytes = g_malloc(size);
    dynpg_run_save(trial->run, bytes);
    dynpg_run_free(trial->run);
    trial->run = dynpg_run_create(trial->study, seed);
    g_assert_cmpint(dynpg_run_restore(trial->run, bytes, size), ==, DYNPG_OK);
}

static void check_slicing(const Model *model, DynpgConfig config)
{
    g_autoptr(Trial) whole = trial_run(model, config, 7);
    g_autoptr(Trial) sliced = trial_new(model, config, 7);
    g_autoptr(GRand) random = g_rand_new_with_seed(config.algorithm);
    while (!dynpg_run_stop_reason(sliced->run)) {
        int polls_left = g_rand_boolean(random) ? g_rand_int_range(random, 0, 30) : G_MAXINT;
        DynpgHost host = {&polls_left, run_backwards, interrupt_sometimes};
        DynpgStatus status = trial_advance(sliced, (uint64_t)1 << g_rand_int_range(random, 0, 14), &host);
        g_assert_true(status == DYNPG_OK || status == DYNPG_INTERRUPTED);
        if (!dynpg_run_stop_reason(sliced->run))
            save_and_restore(sliced, 7);
    }
    trial_finish(sliced);
    assert_same(whole, sliced);
}

TEST(same_bits, however_sliced_interrupted_and_restored) { for_each_config(check_slicing); }

static void check_extending(const Model *model, DynpgConfig config)
{
    dynpg_config_complete(&config, &model->mdp);
    g_autoptr(Trial) whole = trial_run(model, config, 7);
    g_autoptr(Trial) extended = trial_new(model, config, 7);
    config.stop.steps = config.stop.steps / 3 + 1;
    g_autoptr(Trial) shorter = trial_run(model, config, 7);
    size_t size = dynpg_run_saved_size(shorter->run);
    g_autofree void *bytes = g_malloc(size);
    dynpg_run_save(shorter->run, bytes);
    g_assert_cmpint(dynpg_run_restore(extended->run, bytes, size), ==, DYNPG_OK);
    g_array_append_vals(extended->points, shorter->points->data,
                        (guint)(dynpg_run_lasting_points(shorter->run) * DYNPG_COLUMNS));
    trial_finish(extended);
    assert_same(whole, extended);
}

TEST(same_bits, when_extended) { for_each_config(check_extending); }

static void check_trace_settings(const Model *model, DynpgConfig config)
{
    config.stop.converged = true;
    config.epsilon = 3;
    g_autoptr(Trial) first = trial_run(model, config, 7);
    config.trace = (DynpgTrace){.policy = !config.trace.policy};
    g_autoptr(Trial) second = trial_run(model, config, 7);
    assert_same_result(first, second);
}

TEST(same_bits, whatever_is_traced) { for_each_config(check_trace_settings); }

TEST(same_bits, another_run_is_not_restored)
{
    g_autoptr(Model) model = ring_model(5);
    g_autoptr(Trial) trial = trial_new(model, (DynpgConfig){.gamma = 0.5}, 1);
    g_autoptr(Trial) other = trial_new(model, (DynpgConfig){.gamma = 0.5}, 2);
    size_t size = dynpg_run_saved_size(trial->run);
    g_autofree char *bytes = g_malloc(size);
    dynpg_run_save(trial->run, bytes);
    g_assert_cmpint(dynpg_run_restore(other->run, bytes, size), ==, DYNPG_INVALID);
    g_assert_cmpint(dynpg_run_restore(trial->run, bytes, size - 1), ==, DYNPG_INVALID);
    bytes[0]++;
    g_assert_cmpint(dynpg_run_restore(trial->run, bytes, size), ==, DYNPG_INVALID);
}
