/* The options beyond the plain algorithms, each against its formula or an equivalent run. */
#include "engine/fixtures.h"

#define STAY_OR_QUIT "{'states': 1, 'transitions': [[0, 'stay', 0, 1, 1], [0, 'quit', null, 1, 3]]}"

static const Sizes sizes = {6, 4, 3, 1, .ends = true, .has_noise = true};

static void assert_same_policy(const Trial *a, const Trial *b, double tolerance)
{
    for (uint32_t pair = 0; pair < a->mdp->pair_count; pair++)
        assert_near(a->result.probabilities[pair], b->result.probabilities[pair], tolerance);
}

static DynpgConfig few_steps(DynpgAlgorithm algorithm, DynpgGradient gradient, double step_size)
{
    return (DynpgConfig){algorithm,
                         gradient,
                         0.8,
                         .schedule = {DYNPG_CONSTANT, step_size, 3},
                         .critic_samples = 50000,
                         .stop.steps = algorithm == DYNPG_PG ? 3 : 9};
}

TEST(options, large_batches_follow_the_exact_run)
{
    g_autoptr(Model) model = random_model(7, sizes);
    for (unsigned i = 0; i < 3 * 3; i++) {
        DynpgConfig config = few_steps(i % 3, DYNPG_EXACT, i / 3 == 1 ? 5 : 0.5);
        config.entropy = i / 3 ? 0.7 : 0;
        config.warm_start = i / 3 == 1;
        config.update = i / 3 == 1 ? DYNPG_PLAIN : DYNPG_NATURAL;
        /* Sampled natural steps carry the state's weight, and exact ones do not: PG's varies, μ's is 1/6. */
        if (config.algorithm == DYNPG_PG && config.update == DYNPG_NATURAL)
            continue;
        g_autoptr(Trial) exact = trial_run(model, config, 0);
        config.gradient = DYNPG_SAMPLED;
        config.batch = 150000;
        config.schedule.step_size *= config.update == DYNPG_NATURAL ? 6 : 1;
        g_autoptr(Trial) sampled = trial_run(model, config, i);
        assert_same_policy(exact, sampled, 0.015);
    }
}

TEST(options, entropy_leads_to_the_soft_optimum)
{
    /* With τ = 2, V = τ·log(exp((1 + γV)/τ) + exp(3/τ)). */
    g_autoptr(Model) model = model_from(STAY_OR_QUIT);
    double value = 0;
    for (int i = 0; i < 200; i++)
        value = 2 * log(exp((1 + 0.5 * value) / 2) + exp(1.5));
    for (unsigned i = 0; i < 3 * 3; i++) {
        DynpgConfig config = {i % 3, .gamma = 0.5, .schedule = {i / 3 ? DYNPG_CONSTANT : DYNPG_AUTO, 0.3, 200},
                              .entropy = 2};
        config.update = i / 3 < 2 && i != DYNPG_PG ? DYNPG_NATURAL : DYNPG_PLAIN;
        config.stop = i / 3 ? (DynpgStop){.steps = 8000} : (DynpgStop){0};
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        double quits = exp((3 - value) / 2);
        assert_near(trial->result.probabilities[1], quits, 1e-5);
        /* Measurement is not regularised. */
        assert_near(trial->result.point[DYNPG_VALUE], (1 + 2 * quits) / (0.5 + 0.5 * quits), 1e-4);
        g_assert_cmpint(dynpg_run_stop_reason(trial->run), ==, i / 3 ? DYNPG_STOP_STEPS : DYNPG_STOP_STALLED);
    }
}

TEST(options, sampled_auto_settles_at_the_soft_optimum)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, 0]]}");
    DynpgConfig config = {
        DYNPG_DYNPG, DYNPG_SAMPLED, 0.5, .update = DYNPG_NATURAL, .entropy = 1, .stop.interactions = 100000};
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    assert_near(trial->result.probabilities[0], 1 / (1 + exp(-1)), 1e-6);
}

