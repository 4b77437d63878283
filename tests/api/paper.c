/* The paper's tools, through the API. */
#include "support/daemon.h"

#define STAY_OR_QUIT \
    "{'gamma': 0.5, 'states': ['s', 'end'], 'transitions': [['s', 'stay', 's', 1, 1], ['s', 'quit', 'end', 1, " \
    "3]]}"
#define JOB(fields) "{'mdp': 1, 'algorithm': 'dynpg', " fields "}"
#define CONSTANT "'schedule': {'kind': 'constant', 'step_size': 1, 'steps': 5}"

static json_t *dry_run(const Daemon *d, const char *spec)
{
    return expect(d, 200, (Call){"POST", "/jobs?dry_run=true", spec});
}

TEST(paper, a_dry_run_plans_and_stores_nothing)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", STAY_OR_QUIT);
    g_autoptr(json_t) horizon =
        dry_run(d, JOB("'schedule': {'kind': 'horizon', 'step_size': 3, 'steps': 10}, 'stop': {'steps': 30}"));
    assert_json(at(horizon, "plan.steps"), "[10, 15, 5]");
    assert_json(at(horizon, "plan.step_sizes.1"), "2");
    g_autoptr(json_t) automatic = dry_run(d, JOB("'epsilon': 0.1"));
    assert_json(at(automatic, "plan.total_steps"), "null");
    g_assert_cmpfloat(number_at(automatic, "plan.estimate.storage_bytes"), >, 0);
    g_autoptr(json_t) theory = dry_run(d, JOB("'epsilon': 0.01, 'schedule': {'kind': 'theory'}"));
    assert_json(at(theory, "plan.epochs"), "14");
    g_autoptr(json_t) list = get(d, "/jobs");
    assert_json(at(list, "total"), "0");
    g_autoptr(json_t) runs =
        get(d, "/jobs/%d/runs", run_job(d, JOB("'epsilon': 0.01, 'schedule': {'kind': 'theory'}")));
    assert_near(number_at(runs, "runs.0.steps"), number_at(theory, "plan.total_steps"), 0);

    expect_problem(d, 422, (Call){"POST", "/jobs", JOB("'epsilon': 1e-15, 'schedule': {'kind': 'theory'}")},
                   "steps in all|years|stop");
    expect_problem(
        d, 422, (Call){"POST", "/jobs", JOB("'gradient': 'sampled', 'schedule': {'kind': 'theory', 'delta': 0.1}")},
        "years");
    run_job(d, JOB("'epsilon': 1e-15, 'schedule': {'kind': 'theory'}, 'stop': {'steps': 10}"));
    run_job(
        d,
        JOB("'gradient': 'sampled', 'schedule': {'kind': 'theory', 'delta': 0.1}, 'stop': {'interactions': 1000}"));
}

TEST(paper, a_plan_beyond_float64_is_refused_by_its_cause)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
#define BRIEF_THEORY(fields, schedule) \
    JOB(fields ", 'stop': {'seconds': 0.01}, 'schedule': {'kind': 'theory'" schedule "}")
    run_job(d, BRIEF_THEORY("'gradient': 'sampled'", ", 'delta': 1e-28"));
    run_job(d, BRIEF_THEORY("'epsilon': 1e-250", ""));
    const char *const cases[][2] = {
        {BRIEF_THEORY("'gradient': 'sampled'", ", 'delta': 1e-100"), "schedule.delta|float64"},
        {BRIEF_THEORY("'gradient': 'sampled', 'epsilon': 1e-100", ", 'delta': 0.1"), "epsilon: |float64"},
        {BRIEF_THEORY("'epsilon': 1e-305", ""), "epsilon: |float64"},
        {BRIEF_THEORY("'epsilon': 5e-324", ""), "epsilon: |float64"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, 422, (Call){"POST", "/jobs", cases[i][0]}, cases[i][1]);
}

