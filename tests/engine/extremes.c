/* Defaults, stop rules, and the edges of float64. */
#include "engine/fixtures.h"

static void check_converges(const Model *model, double gamma, double epsilon)
{
    for (DynpgAlgorithm algorithm = DYNPG_DYNPG; algorithm <= DYNPG_DYNAC; algorithm++) {
        g_autoptr(Trial) trial = trial_run(model, (DynpgConfig){algorithm, .gamma = gamma, .epsilon = epsilon}, 0);
        g_autofree double *values = reference_values(&model->mdp, gamma, trial->result.probabilities);
        g_assert_cmpint(dynpg_run_stop_reason(trial->run), ==, DYNPG_STOP_CONVERGED);
        for (uint32_t s = 0; s < model->mdp.state_count; s++) {
            assert_near(values[s], trial->solution->values[s], epsilon);
            assert_near(trial->result.values[s], values[s], 1e-4 * epsilon);
        }
    }
}

TEST(extremes, defaults_converge_at_any_discount_and_scale)
{
    const double gammas[] = {0, 0.9, 0.9999}, scales[] = {1, 1e-9, 1e9, 0};
    for (uint32_t seed = 0; seed < 24; seed++) {
        double scale = scales[seed % 4];
        g_autoptr(Model) model = random_model(seed, (Sizes){8, 4, 3, scale, .ends = seed >= 12});
        check_converges(model, gammas[seed % 3], scale > 0 ? 0.01 * scale : 0.01);
    }
}

TEST(extremes, one_state_and_one_action)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, 0, 1, 2]]}");
    check_converges(model, 0.9999, 0.01);
    for (DynpgAlgorithm algorithm = DYNPG_DYNPG; algorithm <= DYNPG_DYNAC; algorithm++) {
        g_autoptr(Trial) trial =
            trial_run(model, (DynpgConfig){algorithm, DYNPG_SAMPLED, 0.5, .stop.interactions = 1000}, 0);
        assert_near(trial->result.point[DYNPG_VALUE], 4, 0);
    }
}

#define BANDIT "{'states': 1, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, -1], [0, 2, null, 1, -1]]}"

TEST(extremes, logits_of_a_million)
{
    g_autoptr(Model) model = model_from(BANDIT);
    for (unsigned i = 0; i < 6; i++) {
        DynpgConfig config = {i % 3,        i / 3,          0.5, .schedule = {DYNPG_CONSTANT, 1e7, 4},
                              .batch = 100, .stop.steps = 8};
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        assert_near(trial->result.probabilities[0], 1, 0);
        assert_near(trial->result.probabilities[1], 0, 0);
        assert_near(trial->result.point[DYNPG_VALUE], 1, 0);
    }
}

TEST(extremes, divergence_is_reported_and_leaves_no_nan)
{
    g_autoptr(Model) model =
        model_from("{'states': 1, 'transitions': [[0, 0, null, 1, 1e99], [0, 1, null, 1, -1e99]]}");
    for (unsigned i = 0; i < 6; i++) {
        DynpgConfig config = {i % 3,
                              i / 3,
                              0.5,
                              .schedule = {DYNPG_CONSTANT, 1e300, 4},
                              .stop.steps = 8,
                              .trace = {1, .policy = DYNPG_CURRENT}};
        g_autoptr(Trial) trial = trial_new(model, config, 0);
        g_assert_cmpint(trial_advance(trial, UINT64_MAX, NULL), ==, DYNPG_DIVERGED);
        g_assert_cmpuint(trial->points->len, >, 0);
        for (guint k = 0; k < trial->points->len; k++)
            g_assert_true(isfinite(g_array_index(trial->points, double, k)));
    }
}

TEST(extremes, an_epsilon_beyond_float64_ends_the_run)
{
    g_autoptr(Model) model = random_model(4, (Sizes){8, 4, 3, 1e9});
    for (DynpgAlgorithm algorithm = DYNPG_DYNPG; algorithm <= DYNPG_DYNAC; algorithm++) {
        g_autoptr(Trial) trial =
            trial_run(model, (DynpgConfig){algorithm, .gamma = 0.99, .epsilon = 1e-9, .stop.converged = true}, 0);
        g_assert_cmpint(dynpg_run_stop_reason(trial->run), ==, DYNPG_STOP_PRECISION);
        g_assert_cmpfloat(trial->result.point[DYNPG_GAP_MAX], <, 1);
    }
}

