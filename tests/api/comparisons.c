/* Jobs beside each other, and curves that never credit early. */
#include "support/team.h"

#define SAMPLED "'gradient': 'sampled', 'seeds': 9"

static Daemon *daemon_with_models(void)
{
    Daemon *d = daemon_running();
    create(d, "/mdps", "{'generator': 'frozen_lake', 'gamma': 0.9}");
    create(d, "/mdps", "{'generator': 'river_swim', 'gamma': 0.9}");
    create(d, "/mdps", "{'generator': 'river_swim', 'gamma': 0.9}");
    return d;
}

static int run_experiment(const Daemon *d, const char *body)
{
    int id = create(d, "/experiments", "%s", body);
    json_decref(await_experiment(d, id, "succeeded"));
    return id;
}

static void assert_rows(const json_t *table, const char *path, const char *expected)
{
    assert_each(at(table, "jobs"), path, expected);
}

TEST(comparisons, a_gap_is_held_only_against_one_of_the_same_problem)
{
    g_autoptr(Daemon) d = daemon_with_models();
    run_experiment(d, "{'base': {'algorithm': 'dynpg', " SAMPLED
                      "}, 'sweep': {'mdp': [1, 2], 'stop.interactions': [1e3, 1e5]}}");
    g_autoptr(json_t) table = get(d, "/experiments/1/comparison?baseline=2");
    assert_json(at(table, "swept"), "['mdp', 'stop.interactions']");
    g_assert_cmpuint(json_array_size(at(table, "fields")), >, 2);
    assert_rows(table, "baseline", "[2, 2, 4, 4]");
    g_autoptr(json_t) river = get(d, "/comparison?jobs=3,4&baseline=4");
    assert_near(number_at(table, "jobs.2.beats_baseline"), number_at(river, "jobs.0.beats_baseline"), 0);

    /* MDP 3 is MDP 2 once more. */
    run_job(d, "{'mdp': 3, 'algorithm': 'pg'}");
    run_job(d, "{'mdp': 2, 'algorithm': 'pg', 'gamma': 0.5}");
    g_autoptr(json_t) mixed = get(d, "/comparison?jobs=3,5,6,2");
    assert_rows(mixed, "baseline", "[3, 3, null, null]");
    assert_json(at(mixed, "jobs.2.beats_baseline"), "null");
    assert_json(at(mixed, "jobs.1.interactions_used"), "null");
    assert_json(at(mixed, "jobs.1.interactions_to_epsilon.median"), "null");
    assert_json(at(mixed, "jobs.1.stop_reasons"), "{'converged': 1}");
}

TEST(comparisons, gaps_that_cannot_be_told_from_0_tie)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'combination_lock', 'gamma': 0.7, 'params': {'states': 120}}");
    run_experiment(d, "{'base': {'mdp': 1, 'algorithm': 'value_iteration'}, 'sweep': {'stop.steps': [9, 200]}}");
    g_autoptr(json_t) table = get(d, "/experiments/1/comparison");
    g_assert_cmpfloat(number_at(table, "jobs.0.gap.mean"), >, number_at(table, "jobs.1.gap.mean"));
    assert_rows(table, "beats_baseline", "[0.5, 0.5]");
    g_autoptr(json_t) worst = get(d, "/experiments/1/comparison?metric=gap_max");
    assert_near(number_at(worst, "jobs.1.beats_baseline"), 1, 0);
}

