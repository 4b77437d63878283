/* Policies with a horizon, weights, and the columns that a trace can add. */
#include "support/json_out.h"
#include "support/team.h"

/* Waiting pays 1 and goes on; selling pays 3 and ends. */
#define SHOP \
    "{'gamma': 1, 'states': ['shop'], 'transitions': [['shop', 'wait', 'shop', 1, 1], ['shop', 'sell', null, 1, " \
    "3]]}"
#define STEADY "'schedule': {'kind': 'constant', 'step_size': 0.5}, 'stop': {'steps': 20}"

static json_t *evaluate(const Daemon *d, int horizon, const char *body)
{
    return expect(d, 200, (Call){"POST", text_of("/mdps/1/evaluate?horizon=%d", horizon), body});
}

/* Returns the copy of the experiment's only job. */
static int export_and_import(const Daemon *d, int experiment)
{
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", text_of("/experiments/%d/bundle", experiment)});
    g_autoptr(json_t) copy =
        expect(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    return (int)number_at(copy, "jobs.0");
}

static void run_as_experiment(const Daemon *d, const char *spec)
{
    json_decref(await_experiment(d, create(d, "/experiments", "{'jobs': [%s]}", spec), "succeeded"));
}

TEST(policies, one_is_evaluated_over_a_horizon)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", SHOP);
    g_autoptr(json_t) waiting = evaluate(d, 3, "{'greedy': ['wait']}");
    assert_json(at(waiting, "value"), "3");
    assert_json(at(waiting, "gap"), "2");
    g_autoptr(json_t) best = evaluate(d, 3, "{'sequence': [[[1, 0]], [[1, 0]], {'shop': {'sell': 1}}]}");
    assert_json(at(best, "q"), "[[5, 3]]");
    assert_json(at(best, "closed"), "1");
    g_autoptr(json_t) reversed = evaluate(d, 3, "{'sequence': [[[0, 1]], [[1, 0]], [[1, 0]]]}");
    assert_json(at(reversed, "value"), "3");

    const char *two = "{'sequence': [[[1, 0]], [[1, 1]]]}";
    expect_problem(d, 422, (Call){"POST", "/mdps/1/evaluate?gamma=0.5", two}, "sequence: |?horizon=2");
    expect_problem(d, 422, (Call){"POST", "/mdps/1/evaluate?horizon=3", two}, "sequence: |?horizon=2");
    expect_problem(d, 422, (Call){"POST", "/mdps/1/evaluate?horizon=2", two}, "sequence: time 1: state|shop");
    expect_problem(d, 422, (Call){"POST", "/mdps/1/evaluate?horizon=2", "{'sequence': 1}"}, "sequence: |a list");
}

TEST(policies, a_sequence_is_scored_as_its_run_was)
{
    const char *const methods[] = {"'algorithm': 'pg', " STEADY, "'algorithm': 'npg', " STEADY,
                                   SAMPLED_PG ", 'stop': {'interactions': 300}", "'algorithm': 'dynac'",
                                   "'algorithm': 'dynpg', 'stop': {'epochs': 2}"};
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", SHOP);
    for (int i = 0; i < (int)G_N_ELEMENTS(methods); i++) {
        int job = 2 * i + 1;
        run_as_experiment(d, text_of("{'mdp': 1, 'horizon': 4, %s}", methods[i]));
        g_autoptr(json_t) policy = get(d, "/jobs/%d/policy", job);
        g_autoptr(json_t) last_step = get(d, "/jobs/%d/policy?epoch=0", job);
        g_assert_true(json_equal(at(policy, "probabilities"), at(policy, "sequence.0")));
        g_assert_true(json_equal(at(last_step, "probabilities"), at(policy, "sequence.3")));
        g_assert_false(json_equal(at(policy, "sequence.0"), at(policy, "sequence.3")));
        expect_status(d, 404, (Call){"GET", text_of("/jobs/%d/policy?epoch=4", job)});

        g_autofree char *text = json_to_text(policy);
        g_autoptr(json_t) score = evaluate(d, 4, text);
        g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
        assert_near(number_at(score, "gap"), number_at(runs, "runs.0.gap"), 1e-12);
        assert_near(number_at(score, "gap_max"), number_at(runs, "runs.0.gap_max"), 1e-12);
        assert_near(number_at(score, "values.0"), number_at(policy, "values.0"), 1e-12);
        assert_same_results(d, job, d, export_and_import(d, job), "");
    }
}

