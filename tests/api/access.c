#include <glib/gstdio.h>

#include "http/routes.h"
#include "store/db.h"
#include "store/sessions.h"
#include "support/team.h"

/* In the order of the columns below. */
enum { NOBODY, INVITED, OTHER_LINK, LINK, VIEWER, OTHER_MEMBER, OWNER, ADMIN, CALLERS };

typedef struct {
    const char *method, *path;
    long statuses[CALLERS];
    const char *body, *query;
} Rule;

/* clang-format off */
#define SHARED(ok)  {401, 403, 404,  ok,  ok,  ok,  ok,  ok}
#define VIEWERS(ok) {401, 403, 403, 403,  ok,  ok,  ok,  ok}
#define MEMBERS(ok) {401, 403, 403, 403, 403,  ok,  ok,  ok}
#define OWNERS(ok)  {401, 403, 403, 403, 403, 403,  ok,  ok}
#define ADMINS(ok)  {401, 403, 403, 403, 403, 403, 403,  ok}

/* Kept apart from the route table on purpose: a new route fails the test until its access is decided here too.
 * A 409 or 422 is the handler's own answer to someone who was let in. */
static const Rule rules[] = {
    {"GET", "/healthz", {200, 200, 200, 200, 200, 200, 200, 200}},
    {"GET", "/server", {401, 200, 200, 200, 200, 200, 200, 200}},
    {"GET", "/openapi.json", VIEWERS(200)},
    {"GET", "/metrics", VIEWERS(200)},
    {"GET", "/events", VIEWERS(200)},
    {"GET", "/generators", VIEWERS(200)},
    {"POST", "/mdps", MEMBERS(201), MACHINE},
    {"GET", "/mdps", VIEWERS(200)},
    {"GET", "/mdps/{id}", SHARED(200)},
    {"PATCH", "/mdps/{id}", OWNERS(200), "{'name': 'new'}"},
    {"DELETE", "/mdps/{id}", OWNERS(409)},
    {"GET", "/mdps/{id}/definition", SHARED(200)},
    {"GET", "/mdps/{id}/solution", SHARED(200)},
    {"GET", "/mdps/{id}/observations", SHARED(409)},
    {"GET", "/mdps/{id}/map", SHARED(409)},
    {"POST", "/mdps/{id}/evaluate", VIEWERS(200), "{'greedy': ['run', 'sell', null]}"},
    {"POST", "/jobs", MEMBERS(201), QUICK_JOB},
    {"POST", "/jobs/fields", MEMBERS(200), "{}"},
    {"POST", "/jobs/cancel", MEMBERS(200), "{'jobs': []}"},
    {"POST", "/jobs/delete", MEMBERS(200), "{'jobs': []}"},
    {"POST", "/jobs/move", MEMBERS(200), "{'jobs': []}"},
    {"GET", "/jobs", VIEWERS(200)},
    {"GET", "/jobs/{id}", SHARED(200)},
    {"PATCH", "/jobs/{id}", OWNERS(200), "{'name': 'new'}"},
    {"DELETE", "/jobs/{id}", OWNERS(204)},
    {"POST", "/jobs/{id}/cancel", OWNERS(200)},
    {"POST", "/jobs/{id}/pause", OWNERS(409)},
    {"POST", "/jobs/{id}/resume", OWNERS(409)},
    {"POST", "/jobs/{id}/extend", OWNERS(200), "{'stop': {'epochs': 500}}"},
    {"POST", "/jobs/{id}/points", OWNERS(409), "{'steps': [], 'probabilities': []}"},
    {"POST", "/jobs/{id}/fail", OWNERS(409), "{'error': 'none'}"},
    {"GET", "/jobs/{id}/events", SHARED(200)},
    {"GET", "/jobs/{id}/runs", SHARED(200)},
    {"GET", "/jobs/{id}/policy", SHARED(200)},
    {"GET", "/jobs/{id}/weights", SHARED(409)},
    {"GET", "/jobs/{id}/map", SHARED(409)},
    {"GET", "/jobs/{id}/trace", SHARED(200)},
    {"GET", "/jobs/{id}/traces", SHARED(200)},
    {"GET", "/jobs/{id}/summary", SHARED(200)},
    {"GET", "/jobs/{id}/decomposition", SHARED(200)},
    {"GET", "/comparison", VIEWERS(200), .query = "?jobs=1"},
    {"POST", "/experiments", MEMBERS(201), "{'jobs': [" QUICK_JOB "]}"},
    {"POST", "/experiments/import", MEMBERS(422), "{}"},
    {"GET", "/experiments", VIEWERS(200)},
    {"GET", "/experiments/{id}", SHARED(200)},
    {"PATCH", "/experiments/{id}", OWNERS(200), "{'name': 'new'}"},
    {"DELETE", "/experiments/{id}", OWNERS(204)},
    {"POST", "/experiments/{id}/cancel", OWNERS(200)},
    {"POST", "/experiments/{id}/jobs", OWNERS(201), "{'jobs': [" QUICK_JOB "]}"},
    {"GET", "/experiments/{id}/jobs", SHARED(200)},
    {"GET", "/experiments/{id}/events", SHARED(200)},
    {"GET", "/experiments/{id}/comparison", SHARED(200)},
    {"GET", "/experiments/{id}/ranking", SHARED(200)},
    {"POST", "/experiments/{id}/confirm", MEMBERS(201)},
    {"GET", "/experiments/{id}/bundle", SHARED(200)},
    {"POST", "/experiments/{id}/reproduce", MEMBERS(201)},
    {"GET", "/experiments/{id}/agreement", VIEWERS(409)},
    {"POST", "/experiments/{id}/shares", OWNERS(201)},
    {"GET", "/experiments/{id}/shares", OWNERS(200)},
    {"GET", "/users", ADMINS(200)},
    {"DELETE", "/users/{id}", ADMINS(409)},
    {"POST", "/tokens", ADMINS(201), "{'user': 'member-c', 'role': 'member'}"},
    {"GET", "/tokens", VIEWERS(200)},
    {"DELETE", "/tokens/{id}", {401, 403, 403, 403, 404, 404, 204, 204}},
    {"POST", "/invitations", ADMINS(201), "{'user': 'member-c', 'role': 'member'}"},
    {"POST", "/invitations/accept", {401, 201, 403, 403, 403, 403, 403, 403}},
    {"POST", "/session", VIEWERS(204)},
    {"DELETE", "/session", VIEWERS(204)},
};
/* clang-format on */

