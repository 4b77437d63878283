/* Requests that take much memory or time. */
#include <unistd.h>

#include "support/team.h"

#define LARGE_GARNET "{'generator': 'garnet', 'params': {'states': 20000, 'actions': 4, 'branches': 5}}"
#define LONG_SOLVE "/mdps/1/solution?horizon=1000000"

static int ask_without_reading(const Daemon *d, const char *token, const char *path)
{
    return daemon_connect(
        d, text_of("GET /api/v1%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", path, token));
}

static bool is_idle(const Daemon *d)
{
    double before = daemon_cpu_seconds(d);
    g_usleep(300000);
    return daemon_cpu_seconds(d) < before + 0.01;
}

static void await_work(const Daemon *d)
{
    double before = daemon_cpu_seconds(d);
    AWAIT(daemon_cpu_seconds(d) > before + 0.3);
}

TEST(costly, a_link_is_revoked_under_its_own_load_and_the_work_ends_with_its_clients)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", LARGE_GARNET);
    create(d, "/experiments", "{'jobs': [{'mdp': 1, 'algorithm': 'dynpg', 'stop': {'epochs': 1}}]}");
    json_decref(await_experiment(d, 1, "succeeded"));
    Secret link = secret_from(d, NULL, "/experiments/1/shares", "{}");
    int connections[70];
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        connections[i] = ask_without_reading(d, link.token, text_of("/mdps/1/solution?horizon=%zu", 1000000 - i));
    await_work(d);
    expect_status(d, 200, (Call){"GET", "/mdps/1/solution?horizon=3&limit=1"});
    expect_status(d, 204, (Call){"DELETE", text_of("/tokens/%d", link.id)});
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        close(connections[i]);
    double left = daemon_cpu_seconds(d);
    AWAIT(is_idle(d));
    g_assert_cmpfloat(daemon_cpu_seconds(d) - left, <, 5);
}

TEST(costly, whoever_waits_for_an_abandoned_solve_gets_it_all_the_same)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", LARGE_GARNET);
    const char *path = text_of("/mdps/1/solution?limit=1&horizon=%d", IS_SANITIZED ? 200 : 3000);
    expect_status(d, 0, (Call){"GET", path, .timeout = 0.05});
    expect_status(d, 200, (Call){"GET", path, .token = token_for(d, "other", "viewer").token});
}

TEST(costly, the_daemon_stops_in_the_middle_of_a_request)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", LARGE_GARNET);
    int connection = ask_without_reading(d, d->token, LONG_SOLVE);
    await_work(d);
    daemon_restart(d);
    char answer[16] = "";
    g_assert_cmpint(read(connection, answer, 12), ==, 12);
    g_assert_cmpstr(answer, ==, "HTTP/1.1 503");
    close(connection);
}

TEST(costly, solving_for_jobs_holds_no_worker_and_ends_with_them)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/mdps", LARGE_GARNET);
    create(d, "/experiments",
           "{'base': {'mdp': 2, 'algorithm': 'value_iteration', 'stop': {'epochs': 1}}, "
           "'sweep': {'horizon': [999997, 999998, 999999, 1000000]}}");
    await_work(d);
    const char *token = token_for(d, "other", "member").token;
    await_state(d, create_as(d, token, "/jobs", "{'mdp': 1, " SAMPLED_PG ", 'stop': {'seconds': 1.1}}"),
                "succeeded");
    g_autoptr(json_t) solving = get(d, "/jobs/1");
    assert_contains(text_at(solving, "waiting_for"), "V*");
    expect_status(d, 200, (Call){"POST", "/experiments/1/cancel"});
    AWAIT(is_idle(d));
}

TEST(costly, a_decomposition_ends_with_its_job)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'river_swim', 'gamma': 0.999999, 'params': {'states': 20000}}");
    run_job(d, "{'mdp': 1, 'algorithm': 'dynpg', 'keep_policies': true, 'stop': {'epochs': 2}}");
    int connection = ask_without_reading(d, d->token, "/jobs/1/decomposition");
    await_work(d);
    expect_status(d, 204, (Call){"DELETE", "/jobs/1"});
    char answer[16] = "";
    g_assert_cmpint(read(connection, answer, 12), ==, 12);
    g_assert_cmpstr(answer, ==, "HTTP/1.1 404");
    close(connection);
}

