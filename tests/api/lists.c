/* Finding records, and acting on many jobs at once. */
#include "support/team.h"

static void assert_listed(const Daemon *d, const char *kind, const char *parameter, const char *value,
                          const char *ids)
{
    g_autofree char *escaped = g_uri_escape_string(value, NULL, false);
    g_autoptr(json_t) list =
        get(d, "/%s?%s%s=%s", kind, strcmp(parameter, "sort") ? "sort=created&" : "", parameter, escaped);
    g_test_message("%s=%s", parameter, value);
    assert_each(at(list, kind), "id", ids);
}

static Daemon *daemon_with_jobs(void)
{
    Daemon *d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/mdps", "{'generator': 'forest', 'name': 'Woods'}");
    create(d, "/experiments",
           "{'name': 'Step sizes', 'base': {'mdp': 1, " SAMPLED_PG ", 'stop': {'steps': 1}}, "
           "'sweep': {'schedule.step_size': [0.1, 0.30000000000000004, 2]}}");
    create(d, "/jobs", "{'mdp': 2, 'algorithm': 'dynpg', 'name': 'Zebra on the road', 'warm_start': true}");
    create(d, "/jobs",
           "{'mdp': 2, 'algorithm': 'npg', 'name': 'alpha', 'network': {'hidden': [2, 2]}, 'stop': {'steps': 1}}");
    create(d, "/jobs", "{'mdp': 2, 'algorithm': 'external', 'method': 'Mirror, mine', 'params': {'eta': 1}}");
    create_as(d, token_for(d, "member-a", "member").token, "/jobs",
              "{'mdp': 1, 'algorithm': 'dynpg', 'name': 'Éclair'}");
    return d;
}

