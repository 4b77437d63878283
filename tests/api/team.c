#include "support/team.h"

#include "support/digest.h"

static const char *bearer(const char *token) { return text_of("Authorization: Bearer %s", token); }

TEST(team, revoking_ends_streams_and_cookies)
{
    g_autoptr(Daemon) d = daemon_running();
    Secret member = token_for(d, "member-a", "member");
    const char *cookie = cookie_for(d, member.token);
    create(d, "/mdps", COMMITTAL);
    create_as(d, member.token, "/experiments", "{'jobs': [" ENDLESS_JOB "]}");
    Secret link = secret_from(d, member.token, "/experiments/1/shares", NULL);
    g_autoptr(Listening) by_token = listening_start(d, "/jobs/1/events", bearer(member.token));
    g_autoptr(Listening) by_cookie = listening_start(d, "/events", cookie);
    g_autoptr(Listening) by_link = listening_start(d, "/experiments/1/events", bearer(link.token));

    expect_status(d, 204, (Call){"DELETE", text_of("/tokens/%d", member.id)});
    expect_problem(d, 401, (Call){"GET", "/jobs", .token = member.token}, "revoked");
    expect_problem(d, 401, (Call){"GET", "/jobs", .token = "", .headers = {cookie}}, "revoked");
    assert_contains(listening_await_end(by_token), "event: progress");
    assert_contains(listening_await_end(by_cookie), "event: progress");

    expect_status(d, 200, (Call){"GET", "/experiments/1", .token = link.token});
    expect_status(d, 204, (Call){"DELETE", text_of("/tokens/%d", link.id)});
    expect_status(d, 401, (Call){"GET", "/experiments/1", .token = link.token});
    assert_contains(listening_await_end(by_link), "event: state");
    g_autoptr(json_t) job = get(d, "/jobs/1");
    assert_json(at(job, "ended"), "null");
}

TEST(team, tokens_expire)
{
    g_autoptr(Daemon) d = daemon_running();
    Secret lasting = secret_from(d, NULL, "/tokens", "{'user': 'viewer-a', 'role': 'viewer', 'expires_in': 3600}");
    Secret brief = secret_from(d, NULL, "/tokens", "{'user': 'viewer-a', 'role': 'viewer', 'expires_in': 0.01}");
    g_usleep(20000);
    expect_problem(d, 401, (Call){"GET", "/jobs", .token = brief.token}, "expired");
    g_autoptr(json_t) list = expect(d, 200, (Call){"GET", "/tokens", .token = lasting.token});
    g_autoptr(GDateTime) made = g_date_time_new_from_iso8601(text_at(list, "tokens.-1.created"), NULL);
    g_autoptr(GDateTime) ends = g_date_time_new_from_iso8601(text_at(list, "tokens.-1.expires"), NULL);
    assert_near((double)g_date_time_difference(ends, made) / G_TIME_SPAN_SECOND, 3600, 0.002);
    expect_problem(d, 422, (Call){"POST", "/tokens", "{'user': 'a', 'role': 'viewer', 'expires_in': 0}"},
                   "expires_in");
    expect_problem(d, 422, (Call){"POST", "/tokens", "{'user': 'a\\nb', 'role': 'viewer'}"}, "user");
    expect_problem(d, 422, (Call){"POST", "/tokens", "{'user': 'a', 'role': 'root'}"}, "role|member");
}

TEST(team, expiry_ends_a_stream)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(Listening) events = NULL;
    /* On a slow machine, a token may expire before its stream opens. */
    for (int tenths = 2; !events || listening_status(events) == 401; tenths *= 2) {
        const char *wish = text_of("{'user': 'viewer-a', 'role': 'viewer', 'expires_in': %de-1}", tenths);
        g_clear_pointer(&events, listening_free);
        events = listening_start(d, "/events", bearer(secret_from(d, NULL, "/tokens", wish).token));
    }
    listening_await_end(events);
}

static bool file_has(const Daemon *d, const char *name, const char *text)
{
    g_autofree char *contents = NULL;
    size_t size = 0;
    return g_file_get_contents(text_of("%s/%s", d->folder, name), &contents, &size, NULL) &&
           memmem(contents, size, text, strlen(text));
}

TEST(team, secrets_are_neither_stored_nor_logged)
{
    g_autoptr(Daemon) d = daemon_running();
    Secret member = token_for(d, "member-a", "member");
    const char *cookie = strchr(cookie_for(d, member.token), '=') + 1;
    const char *const files[] = {"data/dynpg.db", "data/dynpg.db-wal", "log"};
    g_assert_true(file_has(d, files[0], "member-a") || file_has(d, files[1], "member-a"));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_assert_false(file_has(d, files[i], member.token) || file_has(d, files[i], cookie));
    daemon_restart(d);
    expect_status(d, 200, (Call){"GET", "/jobs", .token = member.token});
}

