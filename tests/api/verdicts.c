/* What a job says of itself: the scale of its gaps, its default ε, its warnings, and what was wrong with it. */
#include "support/team.h"

/* One choice between a reward of 0 and this one, after which the episode ends. The uniform policy loses half. */
static int create_choice(const Daemon *d, double reward)
{
    return create(d, "/mdps",
                  "{'gamma': 0.9, 'states': 1, 'transitions': [[0, 0, null, 1, 0], [0, 1, null, 1, %g]]}", reward);
}

TEST(verdicts, the_default_epsilon_follows_the_uniform_gap)
{
    g_autoptr(Daemon) d = daemon_running();
    const double rewards[] = {1e-9, 0.5, 1e3, 0}, epsilons[] = {5e-12, 0.0025, 0.01, 0.01};
    const char *const methods[] = {"'dynpg'", "'pg'", "'dynpg', 'horizon': 3",
                                   "'dynpg', 'schedule': {'kind': 'theory'}, 'gamma': 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(rewards); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(methods) - (rewards[i] > 1); k++) {
            g_autoptr(json_t) job =
                get(d, "/jobs/%d",
                    run_job(d, "{'mdp': %d, 'algorithm': %s}", create_choice(d, rewards[i]), methods[k]));
            g_autoptr(json_t) runs = get(d, "/jobs/%.0f/runs", number_at(job, "id"));
            assert_near(number_at(job, "spec.epsilon"), epsilons[i], 1e-15 * epsilons[i]);
            assert_near(number_at(job, "optimal_value"), rewards[i], 0);
            assert_near(number_at(job, "uniform_gap"), rewards[i] / 2, 0);
            double gap = number_at(runs, "runs.0.gap");
            assert_near(number_at(runs, "runs.0.closed"), rewards[i] != 0 ? 1 - 2 * gap / rewards[i] : 1, 1e-15);
            g_assert_cmpfloat(number_at(job, "closed"), >=, 0.99);
            assert_json(at(job, "warnings"), "[]");
        }
    g_autoptr(json_t) dry = expect(d, 200, (Call){"POST", "/jobs?dry_run=true", QUICK_JOB});
    assert_json(at(dry, "spec.epsilon"), "null");
    g_autoptr(json_t) score =
        expect(d, 200, (Call){"POST", "/mdps/5/evaluate", "{'probabilities': [[0.125, 0.875]]}"});
    assert_near(number_at(score, "closed"), 0.75, 1e-15);
}

TEST(verdicts, warnings_name_what_will_not_work)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'river_swim', 'gamma': 0.99}");
    const char *const cases[][2] = {
        {"'dynpg'", NULL},
        {"'dynpg', 'gradient': 'sampled'", NULL},
        {"'dynac', 'gradient': 'sampled'", NULL},
        {"'pg', 'gradient': 'sampled'", NULL},
        {"'dynpg', 'train_from': 'initial', 'update': 'natural'", NULL},
        {"'pg', 'train_from': 'initial', 'stop': {'steps': 10}", NULL},
        {"'dynpg', 'train_from': 'initial'", "trains only where"},
        {"'dynac', 'gradient': 'sampled', 'train_from': [0.5, 0.5, 0, 0, 0, 0]", "leaves out 4 of the 6"},
        {"'pg', 'train_from': 'initial'", "stop.converged waits"},
        {"'pg', 'gradient': 'sampled', 'rollout': 10", "90%"},
        {"'value_iteration', 'stop': {'epochs': 10}", "90%"},
        {"'dynpg', 'schedule': {'kind': 'constant', 'step_size': 1, 'steps': 10}, 'stop': {'steps': 9}",
         "first epoch"},
        {"'dynac', 'gradient': 'sampled', 'critic_samples': 100, 'stop': {'interactions': 1000}", "One critic"},
        {"'pg', 'gradient': 'sampled', 'stop': {'converged': true}", "Add a budget"},
        {"'dynpg', 'entropy': 1", "entropy"},
        {"'dynpg', 'horizon': 9, 'stop': {'epochs': 9}", NULL},
        {"'dynpg', 'horizon': 9, 'stop': {'epochs': 8}", "stay uniform"},
        {"'dynpg', 'gradient': 'sampled', 'stop': {'steps': 1}", "a larger budget."},
        {"'dynpg', 'gradient': 'sampled', 'warm_start': true, 'gamma': 0.95", NULL},
        {"'dynpg', 'gradient': 'sampled', 'warm_start': true", "Without carry_over"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i][0]);
        g_autoptr(json_t) dry = expect(
            d, 200, (Call){"POST", "/jobs?dry_run=true", text_of("{'mdp': 1, 'algorithm': %s}", cases[i][0])});
        g_assert_cmpuint(json_array_size(at(dry, "warnings")), ==, cases[i][1] != NULL);
        if (cases[i][1])
            assert_contains(text_at(dry, "warnings.0"), cases[i][1]);
    }
    g_autoptr(json_t) job =
        get(d, "/jobs/%d", run_job(d, "{'mdp': 1, 'algorithm': 'dynpg', 'train_from': 'initial'}"));
    assert_contains(text_at(job, "warnings.0"), "train_from");
    assert_contains(text_at(job, "warnings.1"), "close only");
}

