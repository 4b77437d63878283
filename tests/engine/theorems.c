/* The paper's guarantees, on tiny random MDPs. */
#include "dynpg/analysis.h"
#include "dynpg/plan.h"
#include "engine/fixtures.h"
#include "engine/solve/bellman.h"

TEST(theorems, schedules_by_hand)
{
    /* R* = 2, |A| = 2, ‖1/μ‖ = 2 and γ = ¼. */
    g_autoptr(Model) model =
        model_from("{'states': 2, 'transitions': [[0, 0, 1, 1, -2], [0, 1, 0, 1, 1], [1, 0, 0, 1, 0]]}");
    DynpgConfig config = {.gamma = 0.25, .epsilon = 0.5, .schedule = {DYNPG_THEORY, .error = DYNPG_VALUE_ERROR}};
    /* D.6: H = ⌈log_γ(0.375/4)⌉ = 2, and the sum is √(¾·¼) + √(15/16). */
    double sum = sqrt(0.1875) + sqrt(0.9375), errors[] = {0.25 / sum * sqrt(3), 0.25 / sum * sqrt(0.9375)};
    DynpgTimetable value = dynpg_timetable(&config, &model->mdp);
    assert_near(value.epochs, 2, 0);
    assert_near(dynpg_timetable_epoch(&value, 1).step_size, 1 / (2 * 2 * 1.25), 1e-16);
    assert_near(dynpg_timetable_epoch(&value, 0).steps, ceil(4 * 2 * 4 * 2 / errors[0]), 0);
    assert_near(dynpg_timetable_epoch(&value, 1).steps, ceil(4 * 2 * 1.25 * 4 * 2 / errors[1]), 0);

    /* D.8: H = ⌈log_γ(0.28125/12)⌉ = 3, and ε_H = 1/16. */
    config.schedule.error = DYNPG_OVERALL_ERROR;
    DynpgTimetable overall = dynpg_timetable(&config, &model->mdp);
    double horizon = 1 + 0.25 + 0.0625 + 0.015625;
    assert_near(overall.epochs, 4, 0);
    assert_near(dynpg_timetable_epoch(&overall, 3).steps, 4 * 2 * horizon * 4 * 2 * 16, 1);

    /* D.14 */
    config.gradient = DYNPG_SAMPLED;
    config.schedule.delta = 0.1;
    DynpgEpochPlan last = dynpg_timetable_epoch(&overall, 3);
    double steps = pow(12 * 4 * 4 * horizon * 2 * 16 / 0.1 * 2, 2);
    assert_near(last.steps / steps, 1, 1e-9);
    assert_near(last.step_size * 2 * horizon * 2 * sqrt(steps), 1, 1e-9);
    assert_near(last.batch / (5 * 4 * 16 * pow(steps, 3) / 0.01), 1, 1e-9);
}

/* The errors after each number of epochs, from 0 to all. */
static GArray *decompose(const Trial *trial)
{
    size_t epochs = (size_t)trial->result.point[DYNPG_EPOCHS];
    GArray *rows = g_array_set_size(g_array_new(false, false, sizeof(DynpgErrors)), (guint)epochs + 1);
    DynpgDecomposition *terms = dynpg_decomposition_create(trial->mdp, trial->solution);
    for (size_t h = 0; h <= epochs; h++) {
        const double *policy = h < epochs ? trial->result.kept + h * trial->mdp->pair_count : NULL;
        g_assert_cmpint(dynpg_decomposition_add(terms, policy, NULL, &g_array_index(rows, DynpgErrors, h)), ==,
                        DYNPG_OK);
    }
    dynpg_decomposition_free(terms);
    return rows;
}

TEST(theorems, 4_6_and_4_8_hold)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(Model) model = random_model(seed, (Sizes){2 + seed % 2, 3, 2, 1, .ends = seed % 3 == 0});
        DynpgConfig config = {.gamma = 0.3 + 0.1 * (seed % 4),
                              .epsilon = 0.1,
                              .schedule = {DYNPG_THEORY, .error = seed / 6},
                              .keep_policies = true};
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        g_autoptr(GArray) rows = decompose(trial);
        DynpgTimetable plan = dynpg_timetable(&config, &model->mdp);
        double total = 0,
               scale = 4 * plan.reward * plan.actions * plan.actions * plan.inverse_mass / (1 - config.gamma);
        g_assert_cmpfloat(plan.epochs, ==, rows->len - 1);
        for (guint h = 0; h + 1 < rows->len; h++) {
            double steps = dynpg_timetable_epoch(&plan, h).steps;
            g_assert_cmpfloat(g_array_index(rows, DynpgErrors, h).epoch_error, <=,
                              scale * (1 - pow(config.gamma, h + 1)) / steps);
            total += steps;
        }
        assert_near(trial->result.point[DYNPG_STEPS], total, 0);
        bool is_overall = config.schedule.error == DYNPG_OVERALL_ERROR;
        g_assert_cmpfloat(is_overall ? trial->result.point[DYNPG_GAP_MAX]
                                     : g_array_index(rows, DynpgErrors, rows->len - 1).measured[DYNPG_VALUE_TERM],
                          <=, 0.1);
    }
}

