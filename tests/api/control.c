/* Pausing, extending and deleting jobs; sharing the workers; budgets. */
#include <glib/gstdio.h>

#include "support/daemon.h"

static void command(const Daemon *d, int job, const char *verb, const char *body, const char *state)
{
    g_autoptr(json_t) answer = expect(d, 200, (Call){"POST", text_of("/jobs/%d/%s", job, verb), body});
    if (state)
        g_assert_cmpstr(text_at(answer, "state"), ==, state);
}

static void pause_and_restart(Daemon *d, int job)
{
    g_autoptr(Reply) pause = send_call(d, (Call){"POST", text_of("/jobs/%d/pause", job)});
    if (!job_has_ended(d, job))
        assert_json(at(pause->json, "state"), "'paused'");
    daemon_restart(d);
}

TEST(control, a_paused_job_stays_so_and_resumes_to_the_same_bits)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *spec;
    int job = interrupt_job_under_way(d, 4, pause_and_restart, &spec);
    int other = run_job(d, "%s", spec);
    g_autoptr(json_t) paused = get(d, "/jobs/%d", job);
    g_assert_cmpstr(text_at(paused, "state"), ==, "paused");
    command(d, job, "resume", NULL, NULL);
    await_state(d, job, "succeeded");
    assert_same_results(d, job, d, other, "?seed=1");
    expect_problem(d, 409, (Call){"POST", text_of("/jobs/%d/resume", job)}, "extend");
}

TEST(control, an_extended_job_equals_a_new_one_with_its_spec)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *const cases[][2] = {
        {SAMPLED_PG ", 'seeds': 2, 'stop': {'interactions': 5001}",
         "{'stop': {'interactions': 20000}, 'seeds': 5}"},
        {"'algorithm': 'dynpg', 'gradient': 'sampled', 'stop': {'interactions': 9000}",
         "{'stop': {'interactions': 30000}}"},
        {"'algorithm': 'dynac', 'gradient': 'sampled', 'stop': {'epochs': 3}", "{'seeds': 3}"},
        {"'algorithm': 'dynpg', 'keep_policies': true, 'stop': {'epochs': 3}", "{'stop': {'epochs': 9}}"},
        {"'algorithm': 'pg', 'stop': {'steps': 3}", "{'stop': {'steps': 7}}"},
        /* Long enough that its state is kept, and not computed again. */
        {SAMPLED_PG ", 'stop': {'seconds': 1.1}", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int job = run_job(d, "{'mdp': 1, %s}", cases[i][0]);
        g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
        g_autofree char *further =
            g_strdup_printf("{'stop': {'steps': %.0f}}", number_at(runs, "runs.0.steps") + 1000);
        command(d, job, "extend", cases[i][1] ? cases[i][1] : further, NULL);
        await_state(d, job, "succeeded");
        g_autoptr(json_t) extended = get(d, "/jobs/%d", job), longer = get(d, "/jobs/%d/runs", job);
        g_autofree char *spec = json_dumps(at(extended, "spec"), 0);
        g_assert_false(json_equal(runs, longer));
        assert_same_results(d, job, d, run_job(d, "%s", spec), "");
    }
    expect_problem(d, 422, (Call){"POST", "/jobs/1/extend", "{'seeds': 4}"}, "at least|5");
    expect_problem(d, 422, (Call){"POST", "/jobs/1/extend", "{'stop': {'interactions': 7}}"}, "at least 20000");
    expect_problem(d, 422, (Call){"POST", "/jobs/1/extend", "{'gamma': 0.5}"}, "gamma");
}

TEST(control, a_retried_post_makes_nothing_new)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const posts[][3] = {
        {"/mdps", MACHINE, "Idempotency-Key: a"},
        {"/jobs", "{'mdp': 1, 'algorithm': 'pg'}", "Idempotency-Key: b"},
        {"/experiments", "{'jobs': [{'mdp': 1, 'algorithm': 'pg'}]}", "Idempotency-Key: c"}};
    for (int pass = 0; pass < 2; pass++, daemon_restart(d))
        for (size_t i = 0; i < G_N_ELEMENTS(posts); i++) {
            g_autoptr(json_t) made =
                expect(d, 201, (Call){"POST", posts[i][0], posts[i][1], .headers = {posts[i][2]}});
            assert_near(number_at(made, "id"), 1, 0);
        }
    g_autoptr(json_t) jobs = get(d, "/jobs");
    assert_near(number_at(jobs, "total"), 2, 0);
    expect_problem(d, 422,
                   (Call){"POST", "/jobs", "{'mdp': 1, 'algorithm': 'dynac'}", .headers = {"Idempotency-Key: b"}},
                   "Idempotency-Key");
}

static double stored_bytes(const Daemon *d)
{
    g_autofree char *path = g_build_filename(d->data, "dynpg.db", NULL);
    GStatBuf file;
    g_assert_cmpint(g_stat(path, &file), ==, 0);
    return (double)file.st_size;
}

TEST(control, deleting_gives_space_back)
{
    g_autoptr(Daemon) d = daemon_running();
    run_job(d, "{'mdp': %d, " SAMPLED_PG ", 'seeds': 4, 'stop': {'steps': 50000}, 'trace': {'every': 1}}",
            create(d, "/mdps", MACHINE));
    daemon_restart(d);
    g_assert_cmpfloat(stored_bytes(d), >, 1e7);
    create(d, "/jobs", "{'mdp': 1, " ENDLESS "}");
    await_checkpoint(d, 2);
    expect_status(d, 204, (Call){"DELETE", "/jobs/1"});
    expect_status(d, 204, (Call){"DELETE", "/jobs/2"});
    expect_problem(d, 404, (Call){"GET", "/jobs/2/runs"}, "2");
    AWAIT(stored_bytes(d) <= 2e6);
}

