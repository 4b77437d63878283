/* What an operator relies on: settings, the service manager, the log, and connections that misbehave. */
#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/daemon.h"

static void await_notice(int listener, const char *notice)
{
    for (;;) {
        char text[200] = {0};
        g_assert_cmpint(recv(listener, text, sizeof text - 1, 0), >, 0);
        if (strstr(text, notice))
            return;
    }
}

TEST(operating, the_service_manager_hears_of_start_life_and_stop)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s/notify", d->folder);
    int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    g_assert_cmpint(listener, >=, 0);
    g_assert_cmpint(bind(listener, (struct sockaddr *)&address, sizeof address), ==, 0);
    setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){60}, sizeof(struct timeval));
    daemon_setenv(d, "NOTIFY_SOCKET", address.sun_path);
    daemon_setenv(d, "WATCHDOG_USEC", "600000");
    daemon_start(d);
    await_notice(listener, "READY=1");
    await_notice(listener, "WATCHDOG=1");
    await_notice(listener, "WATCHDOG=1");
    kill(d->pid, SIGTERM);
    await_notice(listener, "STOPPING=1");
    g_assert_cmpint(daemon_signal(d, 0), ==, 0);
    close(listener);
}

TEST(operating, flags_go_over_the_configuration_file)
{
    g_autoptr(Daemon) d = daemon_new("--workers 3");
    g_autofree char *folder = g_build_filename(d->folder, "dynpg", NULL),
                    *path = g_build_filename(folder, "dynpg.conf", NULL), *output = NULL;
    g_mkdir_with_parents(folder, 0700);
    g_assert_true(
        g_file_set_contents(path, "# The lab's server\r\n[serve]\r\nworkers = 5\r\nqueue = 1\r\n", -1, NULL));
    daemon_setenv(d, "XDG_CONFIG_HOME", d->folder);
    daemon_start(d);
    g_autofree char *log = daemon_log(d);
    assert_contains(log, "with 3 workers");
    create(d, "/jobs", "{'mdp': %d, " ENDLESS "}", create(d, "/mdps", MACHINE));
    expect_problem(d, 429, (Call){"POST", "/jobs", "{'mdp': 1, " ENDLESS "}"}, "limit of 1");

    g_assert_true(g_file_set_contents(path, "[serve]\nwokers = 5\n", -1, NULL));
    g_assert_cmpint(program_run(&output, "serve --config %s", path), !=, 0);
    assert_contains(output, "workers?");
}

TEST(operating, the_log_has_a_line_for_each_request_and_change_and_no_secrets)
{
    g_autoptr(Daemon) d = daemon_running();
    run_job(d, "{'mdp': %d, 'algorithm': 'dynpg'}", create(d, "/mdps", MACHINE));
    g_autoptr(json_t) made = expect(d, 201, (Call){"POST", "/tokens", "{'user': 'member-a', 'role': 'member'}"});
    g_autofree char *careless = g_strconcat("/jobs?token=", text_at(made, "token"), NULL);
    reply_free(send_call(d, (Call){"GET", careless}));
    reply_free(send_call(d, (Call){"GET", "/x%0Ajob%207%20failed%1B"}));
    g_assert_cmpint(daemon_signal(d, SIGTERM), ==, 0);
    g_autofree char *log = daemon_log(d);
    const char *const lines[] = {"POST /api/v1/mdps 201", "job 1 queued", "job 1 running", "job 1 succeeded",
                                 "GET (an unknown path) 404"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_contains(log, lines[i]);
    g_assert_null(strstr(log, "job 7"));
    g_assert_null(strstr(log, text_at(made, "token")));
}

TEST(operating, idle_slow_and_half_closed_connections_lock_nobody_out)
{
    enum { CONNECTIONS = 700 };
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    /* With so few descriptors, the daemon has places for 377 connections. */
    d->descriptors = 1024;
    daemon_start(d);
    g_autoptr(json_t) careless =
        expect(d, 201, (Call){"POST", "/tokens", "{'user': 'viewer-a', 'role': 'viewer'}"});
    g_autofree char *stream = g_strdup_printf(
        "GET /api/v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n", text_at(careless, "token"));
    const char *const openings[] = {"", "GET /healthz HT",
                                    "POST /api/v1/mdps HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{", stream};
    int sockets[CONNECTIONS];
    for (size_t i = 0; i < CONNECTIONS; i++) {
        sockets[i] = daemon_connect(d, openings[i % 4]);
        if (i % 5 == 0)
            shutdown(sockets[i], SHUT_WR);
    }
    run_job(d, "{'mdp': %d, 'algorithm': 'dynpg'}", create(d, "/mdps", MACHINE));
    json_decref(get(d, "/jobs/%d?wait=0.05", create(d, "/jobs", "{'mdp': 1, " ENDLESS "}")));
    for (size_t i = 0; i < CONNECTIONS; i++)
        close(sockets[i]);
}