TEST(options, a_baseline_is_the_mean_of_earlier_returns)
{
    /* Both actions pay 5, so only the first step, which has no baseline yet, moves θ. */
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, null, 1, 5], [0, 1, null, 1, 5]]}");
    for (DynpgAlgorithm algorithm = DYNPG_DYNPG; algorithm <= DYNPG_DYNAC; algorithm++) {
        DynpgConfig config = {algorithm,        DYNPG_SAMPLED,   0.5, .schedule = {DYNPG_CONSTANT, 0.1, 50},
                              .baseline = true, .stop.steps = 50};
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        assert_near(fabs(log(trial->result.probabilities[0] / trial->result.probabilities[1])), 0.5, 1e-12);
    }
}

TEST(options, one_hot_features_give_the_tabular_run)
{
    g_autoptr(Model) model = random_model(8, sizes);
    uint32_t index[100], pairs = model->mdp.pair_count;
    double ones[100];
    for (uint32_t i = 0; i < 100; i++) {
        index[i] = i;
        ones[i] = 1;
    }
    for (unsigned i = 0; i < 3 * 2 * 2; i++) {
        DynpgConfig config = few_steps(i % 3, i / 3 % 2, 0.3);
        config.schedule.steps = 40;
        config.stop.steps = 120;
        config.critic_samples = 5;
        if (i / 6)
            config = (DynpgConfig){i % 3,
                                   i / 3 % 2,
                                   0.8,
                                   .schedule = config.schedule,
                                   .entropy = 0.1,
                                   .baseline = true,
                                   .init.std = 1,
                                   .batch = 3,
                                   .critic_samples = 5,
                                   .stop = config.stop};
        g_autoptr(Trial) tabular = trial_run(model, config, 3);
        config.features = (DynpgFeatures){pairs, index, index, ones};
        g_autoptr(Trial) linear = trial_run(model, config, 3);
        assert_same_policy(tabular, linear, 1e-9);

        /* One-hot features are held in a table. With a feature more, which no pair has, they stay a matrix. */
        config.features.count++;
        g_autoptr(Trial) matrix = config.init.std > 0 ? NULL : trial_run(model, config, 3);
        if (matrix)
            assert_same_policy(linear, matrix, 0);
    }
}

/* Rotating the weights leaves plain gradient steps as they are. The rotation is a reflection, which has no zeros.
 */
TEST(options, dense_orthogonal_features_give_the_tabular_run)
{
    g_autoptr(Model) model = random_model(8, (Sizes){21, 5, 3, 1, .ends = true});
    uint32_t pairs = model->mdp.pair_count;
    g_autofree uint32_t *rows = g_new(uint32_t, pairs + 1), *columns = g_new(uint32_t, (size_t)pairs * pairs);
    g_autofree double *values = g_new(double, (size_t)pairs *pairs);
    for (uint32_t e = 0; e < pairs * pairs; e++) {
        columns[e] = e % pairs;
        values[e] = (e % pairs == e / pairs) - 2.0 / pairs;
    }
    for (uint32_t pair = 0; pair <= pairs; pair++)
        rows[pair] = pair * pairs;
    for (unsigned i = 0; i < 3 * 2; i++) {
        DynpgConfig config = {i % 3,
                              DYNPG_EXACT,
                              0.8,
                              .schedule = {DYNPG_CONSTANT, 20, 40},
                              .entropy = i / 3 ? 0.1 : 0,
                              .stop.steps = 120};
        g_autoptr(Trial) tabular = trial_run(model, config, 3);
        config.features = (DynpgFeatures){pairs, rows, columns, values};
        g_autoptr(Trial) linear = trial_run(model, config, 3);
        assert_same_policy(tabular, linear, 1e-9);
    }
}