TEST(lists, a_search_finds_what_they_show)
{
    g_autoptr(Daemon) d = daemon_with_jobs();
    const char *const cases[][2] = {{"5", "[5]"},
                                    {"#5", "[5]"},
                                    {"job 5", "[5]"},
                                    {"Vanilla PG", "[1, 2, 3]"},
                                    {" road  zebra", "[4]"},
                                    {"sizes step", "[1, 2, 3]"},
                                    {"experiment 1", "[1, 2, 3]"},
                                    {"woods dynpg", "[4]"},
                                    {"zebra woods", "[4]"},
                                    {"mirror", "[6]"},
                                    {"member-a", "[7]"},
                                    {"ÉCLAIR", "[7]"},
                                    {"zebra machine", "[]"},
                                    {"%", "[]"},
                                    {" ", "[1, 2, 3, 4, 5, 6, 7]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_listed(d, "jobs", "text", cases[i][0], cases[i][1]);
    assert_listed(d, "mdps", "text", "forest", "[2]");
    assert_listed(d, "experiments", "text", "1", "[1]");
    assert_listed(d, "jobs", "sort", "name", "[5, 7, 4, 1, 2, 3, 6]");
    assert_listed(d, "mdps", "sort", "name", "[1, 2]");

    expect_status(d, 200, (Call){"PATCH", "/experiments/1", "{'name': 'renamed'}"});
    expect_status(d, 200, (Call){"PATCH", "/jobs/6", "{'name': 'named'}"});
    assert_listed(d, "jobs", "text", "renamed", "[1, 2, 3]");
    assert_listed(d, "jobs", "text", "mirror named", "[6]");
}

TEST(lists, a_search_counts_thousands_of_matches)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments",
           "{'name': 'wide', 'base': {'mdp': 1, 'algorithm': 'external', 'method': 'mine'}, "
           "'sweep': {'params.eta': {'linear': [1, 2100, 2100]}}}");
    run_job(d, "{'mdp': 1, 'algorithm': 'dynpg', 'name': 'Wider'}");
    const char *const cases[][3] = {{"text=wide&sort=name", "2101", "[2101, 1]"},
                                    {"text=mine+machine", "2100", "[2100, 2099]"},
                                    {"text=wide&where=params.eta%3E50&sort=-name", "2050", "[2100, 2099]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) list = get(d, "/jobs?limit=2&%s", cases[i][0]);
        assert_json(at(list, "total"), cases[i][1]);
        assert_each(at(list, "jobs"), "id", cases[i][2]);
    }
}

TEST(lists, jobs_are_filtered_by_their_specs)
{
    g_autoptr(Daemon) d = daemon_with_jobs();
    const char *const cases[][2] = {{"schedule.step_size=.1", "[1]"},
                                    {"schedule.step_size=2.0", "[3]"},
                                    {"schedule.step_size=0.30000000000000004", "[2]"},
                                    {"algorithm=pg, schedule.step_size > 0.1,schedule.step_size<=2", "[2, 3]"},
                                    {"algorithm!=pg,mdp=2", "[4, 5, 6]"},
                                    {"network.hidden=[2, 2],mdp=2", "[5]"},
                                    {"warm_start=True,network=null", "[4]"},
                                    {"method=\"Mirror, mine\"", "[6]"},
                                    {"params.eta<2", "[6]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_listed(d, "jobs", "where", cases[i][0], cases[i][1]);
    const char *const wrong[] = {"seeds", "sedes=1", "update=naturl", "seeds=many", "method%3Ea", "params.a%22=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        expect_fault(d, 422, (Call){"GET", text_of("/jobs?where=%s", wrong[i])}, "where");
}

static void assert_outcome(const Daemon *d, Call call, const char *done, const char *statuses)
{
    g_autoptr(json_t) outcome = expect(d, 200, call);
    assert_json(at(outcome, "done"), done);
    assert_each(at(outcome, "refused"), "status", statuses);
}

static void assert_jobs(const Daemon *d, const char *member, const char *expected)
{
    g_autoptr(json_t) list = get(d, "/jobs?sort=created");
    assert_each(at(list, "jobs"), member, expected);
}

TEST(lists, each_of_many_jobs_is_allowed_or_refused_by_itself)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *member = token_for(d, "member-a", "member").token;
    create_as(d, member, "/mdps", MACHINE);
    create(d, "/experiments", "{'jobs': [" ENDLESS_JOB "]}");
    create_as(d, member, "/jobs", ENDLESS_JOB);
    create_as(d, member, "/jobs", ENDLESS_JOB);
    expect_fault(d, 422, (Call){"POST", "/jobs/delete", "{'jobs': [2, 'all']}", .token = member}, "jobs");
    expect_fault(d, 403, (Call){"POST", "/jobs/move", "{'jobs': [2], 'experiment': 1}", .token = member},
                 "experiment");
    assert_outcome(d, (Call){"POST", "/jobs/move", "{'jobs': [1], 'experiment': {}}", .token = member}, "[]",
                   "[403]");
    for (int attempt = 0; attempt < 2; attempt++)
        assert_outcome(d,
                       (Call){"POST",
                              "/jobs/move",
                              "{'jobs': [1, 2, 3], 'experiment': {'name': 'mine'}}",
                              .token = member,
                              {"Idempotency-Key: move"}},
                       "[2, 3]", "[403]");
    assert_jobs(d, "experiment", "[1, 2, 2]");
    assert_outcome(d, (Call){"POST", "/jobs/move", "{'jobs': [3]}", .token = member}, "[3]", "[]");
    assert_jobs(d, "experiment", "[1, 2, null]");

    assert_outcome(d, (Call){"POST", "/jobs/cancel", "{'jobs': [1, 2, 9, 3, 2]}", .token = member}, "[2, 3]",
                   "[403, 404]");
    json_decref(await_experiment(d, 2, "cancelled"));
    g_assert_false(job_has_ended(d, 1));

    g_autoptr(json_t) refusal = expect(d, 409, (Call){"DELETE", "/mdps/1", .token = member});
    assert_each(at(refusal, "jobs"), "id", "[1, 2, 3]");
    assert_each(at(refusal, "jobs"), "yours", "[false, true, true]");
    assert_contains(text_at(refusal, "detail"), "1 of them is not yours, such as job 1 of admin");

    assert_outcome(d, (Call){"POST", "/jobs/delete", "{'jobs': [1, 2]}", .token = member}, "[2]", "[403]");
    assert_jobs(d, "id", "[1, 3]");
    assert_outcome(d, (Call){"POST", "/jobs/delete", "{'jobs': [1, 2, 3]}"}, "[1, 3]", "[404]");
    assert_jobs(d, "id", "[]");
}

TEST(lists, jobs_that_the_disk_does_not_let_go_are_refused_and_kept)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    daemon_load_faults(d);
    daemon_start(d);
    create(d, "/mdps", MACHINE);
    run_job(d, QUICK_JOB);
    run_job(d, QUICK_JOB);
    daemon_set_fault(d, "broken");
    assert_outcome(d, (Call){"POST", "/jobs/delete", "{'jobs': [1, 2]}"}, "[]", "[503, 503]");
    daemon_set_fault(d, NULL);
    assert_jobs(d, "state", "['succeeded', 'succeeded']");
}
