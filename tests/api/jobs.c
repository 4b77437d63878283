#include "dynpg/config.h"
#include "support/daemon.h"
#include "support/json_out.h"
#include "support/number.h"

TEST(jobs, two_fields_are_enough)
{
    g_autoptr(Daemon) d = daemon_running();
    int job = run_job(d, "{'mdp': %d, 'algorithm': 'dynpg'}", create(d, "/mdps", MACHINE));
    g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
    g_autoptr(json_t) policy = get(d, "/jobs/%d/policy", job);
    g_autoptr(json_t) trace = get(d, "/jobs/%d/trace", job);
    g_autoptr(json_t) summary = get(d, "/jobs/%d/summary", job);
    assert_json(at(runs, "runs.0.stop_reason"), "'converged'");
    assert_near(number_at(runs, "runs.0.value"), 2.08 / 0.37, 0.01);
    assert_json(at(policy, "greedy"), "['run', 'sell', null]");
    assert_near(number_at(policy, "values.0"), number_at(runs, "runs.0.value"), 0);
    assert_near(number_at(trace, "value.0"), (1 + 0.27 * 2.25) / 0.37, 1e-13);
    assert_near(number_at(trace, "gap.-1"), number_at(runs, "runs.0.gap"), 0);
    assert_near(number_at(trace, "epochs.-1"), (double)json_array_size(at(trace, "epochs")) - 1, 0);
    g_assert_true(json_equal(at(summary, "x"), at(trace, "steps")));
    g_assert_true(json_equal(at(summary, "gap.median"), at(trace, "gap")));
}

TEST(jobs, a_stored_spec_can_be_posted_again)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const algorithms[] = {"dynpg", "pg", "dynac"};
    int mdp = create(d, "/mdps", MACHINE);
    for (size_t i = 0; i < 6; i++) {
        int first = run_job(d, "{'mdp': %d, 'algorithm': '%s'%s}", mdp, algorithms[i % 3],
                            i < 3 ? "" : ", 'gradient': 'sampled', 'stop': {'interactions': 1e5}");
        g_autoptr(json_t) job = get(d, "/jobs/%d", first);
        g_autofree char *spec = json_to_text(at(job, "spec"));
        int second = run_job(d, "%s", spec);
        g_autoptr(json_t) again = get(d, "/jobs/%d", second);
        g_assert_true(json_equal(at(job, "spec"), at(again, "spec")));
        assert_same_results(d, first, d, second, "");
    }
}

/* Against an independent simulation of 100,000 seeds. */
TEST(jobs, figure_2)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const methods[] = {
        "'algorithm': 'dynpg', 'schedule': {'kind': 'horizon', 'step_size': 2, 'steps': 45}",
        "'algorithm': 'pg', 'schedule': {'kind': 'constant', 'step_size': 0.341764}, 'rollout': 3"};
    const double expected[][3] = {{0.719, 0.970, 0.113}, {0.599, 0.787, 0.757}};
    int mdp = create(d, "/mdps", COMMITTAL);
    for (size_t i = 0; i < 2; i++) {
        int job = run_job(d,
                          "{'mdp': %d, %s, 'gradient': 'sampled', 'seeds': 1000, 'epsilon': 0.01, 'stop': "
                          "{'interactions': 1200}, "
                          "'trace': {'every': 10, 'policy': 'current'}}",
                          mdp, methods[i]);
        g_autoptr(json_t) summary = get(d, "/jobs/%d/summary", job);
        const char *const places[] = {"reached.40", "reached.120", "within.120"};
        assert_json(at(summary, "x.120"), "1200");
        assert_json(at(summary, "count.-1"), "1000");
        for (size_t k = 0; k < 3; k++)
            assert_near(number_at(summary, places[k]), expected[i][k],
                        4 * sqrt(expected[i][k] * (1 - expected[i][k]) / 1000));
    }
}

