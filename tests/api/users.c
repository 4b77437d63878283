/* What an admin sees of the people, and their removal. */
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/team.h"

static json_t *user_named(const Daemon *d, const char *name)
{
    g_autoptr(json_t) page = get(d, "/users?name=%s", name);
    assert_json(at(page, "total"), "1");
    return json_incref(at(page, "users.0"));
}

static Call removal_of(const Daemon *d, const char *name)
{
    g_autoptr(json_t) user = user_named(d, name);
    return (Call){"DELETE", text_of("/users/%.0f", number_at(user, "id"))};
}

static void assert_user(const Daemon *d, const char *name, const char *member, const char *expected)
{
    g_autoptr(json_t) user = user_named(d, name);
    assert_json(at(user, member), expected);
}

static bool runs_a_job(const Daemon *d, const char *name)
{
    g_autoptr(json_t) user = user_named(d, name);
    return number_at(user, "jobs.running") > 0;
}

static const char *last_use_of(const Daemon *d, const char *name)
{
    g_autoptr(json_t) user = user_named(d, name);
    return text_of("%s", text_at(user, "last_used"));
}

static void make_expired(const Daemon *d, const char *path, const char *user, const char *role)
{
    secret_from(d, NULL, path, text_of("{'user': '%s', 'role': '%s', 'expires_in': 0.001}", user, role));
    g_usleep(5000);
}

TEST(users, are_listed_once_with_their_highest_valid_role)
{
    g_autoptr(Daemon) d = daemon_running();
    token_for(d, "member-a", "viewer");
    token_for(d, "member-a", "member");
    make_expired(d, "/tokens", "member-a", "admin");
    make_expired(d, "/invitations", "member-b", "member");
    secret_from(d, NULL, "/invitations", "{'user': 'viewer-a', 'role': 'viewer'}");
    const char *const expected[][3] = {{"'admin'", "'admin'", "'active'"},
                                       {"'member-a'", "'member'", "'active'"},
                                       {"'member-b'", "null", "'inactive'"},
                                       {"'viewer-a'", "'viewer'", "'invited'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autoptr(json_t) page = get(d, "/users?limit=1&offset=%zu", i);
        assert_json(at(page, "total"), "4");
        assert_json(at(page, "users.-1.name"), expected[i][0]);
        assert_json(at(page, "users.-1.role"), expected[i][1]);
        assert_json(at(page, "users.-1.status"), expected[i][2]);
    }
    g_autoptr(json_t) tokens = get(d, "/tokens");
    const char *const newest_first[] = {"false", "true", "true", "false", "false"};
    for (size_t i = 0; i < G_N_ELEMENTS(newest_first); i++)
        assert_json(at(tokens, text_of("tokens.%zu.expired", i)), newest_first[i]);
}

TEST(users, show_what_they_run_and_store)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *member = token_for(d, "member-a", "member").token;
    assert_user(d, "member-a", "stored_bytes", "0");
    create_as(d, member, "/mdps", COMMITTAL);
    g_autoptr(json_t) with_mdp = user_named(d, "member-a");
    g_assert_cmpfloat(number_at(with_mdp, "stored_bytes"), >, 0);
    await_state(d, create_as(d, member, "/jobs", QUICK_JOB), "succeeded");
    g_autoptr(json_t) with_job = user_named(d, "member-a");
    g_assert_cmpfloat(number_at(with_job, "stored_bytes"), >, number_at(with_mdp, "stored_bytes"));

    expect_status(d, 200, (Call){"POST", text_of("/jobs/%d/pause", create_as(d, member, "/jobs", ENDLESS_JOB))});
    create_as(d, member, "/jobs", ENDLESS_JOB);
    AWAIT(runs_a_job(d, "member-a"));
    assert_user(d, "member-a", "jobs", "{'running': 1, 'queued': 0, 'paused': 1}");
    assert_user(d, "admin", "jobs", "{'running': 0, 'queued': 0, 'paused': 0}");
    assert_user(d, "admin", "stored_bytes", "0");
}

