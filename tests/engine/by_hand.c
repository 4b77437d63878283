/* Values that were worked out with pencil and paper. */
#include "dynpg/plan.h"
#include "engine/fixtures.h"

/* In state 0, "stay" pays 1 and stays; "quit" pays 3 and ends. */
#define STAY_OR_QUIT "{'states': 1, 'transitions': [[0, 'stay', 0, 1, 1], [0, 'quit', null, 1, 3]]}"

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

TEST(by_hand, optimal_values)
{
    g_autoptr(Model) model = model_from(STAY_OR_QUIT);
    const struct {
        double gamma, value;
        uint32_t action;
    } cases[] = {{0, 3, 1}, {0.5, 3, 1}, {0.75, 4, 0}, {0.9999, 10000, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DynpgSolution *solution;
        g_assert_cmpint(dynpg_solve(&model->mdp, cases[i].gamma, 0, NULL, &solution), ==, DYNPG_OK);
        assert_near(solution->values[0], cases[i].value, 1e-12 * cases[i].value);
        g_assert_cmpuint(solution->greedy[0], ==, cases[i].action);
        dynpg_solution_free(solution);
    }
}

TEST(by_hand, two_epochs_of_dynpg_and_dynac)
{
    g_autoptr(Model) model = model_from(STAY_OR_QUIT);
    /* From the uniform policy, a step of size 2 moves the two logits apart by Q(stay) − Q(quit). */
    double first = sigmoid(1 - 3), ahead = first * 1 + (1 - first) * 3, second = sigmoid(1 + 0.9 * ahead - 3);
    const DynpgAlgorithm algorithms[] = {DYNPG_DYNPG, DYNPG_DYNAC};
    for (size_t i = 0; i < 2; i++) {
        g_autoptr(Trial) trial = trial_run(
            model, (DynpgConfig){algorithms[i], .gamma = 0.9, .schedule = {DYNPG_CONSTANT, 2, 1}, .stop.epochs = 2},
            0);
        double value = (second + 3 * (1 - second)) / (1 - 0.9 * second);
        assert_near(trial->result.probabilities[0], second, 1e-15);
        assert_near(trial->result.point[DYNPG_VALUE], value, 1e-14);
        assert_near(trial->result.point[DYNPG_GAP], 10 - value, 1e-13);
        assert_near(trial->result.point[DYNPG_STEPS], 2, 0);
    }
}

TEST(by_hand, one_step_of_pg)
{
    g_autoptr(Model) model = model_from(STAY_OR_QUIT);
    /* The uniform policy has d = 1/0.55 and V = 2/0.55. */
    double visits = 1 / 0.55, difference = 1 + 0.9 * (2 / 0.55) - 3;
    DynpgConfig config = {DYNPG_PG, .gamma = 0.9, .schedule = {DYNPG_CONSTANT, 2}, .stop.steps = 1};
    g_autoptr(Trial) plain = trial_run(model, config, 0);
    assert_near(plain->result.probabilities[0], sigmoid(visits * difference), 1e-15);
    config.update = DYNPG_NATURAL;
    g_autoptr(Trial) natural = trial_run(model, config, 0);
    assert_near(natural->result.probabilities[0], sigmoid(2 * difference), 1e-15);
}

TEST(by_hand, an_unfinished_epoch_is_not_returned)
{
    g_autoptr(Model) model = model_from(STAY_OR_QUIT);
    g_autoptr(Trial) trial = trial_run(
        model, (DynpgConfig){DYNPG_DYNPG, .gamma = 0.9, .schedule = {DYNPG_CONSTANT, 2, 5}, .stop.steps = 4}, 0);
    assert_near(trial->result.probabilities[0], 0.5, 0);
    g_assert_cmpint(dynpg_run_stop_reason(trial->run), ==, DYNPG_STOP_STEPS);
}

TEST(by_hand, horizon_schedule)
{
    DynpgConfig config = {.gamma = 0.5, .schedule = {DYNPG_HORIZON, 3, 10}};
    DynpgTimetable timetable = {&config};
    const DynpgEpochPlan expected[] = {{3, 10}, {2, 15}, {3 / 1.75, 18}};
    for (uint64_t h = 0; h < 3; h++) {
        assert_near(dynpg_timetable_epoch(&timetable, h).step_size, expected[h].step_size, 1e-15);
        assert_near(dynpg_timetable_epoch(&timetable, h).steps, expected[h].steps, 0);
    }
}

TEST(by_hand, sampled_runs_count_their_interactions)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, 0, 1, 1], [0, 1, 0, 1, 0]]}");
    DynpgConfig config = {DYNPG_DYNPG, DYNPG_SAMPLED,   0.8, .schedule = {DYNPG_CONSTANT, 0.1, 5},
                          .batch = 2,  .stop.epochs = 3};
    g_autoptr(Trial) dynpg = trial_run(model, config, 0);
    assert_near(dynpg->result.point[DYNPG_INTERACTIONS], 2 * 5 * (1 + 2 + 3), 0);
    config.algorithm = DYNPG_DYNAC;
    config.critic_samples = 7;
    g_autoptr(Trial) dynac = trial_run(model, config, 0);
    assert_near(dynac->result.point[DYNPG_INTERACTIONS], 3 * 2 * 7, 0);
    /* 0.8⁴² is the first power below 1e-4, and the last episode is never cut. */
    config.algorithm = DYNPG_PG;
    config.stop = (DynpgStop){.interactions = 100};
    g_autoptr(Trial) pg = trial_run(model, config, 0);
    assert_near(pg->result.point[DYNPG_INTERACTIONS], 2 * 2 * 42, 0);
}

TEST(by_hand, grids_thin_out)
{
    DynpgGrid grid = {10, 2};
    const uint64_t marks[] = {10, 20, 30, 40, 60, 80, 120, 160, 240};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        g_assert_cmpuint(dynpg_grid_next(&grid, i ? marks[i - 1] : 0), ==, marks[i]);
}