TEST(jobs, the_summary_follows_the_traces)
{
    g_autoptr(Daemon) d = daemon_running();
    enum { SEEDS = 6 };
    int job = run_job(d, "{'mdp': %d, " SAMPLED_PG ", 'seeds': %d, 'stop': {'steps': 30}, 'trace': {'every': 4}}",
                      create(d, "/mdps", MACHINE), SEEDS);
    g_autoptr(json_t) summary = get(d, "/jobs/%d/summary", job);
    g_autoptr(json_t) traces = json_array();
    for (int seed = 0; seed < SEEDS; seed++)
        json_array_append_new(traces, get(d, "/jobs/%d/trace?seed=%d", job, seed));
    g_assert_cmpuint(json_array_size(at(summary, "x")), >, 10);
    for (size_t place = 0; place < json_array_size(at(summary, "x")); place++) {
        const json_t *x = json_array_get(at(summary, "x"), place),
                     *next = json_array_get(at(summary, "x"), place + 1);
        double halfway = next ? (json_number_value(x) + json_number_value(next)) / 2 : INFINITY, gaps[SEEDS];
        for (size_t seed = 0; seed < SEEDS; seed++) {
            const json_t *trace = json_array_get(traces, seed), *axis = at(trace, "interactions");
            size_t point = 0;
            while (point + 1 < json_array_size(axis) &&
                   json_number_value(json_array_get(axis, point + 1)) < halfway)
                point++;
            gaps[seed] = json_number_value(json_array_get(at(trace, "gap"), point));
        }
        qsort(gaps, SEEDS, sizeof *gaps, compare_numbers);
        assert_near(json_number_value(json_array_get(at(summary, "gap.q25"), place)),
                    0.75 * gaps[1] + 0.25 * gaps[2], 1e-14);
        assert_near(json_number_value(json_array_get(at(summary, "gap.median"), place)), (gaps[2] + gaps[3]) / 2,
                    1e-14);
        assert_near(json_number_value(json_array_get(at(summary, "gap.q75"), place)),
                    0.25 * gaps[3] + 0.75 * gaps[4], 1e-14);
    }
}

static int create_large_mdp(const Daemon *d)
{
    g_autoptr(GString) text = g_string_new("{'gamma': 0.9, 'states': 6000, 'transitions': [");
    for (int i = 0; i < 6000 * 4 * 2; i++)
        g_string_append_printf(text, "%s[%d, %d, %d, 0.5, %d]", i ? "," : "", i / 8, i / 2 % 4,
                               (int)(i * 7919L % 5987), i * 31 % 17);
    return create(d, "/mdps", "%s]}", text->str);
}

TEST(jobs, workers_and_kernels_change_no_bit)
{
    g_autoptr(Daemon) many = daemon_new("--workers 4");
    g_autoptr(Daemon) one = daemon_new("--workers 1");
    daemon_setenv(one, "DYNPG_CPU", "portable");
    daemon_start(many);
    daemon_start(one);
    g_assert_cmpint(create_large_mdp(many), ==, create_large_mdp(one));
    const char *const specs[] = {"'algorithm': 'dynpg', 'stop': {'epochs': 4}",
                                 "'algorithm': 'pg', 'stop': {'steps': 3}",
                                 SAMPLED_PG ", 'seeds': 9, 'stop': {'steps': 50}"};
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++)
        assert_same_results(many, run_job(many, "{'mdp': 1, %s}", specs[i]), one,
                            run_job(one, "{'mdp': 1, %s}", specs[i]), "");
}

TEST(jobs, seeds_that_train_in_step_equal_single_ones)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *spec = "'mdp': 1, " SAMPLED_PG ", 'stop': {'interactions': 200000}";
    int many = run_job(d, "{%s, 'seeds': 21}", spec);
    g_autoptr(json_t) all = get(d, "/jobs/%d/runs", many);
    g_assert_cmpuint(json_array_size(at(all, "runs")), ==, 21);
    for (int seed = 0; seed < 21; seed += 5) {
        g_autoptr(json_t) together = get(d, "/jobs/%d/policy?seed=%d", many, seed);
        g_autoptr(json_t) alone = get(d, "/jobs/%d/policy", run_job(d, "{%s, 'first_seed': %d}", spec, seed));
        g_assert_true(json_equal(at(together, "probabilities"), at(alone, "probabilities")));
    }
}