/* The records that paths name, all of them the owner's. */
typedef struct {
    int mdp, experiment, job;
    Secret link, invitation;
} Scene;

static Scene scene_new(const Daemon *d, const char *owner)
{
    Scene scene = {create_as(d, owner, "/mdps", MACHINE)};
    scene.experiment =
        create_as(d, owner, "/experiments",
                  text_of("{'base': {'mdp': %d, 'algorithm': 'dynpg', 'stop': {'epochs': 3}}}", scene.mdp));
    g_autoptr(json_t) experiment = await_experiment(d, scene.experiment, "succeeded");
    scene.job = (int)number_at(experiment, "jobs.0");
    scene.link = secret_from(d, owner, text_of("/experiments/%d/shares", scene.experiment), NULL);
    scene.invitation = secret_from(d, NULL, "/invitations", "{'user': 'admin-b', 'role': 'admin'}");
    return scene;
}

static const Rule *rule_of(const Route *route)
{
    const char *path = route->path + (g_str_has_prefix(route->path, API) ? strlen(API) : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (strcmp(rules[i].method, route->method) == 0 && strcmp(rules[i].path, path) == 0)
            return &rules[i];
    g_error("who may %s %s? Add it to the rules", route->method, route->path);
}

static long status_of(const Daemon *d, const Rule *rule, const Scene *scene, const char *token)
{
    g_autoptr(GString) path = g_string_new(rule->path);
    int id = strstr(rule->path, "/mdps/")          ? scene->mdp
             : strstr(rule->path, "/experiments/") ? scene->experiment
             : strstr(rule->path, "/tokens/")      ? scene->link.id
             : strstr(rule->path, "/users/")       ? 1
                                                   : scene->job;
    g_string_replace(path, "{id}", text_of("%d", id), 0);
    g_string_replace(path, "/healthz", "//healthz", 1);
    g_string_append(path, rule->query ? rule->query : "");
    if (g_str_has_suffix(rule->path, "/events")) {
        g_autoptr(Listening) events =
            listening_start(d, path->str, *token ? text_of("Authorization: Bearer %s", token) : "Accept: */*");
        return listening_status(events);
    }
    g_autoptr(Reply) reply = send_call(d, (Call){rule->method, path->str, rule->body, .token = token});
    return reply->status;
}

TEST(access, every_route_admits_exactly_whom_it_should)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *tokens[CALLERS] = {
        "", [VIEWER] = token_for(d, "viewer-a", "viewer").token, token_for(d, "member-b", "member").token,
        token_for(d, "member-a", "member").token, token_for(d, "admin-a", "admin").token};
    tokens[OTHER_LINK] = scene_new(d, tokens[OWNER]).link.token;
    Scene scene = scene_new(d, tokens[OWNER]);
    size_t walked = 0;
    for (const Route *route = routes; route->method; route++, walked++)
        for (int caller = 0; caller < CALLERS; caller++) {
            const Rule *rule = rule_of(route);
            tokens[LINK] = scene.link.token;
            tokens[INVITED] = scene.invitation.token;
            long status = status_of(d, rule, &scene, tokens[caller]);
            if (status != rule->statuses[caller])
                g_error("%s %s answers caller %d with %ld, not %ld", rule->method, rule->path, caller, status,
                        rule->statuses[caller]);
            if (status < 300 && strcmp(rule->method, "GET") != 0)
                scene = scene_new(d, tokens[OWNER]);
        }
    g_assert_cmpuint(walked, ==, G_N_ELEMENTS(rules));
}