TEST(options, features_couple_the_states)
{
    /* One weight w gives action 0 the logit w in state 0 and 2w in state 1. */
    g_autoptr(Model) model = model_from("{'states': 2, 'transitions': [[0, 0, null, 1, 4], [0, 1, null, 1, 0], [1, "
                                        "0, null, 1, -1], [1, 1, null, 1, 0]]}");
    DynpgFeatures features = {1, (uint32_t[]){0, 1, 1, 2, 2}, (uint32_t[]){0, 0}, (double[]){1, 2}};
    /* ∂/∂w = ½·¼·(1·4 + 2·(−1)). DynAC's critic is the projection, (0.4, 0.8), which gives the same. */
    for (unsigned i = 0; i < 6; i++) {
        DynpgConfig config = {
            i % 3,          i / 3, 0.5, .schedule = {DYNPG_CONSTANT, 2, 1}, .features = features, .batch = 1000000,
            .stop.steps = 1};
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        assert_near(trial->result.probabilities[2], 1 / (1 + exp(-2 * 0.5)), i < 3 ? 1e-14 : 0.005);
    }
    /* In the limit DynPG weighs the true rewards, and DynAC's critic sees only gain in action 0. */
    DynpgConfig config = {DYNPG_DYNAC, .gamma = 0.5, .schedule = {DYNPG_CONSTANT, 2, 2}, .features = features,
                          .stop.steps = 2};
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    double first = 1 / (1 + exp(-0.5)), second = 1 / (1 + exp(-1)),
           w = 0.5 + first * (1 - first) * 0.4 + 2 * second * (1 - second) * 0.8;
    assert_near(trial->result.probabilities[0], 1 / (1 + exp(-w)), 1e-14);
}

TEST(options, init_and_warm_start)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, 3]]}");
    DynpgConfig config = {DYNPG_DYNPG,
                          .gamma = 0.5,
                          .schedule = {DYNPG_CONSTANT, 0.25, 1},
                          .update = DYNPG_NATURAL,
                          .init.logits = (double[]){1e6 + 2, 1e6},
                          .stop.epochs = 3};
    g_autoptr(Trial) cold = trial_run(model, config, 0);
    assert_near(cold->result.probabilities[0], 1 / (1 + exp(-1.5)), 1e-12);
    config.warm_start = true;
    g_autoptr(Trial) warm = trial_run(model, config, 0);
    assert_near(warm->result.probabilities[0], 1 / (1 + exp(-0.5)), 1e-12);

    double squares = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        g_autoptr(Trial) drawn =
            trial_run(model,
                      (DynpgConfig){DYNPG_PG, .gamma = 0.5, .schedule = {DYNPG_CONSTANT, 1e-12}, .init.std = 3,
                                    .stop.steps = 1},
                      seed);
        squares += pow(log(drawn->result.probabilities[0] / drawn->result.probabilities[1]), 2) / 2000;
    }
    assert_near(squares, 2 * 9, 2.5);
}

TEST(options, a_tolerance_ends_an_epoch_when_it_is_met)
{
    /* After n natural steps the error is 2/(1 + e^(n/2)), which is below 0.01 from n = 11 on. */
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, 3]]}");
    DynpgConfig config = {DYNPG_DYNPG, .gamma = 0.5, .schedule = {DYNPG_CONSTANT, 0.25, 1000, 0.01},
                          .update = DYNPG_NATURAL, .stop.epochs = 2};
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    assert_near(trial->result.point[DYNPG_STEPS], 22, 0);
    /* With entropy, one natural step of size 1/τ leaves no error. */
    config.entropy = 4;
    g_autoptr(Trial) soft = trial_run(model, config, 0);
    assert_near(soft->result.point[DYNPG_STEPS], 2, 0);
}

TEST(options, a_finite_horizon_returns_the_sequence)
{
    /* With three steps to go it is best to stay twice and then quit. */
    g_autoptr(Model) model = model_from(STAY_OR_QUIT);
    for (unsigned i = 0; i < 3; i++) {
        DynpgConfig config = {
            i ? DYNPG_DYNPG : DYNPG_VALUE_ITERATION, i == 2, 1, .horizon = 3, .update = i == 2, .batch = 200};
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        assert_near(trial->solution->values[0], 5, 0);
        assert_near(trial->result.point[DYNPG_VALUE], 5, 0.01);
        assert_near(trial->result.point[DYNPG_EPOCHS], 3, 0);
        assert_near(g_array_index(trial->points, double, DYNPG_VALUE), 2 + 1 + 0.5, 1e-15);
        for (size_t h = 0; h < 3; h++)
            assert_near(trial->result.kept[2 * h], h > 0, 0.01);
    }
}