#define LINEAR "'mdp': 1, 'features': {'matrix': [[[1, 0]], [[2, 1], [0, -1]], []]}, 'init': {'std': 1}, 'seeds': 2"

TEST(policies, the_weights_give_the_policy)
{
    const char *const methods[] = {"'algorithm': 'pg', " STEADY,
                                   "'algorithm': 'dynpg', 'keep_policies': true, 'schedule': {'kind': 'constant', "
                                   "'step_size': 0.5, 'steps': 3}, 'stop': {'steps': 10}"};
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    for (int i = 0; i < (int)G_N_ELEMENTS(methods); i++) {
        int job = 2 * i + 1;
        run_as_experiment(d, text_of("{" LINEAR ", %s}", methods[i]));
        int copy = export_and_import(d, job);
        for (int seed = 0; seed < 2; seed++) {
            g_autoptr(json_t) weights = get(d, "/jobs/%d/weights?seed=%d", job, seed);
            g_autoptr(json_t) policy = get(d, "/jobs/%d/policy?seed=%d", job, seed);
            double lead = 2 * number_at(weights, "weights.0") + 2 * number_at(weights, "weights.1");
            assert_near(number_at(policy, "probabilities.1.0"), 1 / (1 + exp(-lead)), 1e-14);
            g_autoptr(json_t) imported = get(d, "/jobs/%d/weights?seed=%d", copy, seed);
            g_assert_true(json_equal(weights, imported));
        }
    }
    g_autoptr(json_t) weights = get(d, "/jobs/1/weights");
    g_autofree char *second = json_to_text(at(weights, "weights.1"));
    g_autoptr(Reply) table = send_call(d, (Call){"GET", "/jobs/1/weights?format=csv"});
    g_assert_true(g_str_has_prefix(table->body->str, "feature,weight\n0,"));
    g_assert_true(g_str_has_suffix(table->body->str, text_of("\n1,%s\n", second)));
    expect_problem(d, 409, (Call){"GET", text_of("/jobs/%d/weights", run_job(d, QUICK_JOB))}, "no features");
}

TEST(policies, every_added_column_has_its_name)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *const columns[] = {"entropy", "optimal_probability", "gradient_norm", "regularised_gap"};
    const char *job = "{'mdp': 1, 'algorithm': 'pg', 'entropy': 0.1, " STEADY ", 'trace': {'every': 1";
    run_as_experiment(d, text_of("%s, 'entropy': true, 'optimal_probability': true, 'gradient_norm': true, "
                                 "'regularised_gap': true, 'watch': [['worn', 'sell']]}}",
                                 job));
    assert_same_results(d, 1, d, export_and_import(d, 1), "");
    g_autoptr(json_t) all = get(d, "/jobs/1/trace");
    g_autoptr(json_t) summary = get(d, "/jobs/1/summary");
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_autoptr(json_t) alone = get(d, "/jobs/%d/trace", run_job(d, "%s, '%s': true}}", job, columns[i]));
        g_assert_true(json_equal(at(all, columns[i]), at(alone, columns[i])));
        g_assert_true(json_equal(at(all, columns[i]), at(at(summary, columns[i]), "median")));
    }
    g_autoptr(Reply) table = send_call(d, (Call){"GET", "/jobs/1/trace?format=csv"});
    assert_contains(table->body->str, "\"gradient_norm\",\"regularised_gap\",\"watch_0\"\n");
}