TEST(costly, a_summary_of_many_places_is_thinned_before_it_is_made)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --memory 200M");
    daemon_start(d);
    create(d, "/mdps", "{'generator': 'frozen_lake', 'gamma': 0.9}");
    run_job(d, "{'mdp': 1, 'algorithm': 'pg', 'gradient': 'sampled', 'batch': 1000, 'seeds': 3, 'stop': "
               "{'interactions': 1.5e6}, 'trace': {'every': 1, 'watch': [[0, 0], [0, 1], [1, 0], [1, 1]]}}");
    expect_problem(d, 422, (Call){"GET", "/jobs/1/summary"}, "MB of memory|ask for less");
    g_autoptr(json_t) thin = get(d, "/jobs/1/summary?points=200");
    g_assert_cmpuint(json_array_size(at(thin, "x")), <=, 200);
    g_assert_cmpuint(json_array_size(at(thin, "x")), >, 30);
    for (size_t i = 0; i < json_array_size(at(thin, "x")); i += 10) {
        double x = number_at(thin, text_of("x.%zu", i));
        g_autoptr(json_t) one = get(d, "/jobs/1/summary?from=%.0f&to=%.0f", x, x);
        assert_near(number_at(one, "gap.median.0"), number_at(thin, text_of("gap.median.%zu", i)), 0);
        assert_near(number_at(one, "watch.3.mean.0"), number_at(thin, text_of("watch.3.mean.%zu", i)), 0);
    }
    g_assert_true(IS_SANITIZED || daemon_peak_bytes(d) < 200e6);
}

TEST(costly, a_dry_run_of_many_long_plans_gives_their_totals_without_the_lists)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    g_autoptr(json_t) answer = expect(
        d, 200,
        (Call){"POST", "/experiments?dry_run=true",
               "{'base': {'mdp': 1, 'algorithm': 'dynpg', 'schedule': {'kind': 'constant'}, 'stop': {'epochs': "
               "1e5}}, 'sweep': {'schedule.steps': [1, 2, 3, 4], 'schedule.step_size': [1, 2, 3]}}"});
    assert_json(at(answer, "jobs.-1.plan.steps"), "null");
    assert_near(number_at(answer, "jobs.-1.plan.epochs"), 1e5, 0);
    assert_near(number_at(answer, "jobs.-1.plan.total_steps"), 4e5, 0);
}

TEST(costly, a_record_too_large_for_an_http_thread_is_read_and_waited_for_all_the_same)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'garnet', 'params': {'states': 40000, 'actions': 4, 'branches': 1}}");
    g_autoptr(GString) logits = g_string_new(NULL);
    for (int s = 0; s < 40000; s++)
        g_string_append_printf(logits, "%s[0.123456789, 0.23456789, 0.3456789, 0.456789]", s ? "," : "");
    create(d, "/jobs", "{'mdp': 1, 'algorithm': 'pg', 'init': {'logits': [%s]}, 'stop': {'seconds': 0.5}}",
           logits->str);
    g_autoptr(json_t) job = get(d, "/jobs/1?wait=200");
    g_assert_cmpstr(text_at(job, "state"), ==, "succeeded");
    g_assert_cmpuint(json_array_size(at(job, "spec.init.logits")), ==, 40000);

    g_autoptr(GString) seeds = g_string_new("0");
    for (int i = 1; i < 3000; i++)
        g_string_append_printf(seeds, ", %d", i);
    create(d, "/experiments",
           "{'base': {'mdp': %d, " SAMPLED_PG ", 'stop': {'steps': 1}}, 'sweep': {'first_seed': [%s]}}",
           create(d, "/mdps", MACHINE), seeds->str);
    g_autoptr(json_t) experiment = await_experiment(d, 1, "succeeded");
    g_assert_cmpuint(json_array_size(at(experiment, "jobs")), ==, 3000);
}