TEST(jobs, can_be_read_while_they_run_and_cancelled)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    daemon_start(d);
    int mdp = create(d, "/mdps", MACHINE);
    for (int i = 0; i < 20; i++)
        create(d, "/jobs", "{'mdp': %d, 'seeds': 30, " ENDLESS "}", mdp);
    await_checkpoint(d, 1);
    g_autoptr(json_t) running = get(d, "/jobs/1?wait=0.05");
    g_autoptr(json_t) policy = get(d, "/jobs/1/policy");
    g_autoptr(json_t) summary = get(d, "/jobs/1/summary");
    assert_json(at(running, "state"), "'running'");
    g_assert_cmpfloat(number_at(policy, "probabilities.1.0"), >, 0.5);
    g_assert_true(number_at(summary, "seeds") >= 1 && number_at(summary, "seeds") < 30);
    expect_problem(d, 409, (Call){"GET", "/jobs/1/policy?seed=29"}, "seed 29");
    expect_problem(d, 404, (Call){"GET", "/jobs/1/trace?seed=30"}, "0 to 29");

    g_autoptr(json_t) queued = get(d, "/jobs/20");
    assert_json(at(queued, "state"), "'queued'");
    for (int job = 20; job > 0; job--) {
        g_autofree char *path = g_strdup_printf("/jobs/%d/cancel", job);
        g_autoptr(json_t) cancelled = expect(d, 200, (Call){"POST", path});
        assert_json(at(cancelled, "state"), "'cancelled'");
    }
    g_autoptr(json_t) runs = get(d, "/jobs/1/runs");
    g_autoptr(json_t) trace = get(d, "/jobs/1/trace");
    assert_json(at(runs, "runs.0.stop_reason"), "'cancelled'");
    assert_near(number_at(trace, "interactions.-1"), number_at(runs, "runs.0.interactions"), 0);
    run_job(d, "{'mdp': %d, 'algorithm': 'dynpg'}", mdp);
}

TEST(jobs, events_tell_progress_and_the_end)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    g_autoptr(Reply) events = NULL;
    int job = 0;
    /* On a busy machine, a job may end before its stream has looked at it. */
    for (int seconds = 1; !events || !strstr(events->body->str, "\"fraction\":0."); seconds *= 2) {
        g_assert_cmpint(seconds, <, 60);
        job = create(d, "/jobs", "{'mdp': 1, " SAMPLED_PG ", 'stop': {'seconds': %d}}", seconds);
        g_clear_pointer(&events, reply_free);
        events = send_call(d, (Call){"GET", text_of("/jobs/%d/events", job)});
    }
    assert_contains(events->headers->str, "text/event-stream");
    assert_contains(g_strrstr(events->body->str, "event: "),
                    text_of("event: state\ndata: {\"id\":%d,\"state\":\"succeeded\"", job));
}

TEST(jobs, divergence_fails_with_a_message)
{
    g_autoptr(Daemon) d = daemon_running();
    int mdp =
        create(d, "/mdps", "{'gamma': 0.5, 'states': 1, 'transitions': [[0, 0, 0, 1, 1e99], [0, 1, 0, 1, -1e99]]}");
    int id = create(d, "/jobs",
                    "{'mdp': %d, 'algorithm': 'pg', 'gradient': 'sampled', 'seeds': 50, 'schedule': {'kind': "
                    "'constant', 'step_size': 1e300}}",
                    mdp);
    await_state(d, id, "failed");
    g_autoptr(json_t) job = get(d, "/jobs/%d", id);
    assert_contains(text_at(job, "error"), "diverged");
}

#define JOB(fields) "{'mdp': 1, 'algorithm': 'dynpg', " fields "}"