TEST(access, every_route_is_described)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) description = get(d, "/openapi.json");
    for (const Route *route = routes; route->method; route++) {
        g_autofree char *method = g_ascii_strdown(route->method, -1);
        g_assert_nonnull(json_object_get(json_object_get(at(description, "paths"), route->path), method));
    }
}

TEST(access, every_answer_has_the_security_headers)
{
    g_autoptr(Daemon) d = daemon_running();
    const Call calls[] = {{"GET", "//"}, {"GET", "/jobs"}, {"GET", "/jobs", .token = ""}, {"GET", "//absent"}};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autoptr(Reply) reply = send_call(d, calls[i]);
        g_autofree char *policy = reply_header(reply, "Content-Security-Policy");
        assert_contains(policy, "default-src 'self'");
        assert_contains(policy, "frame-ancestors 'none'");
        g_assert_null(strstr(policy, "unsafe"));
        assert_contains(reply->headers->str, "X-Content-Type-Options: nosniff");
        assert_contains(reply->headers->str, "Referrer-Policy: no-referrer");
        assert_contains(reply->headers->str, "Cache-Control: private");
    }
}

TEST(access, plain_http_stays_on_loopback)
{
    g_autoptr(Daemon) d = daemon_new("");
    g_autofree char *refusal = NULL, *half = NULL;
    g_assert_cmpint(program_run(&refusal, "serve --data %s --listen 0.0.0.0:0", d->data), ==, 1);
    assert_contains(refusal, "--behind-proxy");
    g_assert_cmpint(program_run(&half, "serve --data %s --listen 127.0.0.1:0 --tls-key /dev/null", d->data), ==, 1);
    assert_contains(half, "both");
}

TEST(access, every_route_needs_the_token)
{
    g_autoptr(Daemon) d = daemon_running();
    for (const Route *route = routes; route->method; route++) {
        g_autoptr(GString) path = g_string_new("/");
        g_string_replace(g_string_append(path, route->path), "{id}", "1", 0);
        if (g_str_has_prefix(route->path, API)) {
            expect_problem(d, 401, (Call){route->method, path->str, .token = ""}, "Bearer");
            expect_problem(d, 401, (Call){route->method, path->str, .token = d->token + 1}, "not valid");
        }
    }
    expect_status(d, 200, (Call){"GET", "//healthz", .token = ""});
    expect_status(d, 200, (Call){"GET", "//", .token = ""});
    expect_problem(d, 404, (Call){"GET", "//%2E%2E/schema/001-initial.sql", .token = ""}, "nothing");
}

TEST(access, a_viewer_hears_why_a_large_chunked_upload_is_refused)
{
    enum { SIZE = 32 << 20 };
    g_autoptr(Daemon) d = daemon_running();
    g_autofree char *blanks = g_strnfill(SIZE, ' ');
    expect_problem(d, 403,
                   (Call){"POST",
                          "/mdps",
                          blanks,
                          SIZE,
                          token_for(d, "viewer-a", "viewer").token,
                          {"Transfer-Encoding: chunked", "Expect:"}},
                   "member");
}

TEST(access, the_token_is_private)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autofree char *path = g_build_filename(d->data, "admin.token", NULL), *log = daemon_log(d);
    GStatBuf folder, file;
    g_assert_cmpint(g_stat(d->data, &folder) | g_stat(path, &file), ==, 0);
    g_assert_cmpuint(folder.st_mode & 0777, ==, 0700);
    g_assert_cmpuint(file.st_mode & 0777, ==, 0600);
    g_assert_null(strstr(log, d->token));
}

static long status_with(const Daemon *d, const char *cookie)
{
    g_autoptr(Reply) reply = send_call(d, (Call){"GET", "/jobs", .token = "", .headers = {cookie}});
    return reply->status;
}

#define OWN_PAGE "Sec-Fetch-Site: same-origin"