TEST(costly, unread_downloads_hold_no_more_scratch_space_than_the_disk_has)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --disk 100M");
    daemon_start(d);
    create(d, "/mdps", MACHINE);
    run_job(d, "{'mdp': 1, 'algorithm': 'pg', 'schedule': {'kind': 'constant', 'step_size': 1e-3}, "
               "'trace': {'every': 1}, 'stop': {'steps': 200000}}");
    const char *token = token_for(d, "careless", "viewer").token;
    int connections[30];
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        connections[i] = ask_without_reading(d, token, "/jobs/1/traces");
    AWAIT(is_idle(d));
    double held = daemon_scratch_bytes(d);
    g_assert_cmpfloat(held, >, 10e6);
    g_assert_cmpfloat(held, <, 50e6);
    expect_status(d, 200, (Call){"GET", "/jobs/1/traces"});
    run_job(d, QUICK_JOB);
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        close(connections[i]);
    expect_status(d, 200, (Call){"GET", "/jobs/1/traces", .token = token});
}

TEST(costly, a_users_slow_requests_leave_room_for_their_quick_ones)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", LARGE_GARNET);
    int connections[8];
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        connections[i] = ask_without_reading(d, d->token, text_of("/mdps/1/solution?horizon=%zu", 1000000 - i));
    await_work(d);
    expect_status(d, 200, (Call){"GET", "/jobs?limit=1", .timeout = 60});
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        close(connections[i]);
}

TEST(costly, a_sweep_with_a_large_table_is_forecast_with_it_and_can_be_compared_and_exported)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --memory 100M");
    daemon_start(d);
    create(d, "/mdps", "{'generator': 'garnet', 'params': {'states': 100, 'actions': 4}}");
    g_autoptr(GString) matrix = g_string_new(NULL);
    for (int pair = 0; pair < 400; pair++)
        for (int feature = 0; feature < 1000; feature++)
            g_string_append_printf(matrix, "%s%d%s",
                                   feature ? ","
                                   : pair  ? ",["
                                           : "[",
                                   feature == pair, feature == 999 ? "]" : "");
    const char *base = text_of("{'mdp': 1, 'algorithm': 'pg', 'schedule': {'kind': 'constant', 'step_size': 1}, "
                               "'stop': {'steps': 1}, 'features': {'matrix': [%s]}}",
                               matrix->str);
    g_autoptr(json_t) plan = expect(d, 200, (Call){"POST", "/jobs?dry_run=true", base});
    g_assert_cmpfloat(number_at(plan, "plan.estimate.memory_bytes"), >, 400 * 1000 * 40);
    create(d, "/experiments", "{'base': %s, 'sweep': {'stop.steps': [1, 2, 3, 4, 5, 6, 7, 8]}}", base);
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(json_t) comparison = get(d, "/experiments/1/comparison");
    assert_json(at(comparison, "swept"), "['stop.steps']");
    expect_status(d, 200, (Call){"GET", "/experiments/1/bundle"});
}

TEST(costly, an_upload_must_fit_the_disk_budget_and_a_small_one_always_does)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --disk 20M");
    daemon_start(d);
    const char *head = "POST /api/v1/mdps HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer";
    int unfinished = daemon_connect(d, text_of("%s %s\r\nContent-Length: 18000000\r\n\r\n{", head, d->token));
    int too_large = daemon_connect(d, text_of("%s %s\r\nContent-Length: 30000000\r\nExpect: 100-continue\r\n\r\n",
                                              head, token_for(d, "other", "member").token));
    char answer[16] = "";
    g_assert_cmpint(read(too_large, answer, 12), ==, 12);
    g_assert_cmpstr(answer, ==, "HTTP/1.1 507");
    create(d, "/mdps", MACHINE);
    close(unfinished);
    close(too_large);
}