TEST(verdicts, a_success_that_means_nothing_is_warned_of)
{
    g_autoptr(Daemon) d = daemon_running();
    create_choice(d, 0.01);
    /* V* is 0.7 to the 119th at the start, far below the rounding of the last states' values. */
    create(d, "/mdps", "{'generator': 'combination_lock', 'gamma': 0.7, 'params': {'states': 120}}");
    const char *const cases[][2] = {
        {"1, 'algorithm': 'policy_iteration', 'epsilon': 0.01", "gap is only 0.005, so a run that learns nothing"},
        {"2, 'algorithm': 'value_iteration', 'stop': {'steps': 9}", "any policy counts as closing"},
        {"1, 'algorithm': 'pg', 'init': {'logits': [[9, 0]]}, 'stop': {'steps': 1}", "worse than the uniform"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) job = get(d, "/jobs/%d", run_job(d, "{'mdp': %s}", cases[i][0]));
        g_assert_cmpuint(json_array_size(at(job, "warnings")), ==, 1);
        assert_contains(text_at(job, "warnings.0"), cases[i][1]);
    }
}

TEST(verdicts, nothing_is_measured_where_float64_cannot)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps",
           "{'generator': 'garnet', 'gamma': 0.9999999999999999, 'params': {'states': 3, 'actions': 2, 'branches': "
           "2}}");
    expect_problem(d, 422, (Call){"POST", "/jobs", QUICK_JOB}, "gamma|float64");
    expect_problem(d, 422, (Call){"GET", "/mdps/1/solution"}, "gamma|float64");
    expect_problem(d, 422, (Call){"POST", "/mdps/1/evaluate", "{'greedy': [0, 0, 0]}"}, "gamma|float64");
    run_job(d, "{'mdp': 1, 'algorithm': 'dynpg', 'horizon': 5}");
    g_autoptr(json_t) job =
        get(d, "/jobs/%d", run_job(d, "{'mdp': 1, 'algorithm': 'policy_iteration', 'gamma': 0.9999999999}"));
    g_assert_cmpfloat(number_at(job, "resolution"), <, 1e-4 * number_at(job, "optimal_value"));
    assert_contains(text_at(job, "warnings.0"), "cannot tell a gap below");
}

