/* γ = 1 without a horizon, and policies that have no value there. */
#include "support/team.h"

/* From the hall, pacing costs 1 for ever, and leaving costs 2 once, on average. */
#define HALL \
    "{'gamma': 1, 'states': ['hall', 'porch'], 'initial': {'hall': 1}, 'transitions': [" \
    "['hall', 'pace', 'hall', 1, -1], ['hall', 'leave', 'porch', 1, -2, 30], ['porch', 'go', null, 1, 0]]}"
/* After one epoch the greedy policy paces, and after five it leaves. */
#define PACING "{'mdp': 1, 'algorithm': 'value_iteration', 'stop': {'epochs': 1}}"
#define LEAVING "{'mdp': 1, 'algorithm': 'value_iteration', 'keep_policies': true, 'stop': {'epochs': 5}}"
/* The noise makes about half of its seeds leave, and the others pace. */
#define MIXED \
    "{'mdp': 1, 'algorithm': 'psdp', 'gradient': 'sampled', 'seeds': 40, 'batch': 40, 'schedule': {'kind': " \
    "'constant'}, 'stop': {'epochs': 1}}"

TEST(undiscounted, a_model_that_need_not_end_is_refused_by_its_labels)
{
    const char *const cases[][2] = {
        {"['a', 'go', 'inn', 1, 0], ['inn', 'dig', 'inn', 1, -1], ['a', 'quit', null, 1, 0]",
         "no policy reaches an end|inn"},
        {"['a', 'go', 'inn', 1, 0], ['inn', 'stop', null, 1, 0], ['inn', 'grind', 'inn', 1, 1]",
         "inn|grind|positive"},
        {"['a', 'go', 'inn', 1, 0], ['inn', 'pay', null, 1, -1], ['inn', 'stay', 'inn', 1, 0]",
         "inn|stay|beats ending"},
    };
    g_autoptr(Daemon) d = daemon_running();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int mdp = create(d, "/mdps", "{'gamma': 1, 'states': ['a', 'inn'], 'transitions': [%s]}", cases[i][0]);
        const char *words = text_of("gamma: |%s|a discount below 1, or a horizon", cases[i][1]);
        const char *job = text_of("{'mdp': %d, 'algorithm': 'dynpg'", mdp);
        expect_problem(d, 422, (Call){"GET", text_of("/mdps/%d/solution", mdp)}, words);
        expect_problem(d, 422, (Call){"POST", text_of("/mdps/%d/evaluate", mdp), "{'greedy': {}}"}, words);
        expect_problem(d, 422, (Call){"POST", "/jobs", text_of("%s}", job)}, words);
        expect_problem(d, 422, (Call){"POST", "/jobs?dry_run=true", text_of("%s, 'episode_length': 5}", job)},
                       words);
        run_job(d, "%s, 'gamma': 0.5}", job);
        run_job(d, "%s, 'horizon': 3}", job);
    }
}

static void assert_all_learn(const Daemon *d, int mdp, const char *const *algorithms, double most_gap)
{
    for (size_t i = 0; algorithms[i]; i++) {
        g_test_message("%s", algorithms[i]);
        g_autoptr(json_t) job = get(d, "/jobs/%d", run_job(d, "{'mdp': %d, 'algorithm': %s}", mdp, algorithms[i]));
        g_assert_cmpfloat(number_at(job, "gap"), <=, most_gap);
    }
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the literals are joined */
#define SAMPLED(algorithm) (algorithm ", 'gradient': 'sampled', 'stop': {'interactions': 3e5}")

TEST(undiscounted, defaults_look_far_enough_to_see_that_ending_pays)
{
    const char *const algorithms[] = {"'dynpg'",
                                      "'dynac'",
                                      "'psdp'",
                                      "'value_iteration'",
                                      SAMPLED("'dynpg'"),
                                      SAMPLED("'dynac'"),
                                      SAMPLED("'pg'"),
                                      SAMPLED("'npg'"),
                                      SAMPLED("'ppo'"),
                                      SAMPLED("'q_learning'"),
                                      NULL};
    g_autoptr(Daemon) d = daemon_running();
    for (int cost = 2; cost <= 50; cost += 48) {
        int mdp = create(
            d, "/mdps", "{'gamma': 1, 'states': 1, 'transitions': [[0, 'stay', 0, 1, -1], [0, 'go', null, 1, %d]]}",
            -cost);
        assert_all_learn(d, mdp, algorithms, 0.05);
        g_autoptr(json_t) job = get(d, "/jobs/%d", run_job(d, "{'mdp': %d, 'algorithm': 'dynpg'}", mdp));
        assert_near(number_at(job, "spec.episode_length"), cost, 0);
    }
}

TEST(undiscounted, noise_does_not_make_a_stake_of_0_win)
{
    g_autoptr(GString) bets = g_string_new(NULL);
    for (int capital = 1; capital < 8; capital++)
        for (int stake = 0; stake <= MIN(capital, 8 - capital); stake++)
            g_string_append_printf(bets, "%s[%d, %d, %d, 0.4, %d], [%d, %d, %d, 0.6, 0]", bets->len ? ", " : "",
                                   capital, stake, capital + stake, capital + stake == 8, capital, stake,
                                   capital - stake);
    g_autoptr(Daemon) d = daemon_running();
    int mdp =
        create(d, "/mdps", "{'gamma': 1, 'states': 9, 'terminal_states': [0, 8], 'transitions': [%s]}", bets->str);
    assert_all_learn(d, mdp,
                     (const char *const[]){SAMPLED("'psdp', 'seeds': 5"), SAMPLED("'dynac', 'seeds': 5"),
                                           SAMPLED("'q_learning', 'seeds': 5"), NULL},
                     0.01);
}

TEST(undiscounted, greedy_policies_leave_a_free_loop_that_ties_at_0)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps",
           "{'gamma': 1, 'states': 3, 'transitions': [[0, 0, 1, 1, 0], [0, 1, 2, 1, -1], [1, 0, 0, 1, 0], [2, 0, "
           "null, 0.5, 1], [2, 0, 2, 0.5, 0]]}");
    assert_all_learn(d, 1,
                     (const char *const[]){"'psdp'", "'dynac', 'update': 'greedy'", "'value_iteration'",
                                           SAMPLED("'q_learning', 'seeds': 4"), NULL},
                     1e-9);
}