TEST(paper, the_decomposition_is_the_same_from_kept_or_repeated_policies)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    int plain = run_job(d, JOB(CONSTANT ", 'gradient': 'sampled', 'seeds': 2, 'stop': {'steps': 33}"));
    int keeping = run_job(
        d, JOB(CONSTANT ", 'gradient': 'sampled', 'seeds': 2, 'stop': {'steps': 33}, 'keep_policies': true"));
    g_autoptr(json_t) repeated = get(d, "/jobs/%d/decomposition?seed=1", plain);
    g_autoptr(json_t) kept = get(d, "/jobs/%d/decomposition?seed=1", keeping);
    assert_json(at(kept, "epochs"), "[0, 1, 2, 3, 4, 5, 6]");
    assert_near(number_at(kept, "truncation.bound.1"), 0.9 * 4 / 0.1, 1e-12);
    assert_near(number_at(kept, "overall.measured.5"), number_at(kept, "stationary_policy.gap_max"), 0);
    g_assert_cmpfloat(number_at(kept, "looped_policy.gap"), >, 0);
    json_object_set_new(kept, "looped_policy", json_null());
    g_assert_true(json_equal(kept, repeated));

    g_autoptr(json_t) last = get(d, "/jobs/%d/policy?epoch=5", keeping);
    g_autoptr(json_t) returned = get(d, "/jobs/%d/policy", plain);
    g_assert_true(json_equal(at(last, "probabilities"), at(returned, "probabilities")));
    expect_problem(d, 404, (Call){"GET", "/jobs/2/policy?epoch=6"}, "6 epochs");
    expect_problem(d, 409, (Call){"GET", "/jobs/1/policy?epoch=0"}, "keep_policies");

    g_autoptr(json_t) linear =
        get(d, "/jobs/%d/decomposition",
            run_job(d, JOB(CONSTANT ", 'features': {'aggregate': [0, 0, null]}, 'stop': {'epochs': 2}")));
    assert_json(at(linear, "approximation.measured.0"), "null");
    assert_near(number_at(linear, "approximation.bound.0"), number_at(linear, "overall.measured.0"), 0);
}

TEST(paper, every_form_of_features_and_init)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *const features[] = {
        "'one_hot'", "{'aggregate': {'good': 'a', 'worn': 'b'}}", "{'matrix': [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}",
        "{'matrix': [{'0': 0.5, '2': 0.5, '1': 0.5, '3': 0.5}, {'4': 0.6, '9': 0.8}, {'6': 1}]}",
        "{'matrix': {'good': [{'7': 1}], 'worn': {'run': {'0': 1}, 'sell': {'1': 1}}}}"};
    g_autoptr(json_t) tabular = get(d, "/jobs/%d/policy", run_job(d, JOB(CONSTANT ", 'stop': {'epochs': 3}")));
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        g_autoptr(json_t) linear = get(
            d, "/jobs/%d/policy", run_job(d, JOB(CONSTANT ", 'stop': {'epochs': 3}, 'features': %s"), features[i]));
        assert_near(number_at(linear, "probabilities.1.0"), number_at(tabular, "probabilities.1.0"), 1e-12);
    }
    const char *const starts[] = {"'policy': [[1], [0.25, 0.75], []]",
                                  "'logits': {'worn': {'run': 1.0986122886681098}}"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        int job = run_job(
            d, JOB("'init': {%s}, 'trace': {'policy': 'current', 'watch': [['worn', 'sell']], 'entropy': true}"),
            starts[i]);
        g_autoptr(json_t) trace = get(d, "/jobs/%d/trace", job);
        g_autoptr(json_t) summary = get(d, "/jobs/%d/summary", job);
        assert_near(number_at(trace, "watch.0.0"), 0.25, 1e-15);
        assert_near(number_at(summary, "watch.0.mean.-1"), 1, 0.01);
        assert_near(number_at(summary, "entropy.mean.0"), number_at(trace, "entropy.0"), 0);
    }
    g_autoptr(json_t) runs = get(
        d, "/jobs/%d/runs", run_job(d, JOB(CONSTANT ", 'init': {'std': 1}, 'seeds': 2, 'stop': {'epochs': 1}")));
    g_assert_cmpfloat(number_at(runs, "runs.0.value"), !=, number_at(runs, "runs.1.value"));
}