TEST(jobs, bad_specs_are_refused_with_the_field)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *const cases[][2] = {
        {"[]", "object"},
        {"{'mdp': 1}", "algorithm|missing"},
        {"{'mdp': 9, 'algorithm': 'pg'}", "mdp|9"},
        {"{'mdp': 1, 'algorithm': 'sarsa'}", "sarsa|dynac"},
        {"{'mdp': 1, 'algorithm': 'pg', 'stop': {'epochs': 1}}", "stop.epochs|algorithm has no epochs"},
        {"{'mdp': 1, 'algorithm': 'pg', 'schedule': {'kind': 'horizon', 'step_size': 1}}", "horizon"},
        {JOB("'epsilom': 1"), "epsilom|epsilon?"},
        {JOB("'step_size': 1"), "did you mean schedule.step_size"},
        {JOB("'stop': {'step': 1}"), "stop.step|stop.steps?"},
        {JOB("'stop.steps': 1"), "without the dot"},
        {JOB("'stop': 5"), "stop|object"},
        {JOB("'stop': {'steps': 1.5}"), "stop.steps|whole|1.5"},
        {JOB("'stop': {'converged': false}"), "nothing would end"},
        {JOB("'seeds': 2"), "seeds|exact"},
        {JOB("'gamma': 1.5"), "gamma|1.5"},
        {JOB("'gradient': 'sampled', 'seeds': 1e15"), "seeds|10000000"},
        {"{'mdp': 1, " SAMPLED_PG ", 'seeds': 1e6, 'stop': {'interactions': 1e6}, 'trace': {'every': 1}}",
         "trace.every|limit"},
        {JOB("'schedule': {'step_size': 1}"), "step_size|auto"},
        {JOB("'schedule': {'kind': 'constant', 'step_size': 1}"), "schedule.steps|missing"},
        {JOB("'train_from': {'scrap': 1}"), "train_from|terminal"},
        {JOB("'train_from': [1, 0]"), "train_from|3 states"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, 422, (Call){"POST", "/jobs", cases[i][0]}, cases[i][1]);
    expect_problem(d, 400, (Call){"POST", "/jobs", "algorithm=dynpg"}, "JSON");
    expect_problem(d, 422, (Call){"GET", "/jobs?limit=-1"}, "limit");
    g_autoptr(json_t) list = get(d, "/jobs");
    assert_json(at(list, "total"), "0");
}

/* Where a field does not apply, the spec leaves it out and the library leaves it 0. */
TEST(jobs, the_library_chooses_what_the_server_does)
{
    const char *const options[] = {"", ", 'entropy': 0.1", ", 'init': {'std': 1}", ", 'batch': 5",
                                   ", 'schedule': {'kind': 'constant', 'step_size': 1, 'steps': 3}"};
    const DynpgConfig given[] = {
        {0}, {.entropy = 0.1}, {.init.std = 1}, {.batch = 5}, {.schedule = {DYNPG_CONSTANT, 1, 3}}};
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    unsigned compared = 0;
    for (DynpgAlgorithm algorithm = 0; dynpg_algorithm_names[algorithm]; algorithm++)
        for (size_t i = 0; i < 2 * G_N_ELEMENTS(options); i++) {
            const char *body =
                text_of("{'mdp': 1, 'algorithm': '%s', 'gradient': '%s', 'stop': {'steps': 9}%s}",
                        dynpg_algorithm_names[algorithm], i % 2 ? "sampled" : "exact", options[i / 2]);
            g_autoptr(Reply) reply = send_call(d, (Call){"POST", "/jobs?dry_run=true", body});
            if (reply->status == 422)
                continue;
            const json_t *spec = at(reply->json, "spec");
            DynpgConfig config = given[i / 2];
            config.algorithm = algorithm;
            config.gradient = i % 2;
            dynpg_config_choose(&config, DYNPG_CHOOSE_ALL);
            const char *update = json_text_at(spec, "update"),
                       *optimizer = json_text_at(json_object_get(spec, "optimizer"), "kind");
            g_assert_cmpstr(dynpg_update_names[config.update], ==, update ? update : "plain");
            g_assert_cmpstr(dynpg_optimizer_names[config.optimizer.kind], ==, optimizer ? optimizer : "sgd");
            assert_near(config.lambda, json_number_value(json_object_get(spec, "lambda")), 0);
            assert_near(config.exploration, json_number_value(json_object_get(spec, "exploration")), 0);
            g_assert_cmpint(config.actor, ==, g_strcmp0(json_text_at(spec, "actor"), "expected") == 0);
            g_assert_cmpint(config.baseline, ==, json_is_true(json_object_get(spec, "baseline")));
            g_assert_cmpint(config.carry_over, ==, json_is_true(json_object_get(spec, "carry_over")));
            g_assert_cmpint(config.paired, ==, json_is_true(json_object_get(spec, "paired")));
            compared++;
        }
    g_assert_cmpuint(compared, >=, 24);
}