TEST(team, users_see_and_revoke_only_their_own_tokens)
{
    g_autoptr(Daemon) d = daemon_running();
    Secret member = token_for(d, "member-a", "member"), reader = token_for(d, "member-a", "viewer");
    Secret other = token_for(d, "member-b", "member");
    g_autoptr(json_t) list = expect(d, 200, (Call){"GET", "/tokens", .token = other.token});
    assert_json(at(list, "total"), "1");
    assert_json(at(list, "tokens.0.user"), "'member-b'");
    expect_status(d, 404, (Call){"DELETE", text_of("/tokens/%d", member.id), .token = other.token});
    expect_status(d, 404, (Call){"DELETE", text_of("/tokens/%d", member.id), .token = reader.token});
    expect_status(d, 204, (Call){"DELETE", text_of("/tokens/%d", reader.id), .token = member.token});
}

TEST(team, an_invitation_gives_one_token)
{
    g_autoptr(Daemon) d = daemon_running();
    Secret invitation = secret_from(d, NULL, "/invitations", "{'user': 'member-a', 'role': 'member'}");
    g_assert_cmpstr(invitation.url, ==, text_of("%s/#invitation=%s", d->address, invitation.token));
    Secret member = secret_from(d, invitation.token, "/invitations/accept", NULL);
    expect_status(d, 401, (Call){"POST", "/invitations/accept", .token = invitation.token});
    g_autoptr(json_t) you = expect(d, 200, (Call){"GET", "/server", .token = member.token});
    assert_json(at(you, "user"), "'member-a'");
    assert_json(at(you, "role"), "'member'");
}

TEST(team, an_invitee_may_choose_the_token_beforehand)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *taken = token_for(d, "admin-a", "admin").token, *chosen = text_of("%s", random_secret().text);
    const char *invitation = secret_from(d, NULL, "/invitations", "{'user': 'member-a', 'role': 'member'}").token;
    Call accept = {"POST", "/invitations/accept", "{'token': 'abc'}", .token = invitation};
    expect_problem(d, 422, accept, "token|64");
    accept.body = text_of("{'token': '%s'}", taken);
    expect_problem(d, 409, accept, "in use");
    accept.body = text_of("{'token': '%s'}", chosen);
    expect_status(d, 201, accept);
    g_autoptr(json_t) you = expect(d, 200, (Call){"GET", "/server", .token = chosen});
    assert_json(at(you, "user"), "'member-a'");
    accept.body = text_of("{'token': '%s'}", random_secret().text);
    expect_status(d, 401, accept);
}

static bool log_in(char **environment, const char *link, char **output)
{
    const char *arguments[] = {g_getenv("DYNPG"), "login", link, NULL};
    int status;
    g_assert_true(g_spawn_sync(NULL, (char **)arguments, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                               output, NULL, &status, NULL));
    return status == 0;
}

TEST(team, a_login_that_fails_after_accepting_can_be_repeated)
{
    g_autoptr(Daemon) d = daemon_running();
    Secret invitation = secret_from(d, NULL, "/invitations", "{'user': 'member-a', 'role': 'member'}");
    g_autofree char *failed = NULL, *repeated = NULL, *third = NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "XDG_CONFIG_HOME", d->folder, true);
    const char *obstacle = text_of("%s/dynpg/login.json", d->folder);
    g_assert_cmpint(g_mkdir_with_parents(obstacle, 0700), ==, 0);
    g_assert_false(log_in(environment, invitation.url, &failed));
    expect_status(d, 401, (Call){"GET", "/server", .token = invitation.token});
    remove_tree(obstacle);
    g_assert_true(log_in(environment, invitation.url, &repeated));
    assert_contains(repeated, "member-a");
    g_assert_false(log_in(environment, invitation.url, &third));
}

TEST(team, the_command_replaces_the_administrators_token)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *cookie = cookie_for(d, NULL), *member = token_for(d, "member-a", "member").token;
    g_autoptr(Listening) events = listening_start(d, "/events", cookie);
    g_autofree char *printed = NULL;
    g_assert_cmpint(program_run(&printed, "token --data %s", d->data), ==, 0);
    expect_status(d, 401, (Call){"GET", "/tokens"});
    expect_status(d, 401, (Call){"GET", "/tokens", .token = "", .headers = {cookie}});
    assert_contains(listening_await_end(events), "event: progress");
    expect_status(d, 200, (Call){"GET", "/tokens", .token = g_strstrip(printed)});
    expect_status(d, 200, (Call){"GET", "/jobs", .token = member});
}

