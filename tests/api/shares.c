/* Each user's share of the queue, the memory and the disk. */
#include "support/team.h"

static bool waits_for(const Daemon *d, int job, const char *words)
{
    g_autoptr(json_t) found = get(d, "/jobs/%d", job);
    const char *sentence = json_string_value(at(found, "waiting_for"));
    return sentence && strstr(sentence, words);
}

static bool is_running(const Daemon *d, int job)
{
    g_autoptr(json_t) found = get(d, "/jobs/%d", job);
    return strcmp(text_at(found, "state"), "running") == 0;
}

static bool is_accepted(const Daemon *d, const char *token)
{
    g_autoptr(Reply) reply = send_call(d, (Call){"POST", "/jobs", ENDLESS_JOB, .token = token});
    return reply->status == 201;
}

TEST(shares, one_user_cannot_fill_the_queue)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1 --queue 8");
    daemon_start(d);
    create(d, "/mdps", MACHINE);
    const char *token = token_for(d, "careless", "member").token;
    for (int i = 0; i < 6; i++)
        create_as(d, token, "/jobs", ENDLESS_JOB);
    expect_problem(d, 429, (Call){"POST", "/jobs", QUICK_JOB, .token = token}, "careless|share is 6 jobs");
    run_job(d, QUICK_JOB);
    expect_status(d, 200, (Call){"POST", "/jobs/1/pause"});
    /* The place is free once the paused job has saved its run. */
    AWAIT(is_accepted(d, token));
    expect_problem(d, 429, (Call){"POST", "/jobs/1/resume"}, "careless|share");
}

TEST(shares, jobs_beyond_a_users_memory_wait_and_others_do_not)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --memory 400M --user-memory 1M");
    daemon_start(d);
    create(d, "/mdps", "{'generator': 'garnet', 'params': {'states': 20000, 'actions': 4, 'branches': 5}}");
    const char *token = token_for(d, "careless", "member").token;
    int first = create_as(d, token, "/jobs", ENDLESS_JOB), second = create_as(d, token, "/jobs", ENDLESS_JOB);
    AWAIT(is_running(d, first) && waits_for(d, second, "their share"));
    int others = create(d, "/jobs", ENDLESS_JOB);
    AWAIT(is_running(d, others));
    expect_status(d, 200, (Call){"GET", "/jobs", .token = token});
    expect_status(d, 200, (Call){"POST", text_of("/jobs/%d/cancel", first)});
    AWAIT(is_running(d, second));
}

#define TRACED_JOB(steps) \
    "{'mdp': 1, 'algorithm': 'pg', 'schedule': {'kind': 'constant', 'step_size': 1e-3}, 'trace': {'every': 1}, " \
    "'stop': {'steps': " steps "}}"

TEST(shares, a_user_who_has_stored_their_share_waits_until_they_delete)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --user-disk 8M");
    daemon_start(d);
    create(d, "/mdps", MACHINE);
    const char *token = token_for(d, "careless", "member").token;
    await_state(d, create_as(d, token, "/jobs", TRACED_JOB("1e5")), "succeeded");
    const char *garnet = "{'generator': 'garnet', 'params': {'states': 20000, 'actions': 4, 'branches': 5}}";
    expect_problem(d, 507, (Call){"POST", "/mdps", garnet, .token = token}, "your share of the disk");
    int second = create_as(d, token, "/jobs", TRACED_JOB("1e5"));
    AWAIT(waits_for(d, second, "owner's share"));
    run_job(d, TRACED_JOB("1e5"));
    g_assert_true(waits_for(d, second, "owner's share"));
    expect_status(d, 204, (Call){"DELETE", "/jobs/1", .token = token});
    await_state(d, second, "succeeded");
}

static double database_bytes(const Daemon *d)
{
    g_autoptr(Reply) metrics = send_call(d, (Call){"GET", "/metrics"});
    const char *name = "\ndynpg_database_bytes ";
    return g_ascii_strtod(strstr(metrics->body->str, name) + strlen(name), NULL);
}

TEST(shares, what_a_running_job_has_written_counts_once)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2 --disk 60M");
    daemon_start(d);
    create(d, "/mdps", "{'generator': 'garnet', 'params': {'states': 24, 'actions': 4, 'branches': 3}}");
    int writer = create_as(d, token_for(d, "careless", "member").token, "/jobs", TRACED_JOB("8e5"));
    AWAIT(database_bytes(d) > 20e6);
    run_job(d, TRACED_JOB("100"));
    g_assert_true(is_running(d, writer));
}
