/* What is particular to networks: their activation, their memory, and their failure. */
#include "dynpg/plan.h"
#include "engine/fixtures.h"
#include "engine/kernels/kernels.h"

TEST(networks, tanh_is_right_to_a_few_units_of_float32)
{
    enum { COUNT = 1 << 16 };
    g_autofree float *given = g_new(float, COUNT), *found = g_new(float, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        found[i] = given[i] = (float)((i % 2 ? 1 : -1) * exp2(-30 + 40.0 * (double)i / COUNT));
    kernels->activate(false, found, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(found[i], tanh((double)given[i]), 5e-7 * fabs(tanh((double)given[i])));
}

static DynpgConfig with_epochs(DynpgAlgorithm algorithm, uint64_t epochs)
{
    return (DynpgConfig){algorithm,
                         DYNPG_SAMPLED,
                         0.9,
                         .schedule = {DYNPG_CONSTANT, 0.01, 1},
                         .batch = 4,
                         .stop.epochs = epochs,
                         .network = {2, {16}},
                         .critic = {algorithm == DYNPG_DYNAC ? 50 : 0, algorithm == DYNPG_DYNAC}};
}

static double saved_bytes(const Model *model, DynpgConfig config)
{
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    return (double)dynpg_run_saved_size(trial->run);
}

static float *random_floats(GRand *random, size_t count)
{
    float *numbers = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)g_rand_double_range(random, -1, 1);
    return numbers;
}

TEST(networks, a_product_of_any_shape_sums_its_terms_in_order)
{
    static const char *const sets[] = {"portable", "avx2", "avx512"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 18; round++) {
        bool is_large = round >= 12, transposes = round % 2;
        size_t rows = (size_t)g_rand_int_range(random, 1, 14) + (is_large ? 31 : 0),
               depth = (size_t)g_rand_int_range(random, 1, 70) + (is_large ? 510 : 0),
               columns = BLOCK * ((size_t)g_rand_int_range(random, 1, 12) + (is_large ? 15 : 0));
        g_autofree float *a = random_floats(random, rows * depth), *b = random_floats(random, depth * columns),
                         *start = random_floats(random, columns), *c = random_floats(random, rows * columns);
        Product product = {c, start, a, b, rows, depth, columns, 0, transposes ? 1 : depth, transposes ? rows : 1};
        if (!dynpg_select_kernels(sets[round % 3]))
            dynpg_select_kernels(NULL);
        kernels->product(&product);
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < columns; j++) {
                float sum = start[j];
                for (size_t k = 0; k < depth; k++)
                    sum = fmaf(a[i * product.a_row + k * product.a_step], b[k * columns + j], sum);
                g_assert_cmpfloat(c[i * columns + j], ==, sum);
            }
    }
    dynpg_select_kernels(NULL);
}

TEST(networks, dynpg_keeps_a_network_for_each_epoch_and_dynac_none)
{
    g_autoptr(Model) model = ring_model(30);
    observe_randomly(model, 2);
    DynpgConfig config = with_epochs(DYNPG_DYNPG, 5);
    double weights = sizeof(float) * (double)dynpg_weight_count(&config, &model->mdp);
    g_assert_cmpfloat(saved_bytes(model, with_epochs(DYNPG_DYNPG, 45)) - saved_bytes(model, config), >=,
                      40 * weights);
    assert_near(saved_bytes(model, with_epochs(DYNPG_DYNAC, 45)), saved_bytes(model, with_epochs(DYNPG_DYNAC, 5)),
                0);
}

TEST(networks, dynac_draws_as_often_on_a_large_model_as_on_a_small_one)
{
    for (uint32_t states = 10; states <= 10000; states *= 1000) {
        g_autoptr(Model) model = ring_model(states);
        observe_randomly(model, 2);
        g_autoptr(Trial) trial = trial_run(model, with_epochs(DYNPG_DYNAC, 3), 1);
        assert_near(trial->result.point[DYNPG_INTERACTIONS], 150, 0);
    }
}

TEST(networks, one_that_diverges_ends_its_run)
{
    g_autoptr(Model) model = random_model(3, (Sizes){9, 3, 2, 1});
    observe_randomly(model, 2);
    const DynpgAlgorithm algorithms[] = {DYNPG_DYNPG, DYNPG_PG, DYNPG_DYNAC, DYNPG_ACTOR_CRITIC};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(algorithms) - 1; i++) {
        DynpgConfig config = {
            algorithms[i / 2], i % 2 ? DYNPG_EXACT : DYNPG_SAMPLED, 0.9, .schedule = {DYNPG_CONSTANT, 1e60},
            .stop.steps = 50,  .network = {3, {8, 8}, DYNPG_RELU}};
        config.schedule.steps = dynpg_has(&config, DYNPG_HAS_EPOCHS) ? 5 : 0;
        g_autoptr(Trial) trial = trial_new(model, config, 1);
        DynpgStatus status = DYNPG_OK;
        while (status == DYNPG_OK && !dynpg_run_stop_reason(trial->run))
            status = trial_advance(trial, 1000000, NULL);
        g_assert_cmpint(status, ==, DYNPG_NETWORK_DIVERGED);
    }
}

TEST(networks, auto_learns_alike_at_any_scale_of_the_rewards)
{
    const DynpgAlgorithm algorithms[] = {DYNPG_DYNPG,        DYNPG_DYNAC, DYNPG_PG,
                                         DYNPG_ACTOR_CRITIC, DYNPG_PPO,   DYNPG_TRPO};
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        DynpgConfig config = {algorithms[i], DYNPG_SAMPLED, 0.7, .stop.interactions = 6000, .network = {2, {9}}};
        config.critic.steps = algorithms[i] == DYNPG_DYNAC ? 4 : 0;
        config.actor = DYNPG_EXPECTED_ACTOR;
        dynpg_config_choose(&config, DYNPG_CHOOSE_ALL);
        g_autoptr(Model) small = random_model(5, (Sizes){9, 3, 2, 0x1p-70, .ends = true});
        g_autoptr(Model) large = random_model(5, (Sizes){9, 3, 2, 0x1p70, .ends = true});
        g_autoptr(Trial) first = trial_run(small, config, 1), second = trial_run(large, config, 1);
        g_test_message("%s", dynpg_algorithm_names[algorithms[i]]);
        for (uint32_t pair = 0; pair < small->mdp.pair_count; pair++)
            assert_near(first->result.probabilities[pair], second->result.probabilities[pair], 1e-9);
    }
}