TEST(team, a_share_link_leaves_the_cookie_alone)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *cookie = cookie_for(d, token_for(d, "member-a", "member").token);
    create(d, "/mdps", MACHINE);
    create(d, "/experiments", "{'jobs': [" QUICK_JOB "]}");
    Secret link = secret_from(d, NULL, "/experiments/1/shares", NULL);
    g_autoptr(Reply) shared = send_call(d, (Call){"GET", "/server", .token = link.token, .headers = {cookie}});
    assert_json(at(shared->json, "role"), "'share'");
    assert_json(at(shared->json, "experiment"), "1");
    g_assert_null(reply_header(shared, "Set-Cookie"));
    g_autoptr(json_t) you = expect(d, 200, (Call){"GET", "/server", .token = "", .headers = {cookie}});
    assert_json(at(you, "user"), "'member-a'");
    expect_status(d, 204, (Call){"DELETE", "/experiments/1"});
    expect_status(d, 401, (Call){"GET", "/server", .token = link.token});
}

TEST(team, a_sweep_is_shared_exported_and_reproduced)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *member = token_for(d, "member-a", "member").token,
               *viewer = token_for(d, "viewer-a", "viewer").token;
    create(d, "/mdps", MACHINE);
    create(d, "/experiments", "{'jobs': [" QUICK_JOB "]}");
    create_as(d, member, "/mdps", COMMITTAL);
    create_as(
        d, member, "/experiments",
        "{'name': 'step sizes', 'base': {'mdp': 2, 'gradient': 'sampled', 'seeds': 200, "
        "'schedule': {'kind': 'constant', 'steps': 20}, 'stop': {'interactions': 400}, 'trace': {'every': 50}}, "
        "'sweep': {'algorithm': ['dynpg', 'pg', 'dynac'], 'schedule.step_size': [0.5, 1, 2], "
        "'gamma': [0.9, 0.99]}}");
    g_autoptr(json_t) original = await_experiment(d, 2, "succeeded");
    g_autoptr(json_t) comparison = expect(d, 200, (Call){"GET", "/experiments/2/comparison", .token = member});
    g_assert_cmpuint(json_array_size(at(comparison, "jobs")), ==, 18);
    assert_json(at(comparison, "jobs.-1.seeds"), "200");
    assert_json(at(comparison, "jobs.-1.differs.algorithm"), "'dynac'");

    const char *link = secret_from(d, member, "/experiments/2/shares", NULL).token;
    g_autoptr(json_t) shared = expect(d, 200, (Call){"GET", "/experiments/2/comparison", .token = link});
    g_assert_true(json_equal(shared, comparison));
    g_autoptr(json_t) jobs = expect(d, 200, (Call){"GET", "/experiments/2/jobs", .token = link});
    assert_json(at(jobs, "total"), "18");
    expect_status(d, 200, (Call){"GET", "/mdps/2", .token = link});
    const char *const hidden[] = {"/experiments/1", "/jobs/1", "/mdps/1"};
    for (size_t i = 0; i < G_N_ELEMENTS(hidden); i++)
        expect_problem(d, 404, (Call){"GET", hidden[i], .token = link}, "there is no");
    expect_status(d, 422, (Call){"GET", "/experiments/2/jobs?experiment=1", .token = link});
    expect_status(d, 422, (Call){"GET", "/experiments/2/comparison?baseline=1", .token = link});

    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/2/bundle", .token = viewer});
    g_autoptr(Daemon) second = daemon_new("--workers 1");
    daemon_setenv(second, "DYNPG_CPU", "portable");
    daemon_start(second);
    g_autoptr(json_t) imported =
        expect(second, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    assert_json(at(imported, "name"), "'step sizes'");
    assert_json(at(imported, "state"), "'succeeded'");
    g_autoptr(json_t) again =
        await_experiment(second, create_as(second, NULL, "/experiments/1/reproduce", NULL), "succeeded");
    g_autoptr(json_t) agreement = get(second, "/experiments/2/agreement");
    assert_json(at(agreement, "agrees"), "true");
    g_assert_cmpuint(json_array_size(at(agreement, "jobs")), ==, 18);
    for (int i = 0; i < 18; i++) {
        const char *job = text_of("jobs.%d", i);
        assert_same_results(d, (int)number_at(original, job), second, (int)number_at(imported, job), "?seed=7");
        assert_same_results(d, (int)number_at(original, job), second, (int)number_at(again, job), "?seed=199");
    }
}