TEST(options, value_and_policy_iteration)
{
    g_autoptr(Model) simple = model_from(STAY_OR_QUIT);
    g_autoptr(Trial) first =
        trial_run(simple, (DynpgConfig){DYNPG_VALUE_ITERATION, .gamma = 0.9, .stop.epochs = 1}, 0);
    g_autoptr(Trial) second =
        trial_run(simple, (DynpgConfig){DYNPG_VALUE_ITERATION, .gamma = 0.9, .stop.epochs = 2}, 0);
    /* The uniform policy is worth 2/0.55, so staying already looks better. */
    g_autoptr(Trial) improved =
        trial_run(simple, (DynpgConfig){DYNPG_POLICY_ITERATION, .gamma = 0.9, .stop.epochs = 1}, 0);
    assert_near(first->result.point[DYNPG_VALUE], 3, 0);
    assert_near(second->result.point[DYNPG_VALUE], 10, 1e-14);
    assert_near(improved->result.point[DYNPG_VALUE], 10, 1e-14);
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(Model) model = random_model(seed, (Sizes){20, 4, 3, 1, .ends = seed % 4 < 2});
        g_autoptr(Trial) trial =
            trial_run(model, (DynpgConfig){DYNPG_VALUE_ITERATION + seed % 2, .gamma = 0.99, .epsilon = 1e-6}, 0);
        g_assert_cmpint(dynpg_run_stop_reason(trial->run), ==, DYNPG_STOP_CONVERGED);
        g_assert_cmpfloat(trial->result.point[DYNPG_GAP_MAX], <=, 1e-6);
    }
}

TEST(options, a_lumped_model_and_its_expanded_twin_train_alike)
{
    g_autoptr(Model) lumped =
        model_from("{'states': ['a', 'b'], 'copies': {'b': 3}, 'transitions': ["
                   "['a', 0, 'b', 1, 0], ['a', 1, null, 1, 0.4], ['b', 0, 'a', 1, -1], ['b', 1, null, 1, 1]]}");
    g_autoptr(Model) expanded = model_from(
        "{'states': ['a', 1, 2, 3], 'transitions': [['a', 0, 1, 0.3333333333333333], ['a', 0, 2, "
        "0.3333333333333333],"
        "['a', 0, 3, 0.3333333333333333], ['a', 1, null, 1, 0.4], [1, 0, 'a', 1, -1], [1, 1, null, 1, 1],"
        "[2, 0, 'a', 1, -1], [2, 1, null, 1, 1], [3, 0, 'a', 1, -1], [3, 1, null, 1, 1]]}");
    for (unsigned i = 0; i < 3 * 3; i++) {
        DynpgConfig config = few_steps(i % 3, DYNPG_EXACT, 3);
        config.schedule.kind = i / 3 == 1                        ? DYNPG_AUTO
                               : i / 3 == 2 && i % 3 != DYNPG_PG ? DYNPG_THEORY
                                                                 : DYNPG_CONSTANT;
        config.entropy = i == 6 + DYNPG_PG;
        config.epsilon = 3;
        config.stop.steps = config.schedule.kind == DYNPG_THEORY ? 20000 : 7;
        g_autoptr(Trial) small = trial_run(lumped, config, 0);
        g_autoptr(Trial) large = trial_run(expanded, config, 0);
        assert_same_policy(small, large, 1e-12);
        assert_near(small->result.point[DYNPG_VALUE], large->result.point[DYNPG_VALUE], 1e-12);
        g_assert_cmpfloat(small->result.probabilities[3], >, 0.55);
    }
}

TEST(options, traced_extras)
{
    g_autoptr(Model) model = model_from("{'states': 2, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, 1], [0, "
                                        "2, null, 1, 0], [1, 0, null, 1, 0], [1, 1, null, 1, 2]]}");
    DynpgConfig config = {DYNPG_PG, .gamma = 0.5, .schedule = {DYNPG_CONSTANT, 1}, .update = DYNPG_NATURAL,
                          .stop.steps = 1};
    config.trace = (DynpgTrace){.entropy = true, .optimal_probability = true, .watched_count = 1, .watched = {3}};
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    const double *start = &g_array_index(trial->points, double, DYNPG_COLUMNS),
                 *end = start + dynpg_trace_width(&config);
    assert_near(start[0], (log(3) + log(2)) / 2, 1e-15);
    assert_near(start[1], 0.5, 0);
    assert_near(end[1], 2 * M_E / (2 * M_E + 1), 1e-15);
    assert_near(end[2], 1 / (1 + exp(2)), 1e-15);
}