TEST(undiscounted, induction_is_refused_where_waiting_keeps_a_prize_without_its_price)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps",
           "{'gamma': 1, 'states': ['inn', 'road', 'jail'], 'transitions': [['inn', 'wait', 'inn', 1, 0], ['inn', "
           "'go', 'road', 1, 2], "
           "['inn', 'grab', 'jail', 1, 3], ['road', 'pay', null, 1, -1], ['jail', 'pay', null, 1, -5]]}");
    expect_problem(d, 422, (Call){"POST", "/jobs", "{'mdp': 1, 'algorithm': 'dynpg'}"},
                   "algorithm: |inn|policy_iteration");
    assert_all_learn(d, 1, (const char *const[]){"'pg'", "'npg'", "'policy_iteration'", NULL}, 0.01);
}

TEST(undiscounted, every_generator_takes_a_discount_of_1)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) list = get(d, "/generators");
    for (size_t i = 0; i < json_array_size(at(list, "generators")); i++) {
        int mdp =
            create(d, "/mdps", "{'generator': '%s', 'gamma': 1}", text_at(list, text_of("generators.%zu.name", i)));
        g_autoptr(Reply) solution = send_call(d, (Call){"GET", text_of("/mdps/%d/solution", mdp)});
        if (solution->status != 200)
            assert_contains(text_at(solution->json, "detail"), "a discount below 1, or a horizon");
    }
}

TEST(undiscounted, a_job_takes_the_length_of_episodes)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", HALL);
    g_autoptr(json_t) job = get(d, "/jobs/%d", run_job(d, QUICK_JOB));
    assert_near(number_at(job, "spec.episode_length"), 2, 1e-9);
    assert_near(number_at(job, "optimal_value"), -2, 1e-9);
    g_assert_cmpfloat(number_at(job, "closed"), >, 0.98);
    assert_json(at(job, "warnings"), "[]");
    g_autoptr(json_t) own = get(d, "/jobs/%d", run_job(d, "{'mdp': 1, 'algorithm': 'dynpg', 'episode_length': 7}"));
    assert_near(number_at(own, "spec.episode_length"), 7, 0);
    create(d, "/mdps", MACHINE);
    expect_problem(d, 422, (Call){"POST", "/jobs", "{'mdp': 2, 'algorithm': 'dynpg', 'episode_length': 7}"},
                   "episode_length: |gamma is 1");
}