TEST(access, signing_out_ends_one_session_for_good)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const tokens[] = {NULL, token_for(d, "member-a", "member").token};
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++) {
        const char *leaving = cookie_for(d, tokens[i]), *staying = cookie_for(d, tokens[i]);
        g_autoptr(Listening) events = listening_start(d, "/events", leaving);
        expect_problem(d, 403, (Call){"POST", "/session", .token = "", .headers = {leaving, OWN_PAGE}}, "token");
        expect_status(d, 204, (Call){"DELETE", "/session", .token = "", .headers = {leaving, OWN_PAGE}});
        expect_problem(d, 401, (Call){"GET", "/jobs", .token = "", .headers = {leaving}}, "signed out");
        assert_contains(listening_await_end(events), "event: progress");
        daemon_restart(d);
        g_assert_cmpint(status_with(d, leaving), ==, 401);
        g_assert_cmpint(status_with(d, staying), ==, 200);
        expect_status(d, 401, (Call){"GET", "/jobs", .token = strchr(staying, '=') + 1});
    }
}

TEST(access, signing_in_ends_the_browsers_earlier_session)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *earlier = cookie_for(d, NULL), *member = token_for(d, "member-a", "member").token;
    expect_status(d, 204, (Call){"POST", "/session", .token = member, .headers = {earlier}});
    g_assert_cmpint(status_with(d, earlier), ==, 401);
}

/* The first value of a statement's answer, or 0. */
static int run_sql(const Daemon *d, const char *sql)
{
    g_autoptr(Db) db = db_open(text_of("%s/dynpg.db", d->data), SQLITE_OPEN_READWRITE, NULL);
    int value = (int)db_run(db, sql);
    g_assert_no_error(db->error);
    return value;
}

TEST(access, sessions_do_not_pile_up)
{
    const char *count = "SELECT count(*) FROM sessions";
    g_autoptr(Daemon) d = daemon_running();
    Secret member = token_for(d, "member-a", "member");
    const char *admins = cookie_for(d, NULL), *first = cookie_for(d, member.token),
               *second = cookie_for(d, member.token);
    for (int i = 1; i < MOST_SESSIONS_PER_TOKEN; i++)
        cookie_for(d, member.token);
    g_assert_cmpint(status_with(d, first), ==, 401);
    g_assert_cmpint(status_with(d, second), ==, 200);
    g_assert_cmpint(run_sql(d, count), ==, MOST_SESSIONS_PER_TOKEN + 1);

    expect_status(d, 204, (Call){"DELETE", text_of("/tokens/%d", member.id)});
    g_assert_cmpint(run_sql(d, count), ==, 1);
    g_assert_cmpint(status_with(d, admins), ==, 200);

    run_sql(d, "UPDATE sessions SET expires = expires - 30 * 86400");
    g_assert_cmpint(status_with(d, admins), ==, 401);
    cookie_for(d, NULL);
    g_assert_cmpint(run_sql(d, count), ==, 1);
}

TEST(access, installations_at_one_path_name_their_cookies_apart)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *first = cookie_for(d, NULL);
    daemon_signal(d, SIGTERM);
    remove_tree(d->data);
    daemon_start(d);
    g_assert_cmpint(strncmp(cookie_for(d, NULL), first, strcspn(first, "=")), !=, 0);
}

TEST(access, a_cookie_acts_only_as_the_user_whom_the_page_shows)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *cookie = cookie_for(d, token_for(d, "member ä", "member").token);
    expect_problem(
        d, 401, (Call){"POST", "/mdps", MACHINE, .token = "", .headers = {cookie, OWN_PAGE, "Dynpg-User: admin"}},
        "signed in as member ä");
    g_autoptr(json_t) made = expect(d, 201,
                                    (Call){"POST", "/mdps", MACHINE, .token = "",
                                           .headers = {cookie, OWN_PAGE, "Dynpg-User: member%20%C3%A4"}});
    assert_json(at(made, "id"), "1");
}

TEST(access, a_cookie_writes_only_from_its_own_origin)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(Reply) session = send_call(d, (Call){"POST", "/session"});
    g_autofree char *set = reply_header(session, "Set-Cookie");
    assert_contains(set, "; HttpOnly; SameSite=Strict");
    g_assert_null(strstr(set, d->token));
    g_autofree char *cookie = g_strdup_printf("Cookie: %.*s", (int)strcspn(set, ";"), set);
    g_autofree char *own = g_strconcat("Origin: ", d->address, NULL);

    expect_status(d, 200, (Call){"GET", "/jobs", .token = "", .headers = {cookie}});
    const char *const foreign[] = {NULL, "Origin: http://127.0.0.1:1", "Origin: null", "Sec-Fetch-Site: same-site"};
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        expect_problem(d, 403, (Call){"POST", "/mdps", MACHINE, .token = "", .headers = {cookie, foreign[i]}},
                       "origin");
    expect_status(d, 201, (Call){"POST", "/mdps", MACHINE, .token = "", .headers = {cookie, own}});
}