TEST(users, last_use_needs_no_disk_and_outlives_a_restart)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    daemon_load_faults(d);
    daemon_start(d);
    token_for(d, "member-a", "viewer");
    const char *member = token_for(d, "member-a", "member").token;
    assert_user(d, "member-a", "last_used", "null");
    daemon_set_fault(d, "full");
    expect_status(d, 200, (Call){"GET", "/jobs", .token = member});
    const char *first = last_use_of(d, "member-a");
    g_usleep(2000);
    expect_status(d, 200, (Call){"GET", "/jobs", .token = member});
    const char *second = last_use_of(d, "member-a");
    g_assert_cmpstr(second, >, first);
    daemon_set_fault(d, NULL);
    daemon_restart(d);
    g_assert_cmpstr(last_use_of(d, "member-a"), ==, second);
    g_autoptr(json_t) tokens = get(d, "/tokens");
    g_assert_cmpstr(text_at(tokens, "tokens.0.last_used"), ==, second);
    assert_json(at(tokens, "tokens.1.last_used"), "null");
    /* It must still stop cleanly. */
    daemon_set_fault(d, "full");
}

static double revision_of(const Daemon *d)
{
    Secret viewer = token_for(d, "viewer-a", "viewer");
    g_autoptr(Listening) events = listening_start(d, "/events", text_of("Authorization: Bearer %s", viewer.token));
    expect_status(d, 204, (Call){"DELETE", text_of("/tokens/%d", viewer.id)});
    const char *key = "\"revision\":", *told = strstr(listening_await_end(events), key);
    g_assert_nonnull(told);
    return g_ascii_strtod(told + strlen(key), NULL);
}

TEST(users, reading_commits_nothing)
{
    g_autoptr(Daemon) d = daemon_running();
    double before = revision_of(d);
    for (int i = 0; i < 50; i++)
        expect_status(d, 200, (Call){"GET", "/jobs"});
    /* Two commits are revision_of's own, and each minute has one. */
    g_assert_cmpfloat(revision_of(d) - before, <, 10);
}

TEST(users, a_guest_does_not_count_as_the_links_maker)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *member = token_for(d, "member-a", "member").token;
    create(d, "/mdps", MACHINE);
    create_as(d, member, "/experiments", "{'jobs': [" QUICK_JOB "]}");
    Secret link = secret_from(d, member, "/experiments/1/shares", NULL);
    const char *own = last_use_of(d, "member-a");
    g_usleep(2000);
    expect_status(d, 200, (Call){"GET", "/experiments/1", .token = link.token});
    g_assert_cmpstr(last_use_of(d, "member-a"), ==, own);
    g_autoptr(json_t) shares = get(d, "/experiments/1/shares");
    g_assert_cmpstr(text_at(shares, "shares.0.last_used"), >, own);
}

TEST(users, removal_ends_access_and_jobs_and_keeps_results)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *leaver = token_for(d, "admin-a", "admin").token, *other = token_for(d, "member-b", "member").token;
    const char *cookie = cookie_for(d, leaver);
    create_as(d, leaver, "/mdps", COMMITTAL);
    create_as(d, leaver, "/experiments", "{'jobs': [" QUICK_JOB ", " ENDLESS_JOB ", " ENDLESS_JOB "]}");
    create_as(d, other, "/jobs", ENDLESS_JOB);
    await_state(d, 1, "succeeded");
    expect_status(d, 200, (Call){"POST", "/jobs/3/pause"});
    const char *const secrets[] = {
        leaver, token_for(d, "admin-a", "viewer").token,
        secret_from(d, leaver, "/experiments/1/shares", NULL).token,
        secret_from(d, NULL, "/invitations", "{'user': 'admin-a', 'role': 'admin'}").token,
        secret_from(d, leaver, "/invitations", "{'user': 'member-c', 'role': 'member'}").token};
    g_autoptr(json_t) trace = get(d, "/jobs/1/trace");
    g_autoptr(Listening) events = listening_start(d, "/jobs/4/events", cookie);

    Call removal = removal_of(d, "admin-a");
    g_autoptr(json_t) ended = expect(d, 200, removal);
    assert_json(ended, "{'name': 'admin-a', 'tokens': 2, 'invitations': 2, 'shares': 1, 'jobs': 2}");
    assert_contains(listening_await_end(events), "event: state");
    daemon_restart(d);
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        expect_status(d, 401, (Call){"GET", "/server", .token = secrets[i]});
    expect_status(d, 401, (Call){"GET", "/server", .token = "", .headers = {cookie}});
    await_state(d, 2, "cancelled");
    await_state(d, 3, "cancelled");
    g_assert_false(job_has_ended(d, 4));
    g_autoptr(json_t) kept = expect(d, 200, (Call){"GET", "/jobs/1/trace", .token = other});
    g_assert_true(json_equal(kept, trace));
    assert_user(d, "admin-a", "status", "'removed'");
    g_autoptr(json_t) again = expect(d, 200, removal);
    assert_json(again, "{'name': 'admin-a', 'tokens': 0, 'invitations': 0, 'shares': 0, 'jobs': 0}");

    const char *back = token_for(d, "admin-a", "member").token;
    assert_user(d, "admin-a", "status", "'active'");
    expect_status(d, 200, (Call){"PATCH", "/jobs/1", "{'name': 'mine again'}", .token = back});
    create_as(d, back, "/jobs", QUICK_JOB);
}