static double seconds_worked(const Daemon *d, int job)
{
    g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
    return json_array_size(at(runs, "runs")) ? number_at(runs, "runs.0.seconds") : 0;
}

/* The shares are 0.4, 0.1 and 0.5. A slice that the system holds up blurs them only for a while. */
static bool second_job_lags(const Daemon *d)
{
    double first = seconds_worked(d, 1), third = seconds_worked(d, 3), second = seconds_worked(d, 2);
    return third >= 2 && second > 0 && first > 2 * second && third > 2 * second;
}

TEST(control, workers_are_shared_by_user_and_then_by_priority)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    daemon_start(d);
    create(d, "/mdps", MACHINE);
    g_autoptr(json_t) member = expect(d, 201, (Call){"POST", "/tokens", "{'user': 'member-a', 'role': 'member'}"});
    create(d, "/jobs", "{'mdp': 1, 'priority': 2, " ENDLESS "}");
    create(d, "/jobs", "{'mdp': 1, " ENDLESS "}");
    expect_status(d, 201, (Call){"POST", "/jobs", "{'mdp': 1, " ENDLESS "}", .token = text_at(member, "token")});
    run_job(d, "{'mdp': 1, 'algorithm': 'dynpg'}");
    AWAIT(second_job_lags(d));
}

TEST(control, a_job_that_cannot_fit_is_refused_and_one_that_does_not_fit_now_waits)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --memory 64M --disk 200M --queue 2");
    daemon_start(d);
    create(d, "/mdps", "{'generator': 'garnet', 'gamma': 0.9, 'params': {'states': 1000}}");
#define KEEPS_LAMBDA(epochs) \
    "{'mdp': 1, 'algorithm': 'dynpg', 'gradient': 'sampled', 'stop': {'epochs': " epochs \
    "}, 'schedule': {'kind': 'constant', 'step_size': 1, 'steps': 1e7}}"
    expect_problem(d, 422, (Call){"POST", "/jobs", KEEPS_LAMBDA("5000")}, "memory|67");
    expect_problem(
        d, 422, (Call){"POST", "/jobs", "{'mdp': 1, " SAMPLED_PG ", 'seeds': 1e5, 'stop': {'steps': 1}}"}, "disk");
    int first = create(d, "/jobs", KEEPS_LAMBDA("700")), second = create(d, "/jobs", KEEPS_LAMBDA("700"));
    await_checkpoint(d, first);
    g_autoptr(json_t) waiting = get(d, "/jobs/%d", second);
    g_assert_cmpstr(text_at(waiting, "state"), ==, "queued");

    g_autoptr(Reply) refused = send_call(d, (Call){"POST", "/jobs", "{'mdp': 1, 'algorithm': 'pg'}"});
    g_autofree char *retry = reply_header(refused, "Retry-After");
    g_assert_cmpint(refused->status, ==, 429);
    g_assert_nonnull(retry);
    command(d, first, "cancel", NULL, "cancelled");
    await_checkpoint(d, second);
}

TEST(control, what_a_job_has_stored_is_not_asked_of_the_disk_again)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --disk 16M");
    daemon_start(d);
    int job = run_job(
        d, "{'mdp': %d, " SAMPLED_PG ", 'rollout': 1, 'seeds': 40, 'stop': {'steps': 5000}, 'trace': {'every': 1}}",
        create(d, "/mdps", COMMITTAL));
    daemon_restart(d);
    int too_large_now = create(
        d, "/jobs", "{'mdp': 1, " SAMPLED_PG ", 'rollout': 1, 'stop': {'steps': 200000}, 'trace': {'every': 1}}");
    command(d, job, "extend", "{'seeds': 41}", NULL);
    await_state(d, job, "succeeded");
    run_job(d, "{'mdp': 1, 'algorithm': 'dynpg'}");
    g_autoptr(json_t) waiting = get(d, "/jobs/%d", too_large_now);
    g_assert_cmpstr(text_at(waiting, "state"), ==, "queued");
    expect_status(d, 204, (Call){"DELETE", "/jobs/1"});
    await_state(d, too_large_now, "succeeded");
}

typedef struct {
    const Daemon *daemon;
    Call call;
} Rival;

static void *send_rival(void *argument)
{
    const Rival *rival = argument;
    reply_free(send_call(rival->daemon, rival->call));
    return NULL;
}

static bool runs_no_job(const Daemon *d)
{
    g_autoptr(Reply) metrics = send_call(d, (Call){"GET", "/metrics"});
    return strstr(metrics->body->str, "dynpg_jobs_running 0\n");
}

TEST(control, racing_requests_leave_a_job_in_the_state_that_it_shows)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    create(d, "/mdps", MACHINE);
    for (int round = 0; round < 40; round++) {
        int job = create(d, "/jobs", "{'mdp': 1, " ENDLESS "}");
        bool extends = round % 2;
        if (!extends)
            command(d, job, "pause", NULL, "paused");
        g_autofree char *path = g_strdup_printf("/jobs/%d/%s", job, extends ? "extend" : "resume");
        Rival rival = {d, {"POST", path, extends ? "{'seeds': 2}" : NULL}};
        pthread_t thread;
        pthread_create(&thread, NULL, send_rival, &rival);
        g_usleep((gulong)g_rand_int_range(random, 0, 3000));
        command(d, job, extends ? "pause" : "cancel", NULL, NULL);
        pthread_join(thread, NULL);
        g_autoptr(json_t) after = get(d, "/jobs/%d", job);
        g_assert_cmpstr(text_at(after, "state"), ==, extends ? "paused" : "cancelled");
    }
    AWAIT(runs_no_job(d));
}
