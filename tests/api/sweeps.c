/* Ranges, methods and generated models in one request. */
#include "support/team.h"

static void assert_planned(const Daemon *d, const char *body, const char *path, const char *expected)
{
    g_autoptr(json_t) plans = expect(d, 200, (Call){"POST", "/experiments?dry_run=true", body});
    assert_each(at(plans, "jobs"), text_of("spec.%s", path), expected);
}

static void assert_mdps(const Daemon *d, const char *names)
{
    g_autoptr(json_t) list = get(d, "/mdps?sort=created");
    assert_each(at(list, "mdps"), "name", names);
}

static const char *sweep_of(const char *field, const char *values)
{
    return text_of("{'base': {'mdp': 1, " SAMPLED_PG "}, 'sweep': {'%s': %s}}", field, values);
}

TEST(sweeps, ranges_give_the_numbers_that_people_write)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    assert_planned(d, sweep_of("schedule.step_size", "{'log': [1e-5, 10, 7]}"), "schedule.step_size",
                   "[1e-5, 1e-4, 0.001, 0.01, 0.1, 1, 10]");
    assert_planned(d, sweep_of("entropy", "{'linear': [0.4, 0, 5]}"), "entropy", "[0.4, 0.3, 0.2, 0.1, 0]");
    assert_planned(d, sweep_of("batch", "{'log': [1, 4, 6]}"), "batch", "[1, 2, 3, 4]");
    const char *const wrong[] = {"{'log': [0, 1, 3]}",      "{'log': [1, 2]}",       "{'linear': [1, 2, 2.5]}",
                                 "{'linear': [1, 2, 1e9]}", "{'linear': [1, 2, 1]}", "{'geometric': [1, 2, 3]}",
                                 "{'linear': [-1, 1, 3]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        expect_fault(d, 422, (Call){"POST", "/experiments", sweep_of("entropy", wrong[i])}, "entropy");
}

TEST(sweeps, each_method_is_tuned_over_its_own_fields)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *body = "{'base': {'mdp': 1, 'gradient': 'sampled'}, 'sweep': {'seeds': [1, 2]}, 'methods': ["
                       "{'base': {'algorithm': 'ppo', 'seeds': 3}, 'sweep': {'clip': [0.1, 0.3]}}, {'base': "
                       "{'algorithm': 'dynpg'}}]}";
    assert_planned(d, body, "algorithm", "['ppo', 'ppo', 'dynpg', 'dynpg']");
    assert_planned(d, body, "seeds", "[3, 3, 1, 2]");
    g_autoptr(json_t) plans = expect(d, 200, (Call){"POST", "/experiments?dry_run=true", body});
    assert_near(number_at(plans, "jobs.0.spec.stop.interactions"),
                number_at(plans, "jobs.3.spec.stop.interactions"), 0);
    Call wrong = {"POST", "/experiments",
                  "{'base': {'mdp': 1}, 'methods': [{'base': {'algorithm': 'pg'}}, "
                  "{'base': {'algorithm': 'ppo'}, 'sweep': {'clip': [-1]}}]}"};
    expect_problem(d, 422, wrong, "methods[1]|clip");
    expect_fault(d, 422, wrong, "clip");
}

#define MODELS \
    "'sweep': {'mdp': [{'generator': 'garnet', 'params': {'states': 5}, 'sweep': {'seed': {'linear': [0, 1, " \
    "2]}}}," \
    "{'generator': 'chain', 'gamma': 0.5, 'sweep': {'states': [3, 4]}}]}"

