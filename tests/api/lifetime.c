/* Starting, stopping and starting again. */
#include <glib/gstdio.h>
#include <signal.h>

#include "support/daemon.h"

TEST(lifetime, results_survive_a_restart)
{
    g_autoptr(Daemon) d = daemon_running();
    run_job(d, "{'mdp': %d, 'algorithm': 'dynac'}", create(d, "/mdps", MACHINE));
    const char *const paths[] = {"/mdps",        "/mdps/1/definition", "/jobs",
                                 "/jobs/1/runs", "/jobs/1/policy",     "/jobs/1/trace"};
    g_autoptr(json_t) before = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        json_array_append_new(before, get(d, "%s", paths[i]));
    daemon_restart(d);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(json_t) after = get(d, "%s", paths[i]);
        g_assert_true(json_equal(json_array_get(before, i), after));
    }
}

static void restart(Daemon *d, int job)
{
    (void)job;
    daemon_restart(d);
}

TEST(lifetime, an_interrupted_job_ends_with_the_same_bits)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const char *spec;
    int job = interrupt_job_under_way(d, 3, restart, &spec);
    g_usleep(100000);
    daemon_signal(d, SIGKILL);
    daemon_start(d);
    await_state(d, job, "succeeded");
    assert_same_results(d, job, d, run_job(d, "%s", spec), "?seed=1");
}

static void *hold_open(void *argument)
{
    static int calls;
    const char *path = g_atomic_int_add(&calls, 1) % 2 ? "/jobs/1/events" : "/jobs/1?wait=600";
    reply_free(send_call(argument, (Call){"GET", path}));
    return NULL;
}

/* False if the daemon left at its deadline, as it may where a busy machine starves its workers. */
static bool stops_in_order(void)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/jobs", "{'mdp': %d, " ENDLESS "}", create(d, "/mdps", MACHINE));
    pthread_t clients[6];
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++)
        pthread_create(&clients[i], NULL, hold_open, d);
    await_checkpoint(d, 1);
    g_assert_cmpint(daemon_signal(d, SIGTERM), ==, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++)
        pthread_join(clients[i], NULL);
    g_autofree char *log = daemon_log(d);
    return strstr(log, "stopped");
}

TEST(lifetime, stops_cleanly_with_waiting_clients) { AWAIT(stops_in_order()); }

static void assert_one_line(const char *output, const char *words)
{
    assert_contains(output, words);
    g_assert_cmpstr(strchr(output, '\n'), ==, "\n");
}

TEST(lifetime, a_taken_folder_or_port_is_refused)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autofree char *folder = NULL, *port = NULL, *misuse = NULL;
    g_assert_cmpint(program_run(&folder, "serve --data %s --listen 127.0.0.1:0", d->data), ==, 1);
    assert_one_line(folder, "another dynpg");
    g_assert_cmpint(
        program_run(&port, "serve --data %s/other --listen %s", d->folder, d->address + strlen("http://")), ==, 1);
    assert_one_line(port, "in use");
    g_assert_cmpint(program_run(&misuse, "serve --wokers 2"), ==, 2);
    assert_one_line(misuse, "--wokers");
}