TEST(extremes, a_run_that_cannot_converge_ends)
{
    g_autoptr(Model) model = random_model(4, (Sizes){8, 4, 3, 1});
    DynpgConfig config = {DYNPG_DYNPG, .gamma = 0.9, .schedule = {DYNPG_CONSTANT, 1, 2}, .stop.converged = true};
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    g_assert_cmpint(dynpg_run_stop_reason(trial->run), ==, DYNPG_STOP_STALLED);
}

TEST(extremes, sampled_defaults_learn_alike_at_any_scale)
{
    for (DynpgAlgorithm algorithm = DYNPG_DYNPG; algorithm <= DYNPG_DYNAC; algorithm++)
        for (int power = -30; power <= 30; power += 30) {
            g_autoptr(Model) model = random_model(5, (Sizes){6, 4, 3, ldexp(1, power), .has_noise = true});
            DynpgConfig config = {algorithm,
                                  DYNPG_SAMPLED,
                                  0.7,
                                  .update = algorithm == DYNPG_DYNPG,
                                  .actor = DYNPG_EXPECTED_ACTOR,
                                  .baseline = true,
                                  .epsilon = ldexp(0.01, power),
                                  .stop.interactions = 1000000};
            g_autoptr(Trial) trial = trial_run(model, config, 0);
            g_assert_cmpfloat(trial->result.point[DYNPG_GAP], <,
                              0.05 * g_array_index(trial->points, double, DYNPG_GAP));
        }
}

TEST(extremes, sampled_defaults_learn_with_any_discount_budget_or_batch)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, 0, 1, 1], [0, 1, 0, 1, 0]]}");
    const DynpgConfig cases[] = {{.gamma = 0.9999, .stop.interactions = 1000000},
                                 {.gamma = 0.9, .stop.interactions = 1000},
                                 {.gamma = 0.5, .batch = 1, .stop.interactions = 10000}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DynpgConfig config = cases[i];
        config.gradient = DYNPG_SAMPLED;
        config.update = DYNPG_NATURAL;
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        g_assert_cmpfloat(trial->result.probabilities[0], >, 0.9);
    }
}

TEST(extremes, pg_goes_on_while_its_gap_falls)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, 0, 1, 1e9], [0, 1, 0, 1, 0]]}");
    g_autoptr(Trial) trial = trial_run(model, (DynpgConfig){DYNPG_PG, .gamma = 0.99}, 0);
    g_assert_cmpfloat(trial->result.point[DYNPG_GAP], <=, 0.01);
}

TEST(extremes, seconds_and_cancelling_close_the_trace)
{
    g_autoptr(Model) model = ring_model(10);
    DynpgConfig config = {DYNPG_PG, DYNPG_SAMPLED, 0.9, .schedule = {DYNPG_CONSTANT, 0.01}, .stop.seconds = 0.01};
    g_autoptr(Trial) timed = trial_run(model, config, 0);
    g_assert_cmpint(dynpg_run_stop_reason(timed->run), ==, DYNPG_STOP_SECONDS);
    g_assert_cmpfloat(timed->result.point[DYNPG_SECONDS], >=, 0.01);

    config.stop.seconds = 1e6;
    g_autoptr(Trial) cancelled = trial_new(model, config, 0);
    g_assert_cmpint(trial_advance(cancelled, 100000, NULL), ==, DYNPG_OK);
    dynpg_run_cancel(cancelled->run);
    trial_finish(cancelled);
    g_assert_cmpint(dynpg_run_stop_reason(cancelled->run), ==, DYNPG_STOP_CANCELLED);
    const double *last = &g_array_index(cancelled->points, double, cancelled->points->len - DYNPG_COLUMNS);
    assert_near(last[DYNPG_INTERACTIONS], cancelled->result.point[DYNPG_INTERACTIONS], 0);
    g_assert_cmpfloat(last[DYNPG_INTERACTIONS], >, last[DYNPG_INTERACTIONS - DYNPG_COLUMNS]);
}

TEST(extremes, a_rollout_beyond_all_memory_makes_no_run)
{
    g_autoptr(Model) model = ring_model(3);
    DynpgConfig config = {DYNPG_PG, DYNPG_SAMPLED, 0.9, .rollout = UINT64_C(1) << 61, .stop.steps = 1};
    g_autoptr(Trial) trial = trial_new(model, config, 0);
    g_assert_null(trial->run);
}
