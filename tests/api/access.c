#include <glib/gstdio.h>

#include "http/routes.h"
#include "support/daemon.h"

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
    json_decref(expect(d, 200, (Call){"GET", "//healthz", .token = ""}));
    json_decref(expect(d, 200, (Call){"GET", "//", .token = ""}));
    expect_problem(d, 404, (Call){"GET", "//%2E%2E/schema/001-initial.sql", .token = ""}, "nothing");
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

TEST(access, a_cookie_writes_only_from_its_own_origin)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(Reply) session = send_call(d, (Call){"POST", "/session"});
    g_autofree char *set = reply_header(session, "Set-Cookie");
    assert_contains(set, "; HttpOnly; SameSite=Strict");
    g_assert_null(strstr(set, d->token));
    g_autofree char *cookie = g_strdup_printf("Cookie: %.*s", (int)strcspn(set, ";"), set);
    g_autofree char *own = g_strconcat("Origin: ", d->address, NULL);

    json_decref(expect(d, 200, (Call){"GET", "/jobs", .token = "", .headers = {cookie}}));
    const char *const foreign[] = {NULL, "Origin: http://127.0.0.1:1", "Origin: null", "Sec-Fetch-Site: same-site"};
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        expect_problem(d, 403, (Call){"POST", "/mdps", MACHINE, .token = "", .headers = {cookie, foreign[i]}},
                       "origin");
    json_decref(expect(d, 201, (Call){"POST", "/mdps", MACHINE, .token = "", .headers = {cookie, own}}));
}