TEST(undiscounted, a_policy_that_never_ends_has_no_value)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", HALL);
    g_autoptr(json_t) score = expect(d, 200, (Call){"POST", "/mdps/1/evaluate", "{'greedy': ['pace', 'go']}"});
    g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", run_job(d, PACING));
    const char *const measures[] = {"value", "gap", "gap_max", "closed"};
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        assert_json(at(score, measures[i]), "null");
        assert_json(at(at(runs, "runs.0"), measures[i]), "null");
    }
    assert_json(at(score, "values"), "[null, 0]");
    assert_json(at(score, "q"), "[[null, -2], [0]]");
    g_autoptr(json_t) job = get(d, "/jobs/1");
    assert_json(at(job, "gap"), "null");
    assert_json(at(job, "closed"), "null");
    assert_json(at(job, "without_value"), "1");
    g_autoptr(json_t) policy = get(d, "/jobs/1/policy");
    assert_json(at(policy, "values"), "[null, 0]");
    g_autoptr(Reply) table = send_call(d, (Call){"GET", "/jobs/1/runs?format=csv"});
    assert_contains(table->body->str, "\n0,,,,");

    run_job(d, LEAVING);
    g_autoptr(json_t) rising = get(d, "/jobs?sort=gap");
    assert_json(at(rising, "jobs.0.id"), "2");
    g_autoptr(json_t) both = get(d, "/comparison?jobs=1,2");
    assert_json(at(both, "jobs.0.beats_baseline"), "0.5");
    assert_json(at(both, "jobs.1.beats_baseline"), "1");
    assert_json(at(both, "jobs.0.closed.median"), "null");

    g_autoptr(json_t) terms = get(d, "/jobs/2/decomposition");
    assert_contains(text_at(terms, "no_bounds"), "1 − γ");
    assert_json(at(terms, "looped_policy"), "null");
    assert_json(at(terms, "truncation.bound.1"), "null");
    assert_near(number_at(terms, "truncation.measured.1"), 1, 1e-9);
    assert_json(at(terms, "overall.measured.0"), "null");
    g_autoptr(json_t) first = get(d, "/jobs/1/decomposition");
    assert_json(at(first, "stationary_policy.gap"), "null");
}

TEST(undiscounted, if_the_uniform_policy_is_optimal_one_without_a_value_has_closed_nothing)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps",
           "{'gamma': 1, 'states': ['a'], 'transitions': [['a', 'wait', 'a', 1, 0], ['a', 'go', null, 1, 1]]}");
    g_autoptr(json_t) score = expect(d, 200, (Call){"POST", "/mdps/1/evaluate", "{'greedy': ['wait']}"});
    assert_json(at(score, "closed"), "null");
}

TEST(undiscounted, statistics_rank_runs_without_a_value_last)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", HALL);
    g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", run_job(d, MIXED));
    double missing = 0, seeds = number_at(runs, "total");
    for (size_t i = 0; i < json_array_size(at(runs, "runs")); i++)
        missing += json_is_null(at(runs, text_of("runs.%zu.gap", i)));
    g_assert_cmpfloat(missing, >, 0.1 * seeds);
    g_assert_cmpfloat(missing, <, 0.9 * seeds);

    g_autoptr(json_t) job = get(d, "/jobs/1");
    assert_json(at(job, "gap"), "null");
    assert_near(number_at(job, "without_value"), missing, 0);

    g_autoptr(json_t) summary = get(d, "/jobs/1/summary?epsilon=1e9");
    assert_near(number_at(summary, "count.-1"), seeds, 0);
    assert_near(number_at(summary, "without_value.-1"), missing, 0);
    assert_near(number_at(summary, "within.-1"), 1 - missing / seeds, 1e-15);
    const char *const unknown[] = {"gap.mean.-1", "gap.ci_low.-1", "gap.max.-1",
                                   "gap.q95.-1",  "value.min.-1",  "value.q05.-1"};
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++)
        assert_json(at(summary, unknown[i]), "null");
    assert_near(number_at(summary, "value.q95.-1"), -2 - number_at(summary, "gap.q05.-1"), 1e-9);

    g_autoptr(json_t) table = get(d, "/comparison?jobs=1&epsilon=1e9&points=2");
    assert_near(number_at(table, "jobs.0.seeds"), seeds, 0);
    assert_near(number_at(table, "jobs.0.without_value"), missing, 0);
    assert_near(number_at(table, "jobs.0.within"), seeds - missing, 0);
    assert_near(number_at(table, "jobs.0.curves.without_value.-1"), missing, 0);
    assert_json(at(table, "jobs.0.gap.mean"), "null");
    assert_json(at(table, "jobs.0.gap.ci_high"), "null");
    assert_json(at(table, "jobs.0.closed.mean"), "null");
}

TEST(undiscounted, runs_without_a_value_are_exported_and_reproduced)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", HALL);
    create(d, "/experiments", "{'jobs': [" PACING ", " MIXED "]}");
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    assert_same_results(d, 1, d, 3, "");
    assert_same_results(d, 2, d, 4, "");
    expect_status(d, 201, (Call){"POST", "/experiments/2/reproduce"});
    json_decref(await_experiment(d, 3, "succeeded"));
    g_autoptr(json_t) agreement = get(d, "/experiments/3/agreement");
    assert_json(at(agreement, "agrees"), "true");
}
