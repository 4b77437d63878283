/* Sampled jobs that give little more than a model and an algorithm. */
#include "support/team.h"

#define SAMPLED_DYNPG "'algorithm': 'dynpg', 'gradient': 'sampled'"

TEST(defaults, sampled_dynpg_learns_at_long_horizons)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const models[] = {"'river_swim', 'gamma': 0.99, 'params': {'states': 20}",
                                  "'river_swim', 'gamma': 0.999",
                                  "'garnet', 'gamma': 0.999, 'params': {'states': 25}",
                                  "'cliff_walking', 'gamma': 0.99", "'inventory', 'gamma': 0.99"};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        int mdp = create(d, "/mdps", "{'generator': %s}", models[i]);
        int greedy = run_job(d, "{'mdp': %d, 'algorithm': 'value_iteration', 'stop': {'epochs': 1}}", mdp);
        int job = run_job(d, "{'mdp': %d, " SAMPLED_DYNPG ", 'seeds': 2, 'stop': {'interactions': 2e6}}", mdp);
        g_autoptr(json_t) table = get(d, "/comparison?jobs=%d,%d", greedy, job);
        double naive = MIN(number_at(table, "jobs.0.gap.mean"), number_at(table, "jobs.0.uniform_gap"));
        g_test_message("%s", models[i]);
        g_assert_cmpfloat(number_at(table, "jobs.1.gap.mean"), <=, 0.05 * naive);
    }
}

TEST(defaults, the_baselines_learn_at_long_horizons)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const models[] = {"'river_swim', 'gamma': 0.99, 'params': {'states': 10}",
                                  "'garnet', 'gamma': 0.99, 'params': {'states': 12}"};
    const char *const algorithms[] = {"pg", "npg", "psdp", "actor_critic", "ppo", "trpo", "q_learning"};
    for (size_t m = 0; m < G_N_ELEMENTS(models); m++) {
        int mdp = create(d, "/mdps", "{'generator': %s}", models[m]);
        for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
            int job =
                run_job(d, "{'mdp': %d, 'algorithm': '%s', 'gradient': 'sampled', 'stop': {'interactions': 4e6}}",
                        mdp, algorithms[i]);
            g_autoptr(json_t) ended = get(d, "/jobs/%d", job);
            g_test_message("%s on %s", algorithms[i], models[m]);
            g_assert_cmpfloat(number_at(ended, "closed"), >=, 0.95);
            assert_json(at(ended, "warnings"), "[]");
        }
    }
}

TEST(defaults, adam_does_not_settle_for_the_near_bank_of_a_long_river)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'river_swim', 'gamma': 0.97, 'params': {'states': 25}}");
    create(d, "/mdps", "{'generator': 'river_swim', 'gamma': 1, 'params': {'states': 10}}");
    const char *const specs[] = {"'mdp': 1, 'algorithm': 'ppo'",
                                 "'mdp': 2, 'algorithm': 'pg', 'horizon': 40, 'stop': {'interactions': 3e6}"};
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        g_autoptr(json_t) ended = get(d, "/jobs/%d", run_job(d, "{%s, 'gradient': 'sampled'}", specs[i]));
        g_assert_cmpfloat(number_at(ended, "closed"), >=, 0.8);
    }
}

static json_t *dry_run(const Daemon *d, const char *path, const char *body)
{
    return expect(d, 200, (Call){"POST", text_of("%s?dry_run=true", path), body});
}

TEST(defaults, minibatches_leave_dynpg_its_whole_budget)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'garnet', 'gamma': 0.6, 'params': {'states': 5}}");
    int job = run_job(d, "{'mdp': 1, " SAMPLED_DYNPG
                         ", 'update': 'clip', 'minibatch': 16, 'stop': {'interactions': 1e6}}");
    g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
    assert_near(number_at(runs, "runs.0.epochs"), 13, 0);
    g_assert_cmpfloat(number_at(runs, "runs.0.closed"), >=, 0.95);
}

TEST(defaults, the_theorem_of_pg_plans_one_step_size)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps",
           "{'gamma': 0.5, 'states': 2, 'initial': [1, 0], 'transitions': [[0, 0, 1, 1, -5], [0, 1, 1, 1, 3], [1, "
           "0, 0, 1, 0]]}");
    const char *spec = "{'mdp': 1, 'algorithm': 'pg', 'schedule': {'kind': 'theory'}, 'train_from': 'initial', "
                       "'stop': {'steps': 9}}";
    g_autoptr(json_t) planned = dry_run(d, "/jobs", spec);
    assert_near(number_at(planned, "plan.step_sizes.0"), 0.125 / 40, 0);
    run_job(d, "%s", spec);
}

TEST(defaults, a_spec_with_a_batch_neither_carries_over_nor_pairs)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    g_autoptr(json_t) usual = dry_run(d, "/jobs", "{'mdp': 1, " SAMPLED_DYNPG "}");
    assert_json(at(usual, "spec.carry_over"), "true");
    assert_json(at(usual, "spec.paired"), "true");
    g_autoptr(json_t) finite = dry_run(d, "/jobs", "{'mdp': 1, " SAMPLED_DYNPG ", 'horizon': 4}");
    assert_json(at(finite, "spec.carry_over"), "false");
    assert_json(at(finite, "spec.stop"), "{'epochs': 4}");
    g_autoptr(json_t) neither =
        dry_run(d, "/jobs", "{'mdp': 1, " SAMPLED_DYNPG ", 'carry_over': false, 'paired': false}");
    g_assert_cmpfloat(number_at(neither, "spec.batch"), >, 1);
    g_assert_null(json_object_get(at(neither, "spec"), "paired"));
    expect_problem(d, 422, (Call){"POST", "/jobs", "{'mdp': 1, " SAMPLED_DYNPG ", 'batch': 9, 'paired': true}"},
                   "paired|batch");
}

TEST(defaults, the_jobs_of_a_sweep_on_one_model_share_their_budget)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'frozen_lake', 'gamma': 0.9}");
    create(d, "/mdps", "{'generator': 'garnet', 'gamma': 0.99}");
    g_autoptr(json_t) sweep = dry_run(d, "/experiments",
                                      "{'base': {'gradient': 'sampled'}, 'sweep': {'mdp': [1, 2], "
                                      "'algorithm': ['dynpg', 'dynac', 'pg', 'value_iteration']}}");
    for (int mdp = 0; mdp < 2; mdp++) {
        double budget = number_at(sweep, text_of("jobs.%d.spec.stop.interactions", 4 * mdp));
        for (int i = 1; i < 3; i++)
            assert_near(number_at(sweep, text_of("jobs.%d.spec.stop.interactions", 4 * mdp + i)), budget, 0);
        assert_json(at(sweep, text_of("jobs.%d.spec.stop.converged", 4 * mdp + 3)), "true");
    }
    g_assert_cmpfloat(number_at(sweep, "jobs.0.spec.stop.interactions"), <,
                      number_at(sweep, "jobs.4.spec.stop.interactions"));
    g_autoptr(json_t) alone = dry_run(d, "/jobs", "{'mdp': 2, " SAMPLED_DYNPG "}");
    assert_json(at(alone, "spec.stop"), "{'interactions': 40000000}");
}