TEST(verdicts, a_problem_names_its_field)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *const cases[][3] = {
        {"/jobs", "{'mdp': 1, 'algorithm': 'dynpg', 'stop': {'epochs': -1}}", "stop.epochs"},
        {"/jobs", "{'mdp': 1, 'algorithm': 'dynpg', 'schedule': {'kind': 'constant'}}", "schedule.step_size"},
        {"/jobs", "{'mdp': 1, 'algorithm': 'dynpg', 'train_from': {'nowhere': 1}}", "train_from"},
        {"/jobs", "{'mdp': 1, 'algorithm': 'dynpg', 'epsilom': 1}", "epsilom"},
        {"/jobs", "{'mdp': 9, 'algorithm': 'dynpg'}", "mdp"},
        {"/jobs?dry_run=perhaps", QUICK_JOB, "dry_run"},
        {"/experiments", "{'base': " QUICK_JOB ", 'sweep': {'gamma': [0.5, 2]}}", "gamma"},
        {"/experiments", "{'jobs': [" QUICK_JOB ", {'mdp': 1, 'algorithm': 'pg', 'tags': 1}]}", "tags"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) problem = expect(d, 422, (Call){"POST", cases[i][0], cases[i][1]});
        g_assert_cmpstr(text_at(problem, "field"), ==, cases[i][2]);
    }
}

static bool has_done(const Daemon *d, int job, double fraction)
{
    g_autoptr(json_t) found = get(d, "/jobs/%d", job);
    return number_at(found, "progress.fraction") > fraction;
}

static void assert_progress_is_the_runs(const Daemon *d, int job, double budget)
{
    g_autoptr(json_t) found = get(d, "/jobs/%d", job);
    g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
    double done = number_at(runs, "runs.0.interactions") / budget;
    g_assert_cmpfloat(done, >, 0);
    assert_near(number_at(found, "progress.fraction"), done, 1e-9 * done);
}

TEST(verdicts, progress_survives_a_pause_and_a_cancelled_trace_is_closed)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    int job = create(d, "/jobs", "{'mdp': 1, " ENDLESS ", 'trace': {'every': 1e14, 'entropy': true}}");
    AWAIT(has_done(d, job, 0));
    expect_status(d, 200, (Call){"POST", "/jobs/1/pause"});
    daemon_restart(d);
    assert_progress_is_the_runs(d, job, 1e15);
    expect_status(d, 200, (Call){"POST", "/jobs/1/extend", "{'stop': {'interactions': 2e15}}"});
    assert_progress_is_the_runs(d, job, 2e15);
    g_autoptr(json_t) paused = get(d, "/jobs/1");
    g_autoptr(json_t) resumed = expect(d, 200, (Call){"POST", "/jobs/1/resume"});
    g_assert_cmpfloat(number_at(resumed, "progress.fraction"), >=, number_at(paused, "progress.fraction"));
    AWAIT(has_done(d, job, 2 * number_at(paused, "progress.fraction")));
    g_autoptr(json_t) running = get(d, "/jobs/1");
    assert_json(at(running, "gap"), "null");

    expect_status(d, 200, (Call){"POST", "/jobs/1/pause"});
    expect_status(d, 200, (Call){"POST", "/jobs/1/cancel"});
    g_autoptr(json_t) runs = get(d, "/jobs/1/runs");
    g_autoptr(json_t) trace = get(d, "/jobs/1/trace");
    g_assert_cmpuint(json_array_size(at(trace, "entropy")), ==, 2);
    assert_near(number_at(trace, "interactions.-1"), number_at(runs, "runs.0.interactions"), 0);
    assert_near(number_at(trace, "gap.-1"), number_at(runs, "runs.0.gap"), 0);
    assert_progress_is_the_runs(d, job, 2e15);
}

TEST(verdicts, a_waiting_job_says_why)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments", "{'base': " ENDLESS_JOB ", 'sweep': {'first_seed': [1, 2, 3, 4, 5]}}");
    AWAIT(has_done(d, 4, 0));
    g_autoptr(json_t) last = get(d, "/jobs/5");
    g_autoptr(json_t) first = get(d, "/jobs/1");
    assert_contains(text_at(last, "waiting_for"), "earlier jobs");
    assert_json(at(first, "waiting_for"), "null");
}