TEST(comparisons, within_counts_the_returned_policies)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", COMMITTAL);
    run_job(
        d,
        "{'mdp': 1, 'algorithm': 'dynpg', 'gradient': 'sampled', 'seeds': 101, 'epsilon': 0.01, 'schedule': "
        "{'kind': "
        "'horizon', 'step_size': 2, 'steps': 45}, 'stop': {'interactions': 1200}, 'trace': {'policy': 'current'}}");
    g_autoptr(json_t) runs = get(d, "/jobs/1/runs");
    double within = 0, closed = 0, fewer_steps = 0;
    g_autoptr(json_t) table = get(d, "/comparison?jobs=1");
    const json_t *row = at(table, "jobs.0");
    for (int i = 0; i < 101; i++) {
        within += number_at(runs, text_of("runs.%d.gap", i)) <= 0.01;
        closed += number_at(runs, text_of("runs.%d.closed", i)) / 101;
        fewer_steps += number_at(runs, text_of("runs.%d.steps", i)) < number_at(row, "steps_used");
    }
    assert_near(number_at(row, "within"), within, 0);
    g_assert_cmpfloat(number_at(row, "reached"), >, within);
    g_assert_cmpfloat(fewer_steps, <=, 50);
    assert_near(number_at(row, "interactions_used"), 1200, 4);
    assert_near(number_at(row, "closed.mean"), closed, 1e-12);
    assert_near(number_at(row, "closed.ci_low"), 1 - number_at(row, "gap.ci_high") / number_at(row, "uniform_gap"),
                1e-15);
    g_autoptr(json_t) by_maximum = get(d, "/comparison?jobs=1&metric=gap_max");
    g_assert_true(json_equal(at(by_maximum, "jobs.0.closed"), at(row, "closed")));
}

static double first_change(const json_t *x, const json_t *curve)
{
    size_t place = 0;
    while (json_equal(json_array_get(curve, place), json_array_get(curve, 0)))
        place++;
    return json_number_value(json_array_get(x, place));
}

/* An epoch takes 12 pairs times 1025 draws. */
TEST(comparisons, an_epoch_is_not_credited_before_it_has_ended)
{
    g_autoptr(Daemon) d = daemon_with_models();
    run_job(d, "{'mdp': 2, 'algorithm': 'dynac', " SAMPLED
               ", 'critic_samples': 1025, 'stop': {'epochs': 3}, 'trace': {'every': 1000}}");
    g_autoptr(json_t) nearest = get(d, "/jobs/1/summary");
    g_autoptr(json_t) strict = get(d, "/jobs/1/summary?strict=true");
    assert_near(first_change(at(nearest, "x"), at(nearest, "gap.mean")), 12000, 0);
    assert_near(first_change(at(strict, "x"), at(strict, "gap.mean")), 13000, 0);
    g_autoptr(json_t) zoomed = get(d, "/comparison?jobs=1&points=5&from=12100&to=12500");
    assert_near(first_change(at(zoomed, "x"), at(zoomed, "jobs.0.curves.mean")), 12300, 0);
    g_autoptr(json_t) decades = get(d, "/comparison?jobs=1&points=5&to=1e4&scale=log");
    assert_near(number_at(decades, "x.2"), 100, 1e-9);

    g_autoptr(json_t) between = get(d, "/jobs/1/trace?from=13000&to=14000&neighbours=true");
    assert_json(at(between, "interactions"), "[12300, 24600]");
    g_autoptr(json_t) ends = get(d, "/jobs/1/summary?from=36500&neighbours=true");
    assert_json(at(ends, "x"), "[36000, 36900]");
}

TEST(comparisons, an_agreement_says_what_was_compared)
{
    g_autoptr(Daemon) d = daemon_with_models();
    run_experiment(d, "{'name': 'Seeds', 'view': {'show': 'reached'}, 'base': {'mdp': 1, " SAMPLED_PG
                      ", 'stop': {'steps': 9}}, 'sweep': "
                      "{'first_seed': [0, 1, 2, 3, 4]}}");
    expect_status(d, 200, (Call){"PATCH", "/jobs/1", "{'name': 'first'}"});
    g_autoptr(json_t) again =
        await_experiment(d, create_as(d, NULL, "/experiments/1/reproduce", NULL), "succeeded");
    assert_json(at(again, "name"), "'Seeds again'");
    assert_json(at(again, "view"), "{'show': 'reached'}");
    g_autoptr(json_t) table = get(d, "/experiments/2/comparison");
    assert_json(at(table, "swept"), "['first_seed']");
    g_autoptr(json_t) whole = get(d, "/experiments/2/agreement");
    assert_json(at(whole, "agrees"), "true");
    assert_json(at(whole, "jobs.0"),
                "{'job': 6, 'original': 1, 'name': 'first', 'agrees': true, 'outcome': 'agrees', 'reason': null}");

    expect_status(d, 204, (Call){"DELETE", "/jobs/10"});
    g_autoptr(json_t) partial = get(d, "/experiments/2/agreement");
    assert_json(at(partial, "agrees"), "null");
    expect_status(d, 200, (Call){"POST", "/jobs/2/extend", "{'stop': {'steps': 20}}"});
    expect_status(d, 200, (Call){"POST", "/jobs/3/extend", "{'seeds': 2}"});
    expect_status(d, 204, (Call){"DELETE", "/jobs/4"});
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(json_t) rest = get(d, "/experiments/2/agreement");
    assert_json(at(rest, "agrees"), "null");
    assert_json(at(rest, "compared"), "2");
    assert_rows(rest, "job", "[6, 7, 8, 9, null]");
    assert_rows(rest, "outcome", "['agrees', 'not_compared', 'agrees', 'not_compared', 'not_compared']");
    assert_contains(text_at(rest, "jobs.1.reason"), "extended");
}