TEST(paper, finite_horizons_and_anyones_policy)
{
    g_autoptr(Daemon) d = daemon_running();
    expect_status(d, 201, (Call){"POST", "/mdps?gamma=1", STAY_OR_QUIT});
    g_autoptr(json_t) policy =
        get(d, "/jobs/%d/policy", run_job(d, "{'mdp': 1, 'algorithm': 'value_iteration', 'horizon': 3}"));
    assert_json(at(policy, "sequence"), "[[[1, 0], []], [[1, 0], []], [[0, 1], []]]");
    assert_json(at(policy, "values"), "[5, 0]");
    g_autoptr(json_t) unfinished =
        get(d, "/jobs/%d/policy",
            run_job(d, "{'mdp': 1, 'algorithm': 'value_iteration', 'horizon': 3, 'stop': {'epochs': 2}}"));
    assert_json(at(unfinished, "sequence"), "[[[0.5, 0.5], []], [[1, 0], []], [[0, 1], []]]");
    assert_json(at(unfinished, "probabilities"), "[[0.5, 0.5], []]");
    assert_json(at(unfinished, "epoch"), "null");
    g_autoptr(json_t) solution = get(d, "/mdps/1/solution?horizon=2");
    assert_json(at(solution, "values"), "[4, 0]");
    expect_problem(d, 422, (Call){"GET", "/mdps/1/solution"}, "horizon");
    expect_problem(d, 422, (Call){"POST", "/jobs", JOB("'epsilon': 1")}, "gamma|horizon");

    g_autoptr(json_t) staying =
        expect(d, 200, (Call){"POST", "/mdps/1/evaluate?gamma=0.5", "{'greedy': ['stay', null]}"});
    assert_json(at(staying, "q"), "[[2, 3], []]");
    assert_json(at(staying, "gap"), "1");
    g_autoptr(json_t) mixed =
        expect(d, 200, (Call){"POST", "/mdps/1/evaluate?gamma=0.5", "{'probabilities': [[0.5, 0.5], []]}"});
    assert_near(number_at(mixed, "value"), 2 / 0.75, 1e-15);
    expect_problem(d, 422, (Call){"POST", "/mdps/1/evaluate?gamma=0.5", "{'probabilities': [[0.5, 0.4], []]}"},
                   "state \"s\"|0.9");
    expect_problem(d, 422, (Call){"POST", "/mdps/1/evaluate?gamma=0.5", "{'greedy': {'s': 'jump'}}"}, "jump");
}

TEST(paper, the_lower_bound_has_its_optimal_values)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) solution = get(d, "/mdps/%d/solution", create(d, "/mdps", "{'generator': 'lower_bound'}"));
    for (size_t level = 1; level <= 9; level++) {
        assert_near(json_number_value(json_array_get(at(solution, "values"), level - 1)),
                    pow(0.98, 2 * (double)level), 1e-14);
        assert_near(json_number_value(json_array_get(at(solution, "values"), level + 8)),
                    pow(0.98, 2 * (double)level + 1), 1e-14);
    }
    g_autoptr(json_t) first = get(d, "/mdps/1");
    const char *const paths[] = {"/mdps/1/definition", "/mdps/1/definition?format=npz"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Reply) file = send_call(d, (Call){"GET", paths[i]});
        g_autoptr(json_t) again = expect(d, 201, (Call){"POST", "/mdps", file->body->str, file->body->len});
        g_assert_cmpstr(text_at(again, "hash"), ==, text_at(first, "hash"));
    }
    expect_problem(d, 422, (Call){"POST", "/jobs", JOB("'gradient': 'sampled'")}, "copies");
    expect_problem(d, 422, (Call){"POST", "/jobs", JOB(CONSTANT ", 'features': 'one_hot', 'stop': {'steps': 1}")},
                   "features|copies");
}

TEST(paper, combinations_without_a_meaning_are_refused)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *const cases[][2] = {
        {JOB("'features': 'one_hot', 'schedule': {'kind': 'theory'}"), "features|tables"},
        {JOB(CONSTANT ", 'features': 'one_hot'"), "stop|budget"},
        {JOB(CONSTANT ", 'features': 'one_hot', 'update': 'projected', 'stop': {'steps': 1}"), "update|features"},
        {JOB(CONSTANT ", 'features': {'matrix': [[1], [1, 2], [1]]}, 'stop': {'steps': 1}"), "worn|sell|as many"},
        {JOB("'entropy': 1, 'update': 'plain'"), "update|natural"},
        {JOB("'entropy': 1, 'stop': {'converged': true}"), "entropy|budget"},
        {JOB("'baseline': true"), "baseline|exact"},
        {JOB("'schedule': {'kind': 'theory'}, 'train_from': 'initial'"), "Assumption 4.5"},
        {JOB("'schedule': {'kind': 'theory'}, 'gradient': 'sampled'"), "schedule.delta|missing"},
        {JOB("'schedule': {'tolerance': 0.1}"), "tolerance|auto"},
        {JOB("'init': {'std': 1, 'logits': {}}"), "one of"},
        {JOB("'trace': {'watch': [['good', 'sell']]}"), "trace.watch|sell"},
        {"{'mdp': 1, 'algorithm': 'policy_iteration', 'horizon': 3}", "horizon|sequence"},
        {"{'mdp': 1, 'algorithm': 'pg', 'gradient': 'sampled', 'gamma': 0.9999999}", "rollout|its default"},
        {"{'mdp': 1, 'algorithm': 'policy_iteration', 'entropy': 1}",
         "entropy|only dynpg, pg, dynac, |and trpo take gradient steps"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, 422, (Call){"POST", "/jobs", cases[i][0]}, cases[i][1]);
}