TEST(sweeps, generated_models_are_stored_once_and_only_with_their_jobs)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *body = "{'base': {'algorithm': 'policy_iteration'}, " MODELS "}";
    assert_planned(d, body, "mdp.generator", "['garnet', 'garnet', 'chain', 'chain']");
    expect_problem(d, 422,
                   (Call){"POST", "/experiments", "{'base': {'algorithm': 'pg', 'epsilon': -1}, " MODELS "}"},
                   "garnet states=5 seed=0|epsilon");
    assert_mdps(d, "[]");
    for (int experiment = 1; experiment <= 2; experiment++) {
        create(d, "/experiments", "%s", body);
        json_decref(await_experiment(d, experiment, "succeeded"));
        g_autoptr(json_t) jobs = get(d, "/experiments/%d/jobs?sort=created", experiment);
        assert_each(at(jobs, "jobs"), "spec.mdp", "[1, 2, 3, 4]");
    }
    assert_mdps(d, "['garnet states=5 seed=0', 'garnet states=5 seed=1', 'chain states=3', 'chain states=4']");
    g_autoptr(json_t) swept = get(d, "/mdps/2");
    g_autoptr(json_t) posted =
        expect(d, 201, (Call){"POST", "/mdps", "{'generator': 'garnet', 'params': {'states': 5, 'seed': 1}}"});
    g_assert_true(json_equal(at(swept, "hash"), at(posted, "hash")));
    g_assert_true(json_equal(at(swept, "params"), at(posted, "params")));

    /* Another user gets models of their own, which the first cannot keep them from deleting. */
    create_as(d, token_for(d, "member-a", "member").token, "/experiments", body);
    g_autoptr(json_t) theirs = get(d, "/mdps?owner=member-a");
    assert_json(at(theirs, "total"), "4");
}

TEST(sweeps, a_generators_parameters_are_fields_of_the_sweep)
{
    g_autoptr(Daemon) d = daemon_running();
#define ON_CHAIN "{'base': {'mdp': {'generator': 'chain'}, 'algorithm': 'pg'}, 'sweep': "
    const char *body = ON_CHAIN "{'mdp.params.states': [3, 4], 'mdp.gamma': [0.5, 0.6]}}";
    assert_planned(d, body, "mdp.params.states", "[3, 3, 4, 4]");
    assert_planned(d, body, "gamma", "[0.5, 0.6, 0.5, 0.6]");
    expect_fault(d, 422, (Call){"POST", "/experiments", ON_CHAIN "{'mdp.params.states': [3, 0]}}"},
                 "mdp.params.states");
    expect_problem(d, 422, (Call){"POST", "/experiments", ON_CHAIN "{'mdp.params.state': [3]}}"}, "state|states");
    expect_problem(d, 422,
                   (Call){"POST", "/experiments",
                          ON_CHAIN "{'mdp.params.states': {'linear': [1e6, 2e6, 200]}, "
                                   "'epsilon': {'log': [0.1, 1, 100]}}}"},
                   "20000 combinations");
    expect_fault(d, 422, (Call){"POST", "/experiments", "{'base': {'mdp': 1}, 'sweep': {'mdp.params.seed': [1]}}"},
                 "mdp.params.seed");
    assert_mdps(d, "[]");
}

TEST(sweeps, a_full_queue_leaves_no_models_behind)
{
    g_autoptr(Daemon) d = daemon_new("--queue 3");
    daemon_start(d);
    expect_problem(d, 422, (Call){"POST", "/experiments", "{'base': {'algorithm': 'pg'}, " MODELS "}"}, "queue");
    assert_mdps(d, "[]");
}

TEST(sweeps, added_jobs_are_named_also_to_a_repeated_request)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments", "{'jobs': [" QUICK_JOB "]}");
    for (int attempt = 0; attempt < 2; attempt++) {
        g_autoptr(json_t) answer =
            expect(d, 201,
                   (Call){"POST", "/experiments/1/jobs", "{'jobs': [" QUICK_JOB "," QUICK_JOB "]}",
                          .headers = {"Idempotency-Key: more"}});
        assert_json(at(answer, "added"), "[2, 3]");
        expect_status(d, 201, (Call){"POST", "/experiments/1/jobs", "{'jobs': [" QUICK_JOB "]}"});
    }
}