TEST(theorems, proposition_4_1_holds)
{
    for (uint32_t seed = 0; seed < 40; seed++) {
        g_autoptr(Model) model =
            random_model(seed, (Sizes){3 + seed % 5, 4, 3, 1, .ends = seed % 3 == 0, .has_noise = true});
        DynpgConfig config = {seed % 4 < 2 ? DYNPG_DYNPG : DYNPG_DYNAC,
                              seed % 2,
                              0.1 + 0.02 * seed,
                              .schedule = {DYNPG_CONSTANT, 2, 1 + seed},
                              .keep_policies = true,
                              .stop.epochs = 12};
        g_autoptr(Trial) trial = trial_run(model, config, seed);
        g_autoptr(GArray) rows = decompose(trial);
        for (guint h = 0; h + 1 < rows->len; h++) {
            const DynpgErrors *errors = &g_array_index(rows, DynpgErrors, h);
            const double *measured = errors->measured;
            for (size_t term = 0; term < DYNPG_TERMS; term++)
                g_assert_cmpfloat(measured[term], <=, errors->bound[term] + 1e-12);
            g_assert_cmpfloat(measured[DYNPG_OVERALL], <=,
                              measured[DYNPG_TRUNCATION] + measured[DYNPG_OPTIMISATION] +
                                  measured[DYNPG_STATIONARY] + 1e-12);
        }
        assert_near(g_array_index(rows, DynpgErrors, 11).measured[DYNPG_OVERALL],
                    trial->result.point[DYNPG_GAP_MAX], 0);
    }
}

TEST(theorems, the_errors_and_the_loop_by_hand)
{
    /* γ = ½ and V* = 4. π_0 pays 1 and π_1 pays 2, so V_1 = 1 and V_2 = 2.5, beside V*_1 = 2. */
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, 0, 1, 2], [0, 1, 0, 1, 0]]}");
    g_autoptr(Trial) trial = trial_new(model, (DynpgConfig){.gamma = 0.5}, 0);
    trial->result = (DynpgResult){.point[DYNPG_EPOCHS] = 2, .kept = (double[]){0.5, 0.5, 1, 0}};
    g_autoptr(GArray) rows = decompose(trial);
    const DynpgErrors *errors = &g_array_index(rows, DynpgErrors, 1);
    const double measured[] = {2, 1, 3, 3, 0}, bounds[] = {2, 1, 3, 3, 6};
    for (size_t term = 0; term < DYNPG_TERMS; term++) {
        assert_near(errors->measured[term], measured[term], 1e-15);
        assert_near(errors->bound[term], bounds[term], 1e-15);
    }
    assert_near(g_array_index(rows, DynpgErrors, 2).bound[DYNPG_OPTIMISATION], 0.5, 1e-15);
    DynpgScore loop;
    g_assert_cmpint(dynpg_evaluate_loop(trial->mdp, trial->solution, trial->result.kept, 2, NULL, &loop), ==,
                    DYNPG_OK);
    assert_near(loop.value, 2.5 / 0.75, 1e-14);
}

static bool count_polls(void *polls)
{
    ++*(uint64_t *)polls;
    return false;
}

TEST(theorems, a_loop_of_one_policy_is_worth_that_policy_and_takes_only_as_long_as_the_chain_mixes)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        double gamma = seed % 3 ? 0.999999 : 0.9;
        g_autoptr(Model) model = random_model(seed, (Sizes){12, 3, 6, 1, .ends = seed % 2});
        g_autoptr(Trial) trial = trial_new(model, (DynpgConfig){.gamma = gamma}, 0);
        const DynpgMdp *mdp = trial->mdp;
        g_autofree double *twice = g_new(double, 2 * (size_t)mdp->pair_count);
        uniform_policy(mdp, twice);
        uniform_policy(mdp, twice + mdp->pair_count);
        g_autofree double *values = reference_values(mdp, gamma, twice);
        double expected = dot(mdp->initial, values, mdp->state_count);
        uint64_t polls = 0;
        DynpgScore loop;
        g_assert_cmpint(dynpg_evaluate_loop(mdp, trial->solution, twice, 2,
                                            &(DynpgHost){&polls, .interrupted = count_polls}, &loop),
                        ==, DYNPG_OK);
        assert_near(loop.value, expected, 1e-14 / (1 - gamma) * (1 + fabs(expected)));
        g_assert_cmpuint(polls, <, 20000);
    }
}