TEST(comparisons, a_bundle_keeps_the_view_and_what_was_swept)
{
    g_autoptr(Daemon) d = daemon_with_models();
    run_experiment(d,
                   "{'view': {'show': 'reached'}, 'base': {'mdp': 1, 'algorithm': 'dynpg', " SAMPLED "}, 'sweep': "
                   "{'stop.interactions': [1e3, 1e4]}}");
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    g_autoptr(json_t) copy =
        expect(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    assert_json(at(copy, "view"), "{'show': 'reached'}");
    g_autoptr(json_t) table = get(d, "/experiments/2/comparison");
    g_autoptr(json_t) both = get(d, "/comparison?jobs=2,4");
    assert_json(at(table, "swept"), "['stop.interactions']");
    g_assert_true(json_equal(at(both, "jobs.0.closed"), at(both, "jobs.1.closed")));
}

TEST(comparisons, equal_models_are_one_mdp)
{
    g_autoptr(Daemon) d = daemon_with_models();
    create(d, "/mdps", "{'generator': 'river_swim', 'gamma': 0.8}");
    run_experiment(d, "{'base': {'algorithm': 'policy_iteration'}, 'sweep': {'mdp': [2, 3, 4]}}");
    g_autoptr(json_t) equal = get(d, "/comparison?jobs=1,2");
    assert_json(at(equal, "fields"), "[]");
    g_autoptr(json_t) all = get(d, "/experiments/1/comparison");
    assert_json(at(all, "swept"), "['mdp']");
    assert_rows(all, "differs.mdp", "[2, 2, 4]");
}

TEST(comparisons, deleted_jobs_are_left_out_and_named)
{
    g_autoptr(Daemon) d = daemon_with_models();
    run_experiment(
        d, "{'base': {'mdp': 2, 'algorithm': 'dynpg', 'tags': ['paper']}, 'sweep': {'stop.epochs': [1, 2, 3]}}");
    expect_status(d, 204, (Call){"DELETE", "/jobs/1"});
    const char *const paths[] = {"/comparison?jobs=1,2,3&baseline=1&points=3",
                                 "/experiments/1/comparison?baseline=1", "/comparison?tag=paper&baseline=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(json_t) table = get(d, "%s", paths[i]);
        assert_json(at(table, "missing"), "[1]");
        assert_rows(table, "job", "[2, 3]");
        assert_rows(table, "baseline", "[2, 2]");
    }
    g_autoptr(json_t) narrowed = get(d, "/comparison?tag=paper&where=stop.epochs=3");
    assert_rows(narrowed, "job", "[3]");
    expect_problem(d, 404, (Call){"GET", "/comparison?jobs=1"}, "job 1");
    expect_problem(d, 404, (Call){"GET", "/comparison?jobs=2,4"}, "job 4");
    expect_fault(d, 422, (Call){"GET", "/comparison?jobs=2&baseline=3"}, "baseline");
    expect_fault(d, 422, (Call){"GET", "/comparison?tag=none"}, "tag");
}

TEST(comparisons, whole_places_of_the_curves_are_exact)
{
    g_autoptr(Daemon) d = daemon_with_models();
    run_job(d, "{'mdp': 2, " SAMPLED_PG ", 'stop': {'interactions': 1200}}");
    g_autoptr(json_t) table = get(d, "/comparison?jobs=1&points=121&to=1200");
    for (int i = 0; i <= 120; i++)
        assert_near(number_at(table, text_of("x.%d", i)), 10 * i, 0);
}