TEST(users, removal_leaves_an_admin)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *second = token_for(d, "admin-a", "admin").token;
    Call first = removal_of(d, "admin"), self = removal_of(d, "admin-a");
    expect_problem(d, 409, first, "admin.token");
    first.token = self.token = second;
    expect_problem(d, 409, first, "admin.token");
    expect_problem(d, 409, self, "yourself");
    expect_problem(d, 404, (Call){"DELETE", "/users/99"}, "no user 99");
    expect_status(d, 200, (Call){"GET", "/users", .token = second});
}

/* Sends a request's headers, and returns the socket once the server has let it in and asks for the body. */
static int begin_post(const Daemon *d, const char *path, const char *token, const char *body)
{
    uint16_t port = (uint16_t)g_ascii_strtoull(strrchr(d->address, ':') + 1, NULL, 10);
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    g_assert_cmpint(connect(connection, (struct sockaddr *)&address, sizeof address), ==, 0);
    dprintf(connection,
            "POST /api/v1%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"
            "Content-Length: %zu\r\nExpect: 100-continue\r\n\r\n",
            path, token, strlen(body));
    char answer[sizeof "HTTP/1.1 100 Continue\r\n\r\n"] = "";
    g_assert_cmpint(recv(connection, answer, sizeof answer - 1, MSG_WAITALL), >, 0);
    assert_contains(answer, "100 Continue");
    return connection;
}

TEST(users, a_request_under_way_at_the_removal_leaves_nothing)
{
    const char *const posts[][2] = {{"/jobs", "{\"mdp\": 1, \"algorithm\": \"dynpg\"}"},
                                    {"/tokens", "{\"user\": \"admin-a\", \"role\": \"admin\"}"}};
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    for (size_t i = 0; i < G_N_ELEMENTS(posts); i++) {
        int connection = begin_post(d, posts[i][0], token_for(d, "admin-a", "admin").token, posts[i][1]);
        expect_status(d, 200, removal_of(d, "admin-a"));
        dprintf(connection, "%s", posts[i][1]);
        char answer[sizeof "HTTP/1.1 401"] = "";
        g_assert_cmpint(recv(connection, answer, sizeof answer - 1, MSG_WAITALL), >, 0);
        g_assert_cmpstr(answer, ==, "HTTP/1.1 401");
        close(connection);
        g_autoptr(json_t) made = get(d, "%s", posts[i][0]);
        assert_json(at(made, "total"), "0");
    }
    /* Removed, and owning nothing. */
    g_autoptr(json_t) listed = get(d, "/users?name=admin-a");
    assert_json(at(listed, "users"), "[]");
}

TEST(users, inviting_a_name_that_exists_says_so)
{
    g_autoptr(Daemon) d = daemon_running();
    const Call usual = {"POST", "/invitations", "{'user': 'member-a', 'role': 'member'}"};
    const Call only_new = {"POST", "/invitations", "{'user': 'member-a', 'role': 'admin', 'only_new': true}"};
    g_autoptr(json_t) first = expect(d, 201, usual);
    assert_json(at(first, "warnings"), "[]");
    expect_problem(d, 409, only_new, "member-a exists already (member, invited)");
    g_autoptr(json_t) accepted =
        expect(d, 201, (Call){"POST", "/invitations/accept", .token = text_at(first, "token")});
    assert_json(at(accepted, "warnings"), "[]");
    g_autoptr(json_t) second = expect(d, 201, usual);
    assert_contains(text_at(second, "warnings.0"), "member-a exists already (member, active)");

    create_as(d, text_at(accepted, "token"), "/mdps", MACHINE);
    expect_status(d, 200, removal_of(d, "member-a"));
    expect_problem(d, 409, only_new, "member-a exists already (removed)");
    assert_user(d, "member-a", "status", "'removed'");
}
