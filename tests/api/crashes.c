/* Kills at random moments, crashes of a job's own, and a disk that fails. */
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "support/daemon.h"

enum { SPECS = 4, ROUNDS_PER_FOLDER = 10, MOST_OPEN_JOBS = 6 };

typedef struct {
    int id, spec;
    enum { STORED, MAYBE_DELETED, DELETED } fate;
} Acknowledged;

typedef struct {
    Daemon *daemon, *undisturbed;
    const char *specs[SPECS];
    int references[SPECS]; /* their jobs on the undisturbed daemon */
    GRand *random;
    GArray *mdps, *jobs;
    gulong lifetime; /* of this round's daemon, in microseconds */
} Ordeal;

/* The first three take about a quarter of a second per seed, so that kills fall inside epochs. */
static void prepare_specs(Ordeal *ordeal)
{
    const Daemon *d = ordeal->undisturbed;
    create(d, "/mdps", MACHINE);
    ordeal->specs[0] = spec_that_lasts(d, 0.25, 2, SAMPLED_PG);
    ordeal->specs[1] = spec_that_lasts(d, 0.25, 2,
                                       "'algorithm': 'dynpg', 'gradient': 'sampled', 'keep_policies': true, "
                                       "'schedule': {'kind': 'constant', 'step_size': 0.01, 'steps': 700000}");
    ordeal->specs[2] = spec_that_lasts(
        d, 0.25, 1, "'algorithm': 'dynac', 'schedule': {'kind': 'constant', 'step_size': 0.01, 'steps': 900000}");
    ordeal->specs[3] = "{'mdp': 1, 'algorithm': 'dynac', 'gradient': 'sampled', 'seeds': 30, 'critic_samples': 10, "
                       "'stop': {'steps': 200}}";
    for (int i = 0; i < SPECS; i++)
        ordeal->references[i] = run_job(d, "%s", ordeal->specs[i]);
}

/* Returns whether the daemon answered. */
static bool act(Ordeal *ordeal)
{
    int choice = ordeal->mdps->len ? g_rand_int_range(ordeal->random, 0, 4) : 0,
        spec = g_rand_int_range(ordeal->random, 0, SPECS);
    Acknowledged *victim = NULL;
    int kept = 0;
    for (guint i = 0; i < ordeal->jobs->len; i++) {
        Acknowledged *job = &g_array_index(ordeal->jobs, Acknowledged, i);
        /* The first jobs stay, and so live through many kills. */
        if (job->fate == STORED && ++kept > MOST_OPEN_JOBS / 2 && !victim)
            victim = job;
    }
    g_autofree char *path = victim ? g_strdup_printf("/jobs/%d", victim->id) : NULL;
    g_autofree char *large =
        g_strdup_printf("{'generator': 'garnet', 'params': {'states': 3000, 'seed': %u}}", ordeal->mdps->len);
    bool deletes = choice && victim && (choice == 1 || kept >= MOST_OPEN_JOBS);
    if (deletes)
        victim->fate = MAYBE_DELETED;
    g_autoptr(Reply) reply =
        send_call(ordeal->daemon, deletes  ? (Call){"DELETE", path}
                                  : choice ? (Call){"POST", "/jobs", ordeal->specs[spec]}
                                           : (Call){"POST", "/mdps", ordeal->mdps->len ? large : MACHINE});
    if (!reply->status || (!deletes && !reply->json))
        return false;
    g_assert_cmpint(reply->status, ==, deletes ? 204 : 201);
    if (deletes)
        victim->fate = DELETED;
    else
        g_array_append_vals(choice ? ordeal->jobs : ordeal->mdps,
                            &(Acknowledged){(int)number_at(reply->json, "id"), spec}, 1);
    return true;
}

/* On a copy, so that recovery is left to the daemon. */
static void assert_integrity(const Daemon *d)
{
    g_autofree char *copy = g_build_filename(d->folder, "copy", NULL),
                    *path = g_build_filename(copy, "dynpg.db", NULL);
    int status;
    g_assert_true(g_spawn_sync(NULL, (char *[]){"cp", "-r", d->data, copy, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL,
                               NULL, NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    sqlite3 *db;
    sqlite3_stmt *check;
    g_assert_cmpint(sqlite3_open(path, &db), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_prepare_v2(db, "PRAGMA integrity_check", -1, &check, NULL), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_step(check), ==, SQLITE_ROW);
    g_assert_cmpstr((const char *)sqlite3_column_text(check, 0), ==, "ok");
    sqlite3_finalize(check);
    sqlite3_close(db);
    remove_tree(copy);
}

static void *kill_later(void *argument)
{
    const Ordeal *ordeal = argument;
    g_usleep(ordeal->lifetime);
    kill(ordeal->daemon->pid, SIGKILL);
    return NULL;
}

/* A folder's first round dies in or soon after its migration; of the others, half die in a write. */
static void live_and_die(Ordeal *ordeal, int round)
{
    int writes = round == 0 ? 40 : round % 2 ? 400 : 0;
    g_autofree char *at = g_strdup_printf("%d", writes ? g_rand_int_range(ordeal->random, 1, writes) : 0);
    daemon_setenv(ordeal->daemon, "FAULT_KILL_AT", at);
    ordeal->lifetime = (gulong)g_rand_int_range(ordeal->random, 0, 600000);
    if (daemon_try_start(ordeal->daemon)) {
        pthread_t killer;
        pthread_create(&killer, NULL, kill_later, ordeal);
        while (act(ordeal))
            g_usleep((gulong)g_rand_int_range(ordeal->random, 0, 60000));
        pthread_join(killer, NULL);
        g_assert_cmpint(daemon_signal(ordeal->daemon, SIGKILL), ==, SIGKILL);
    } else {
        g_autofree char *log = daemon_log(ordeal->daemon);
        g_assert_null(strstr(log, "cannot"));
    }
    assert_integrity(ordeal->daemon);
}

static void assert_nothing_is_lost(Ordeal *ordeal)
{
    Daemon *d = ordeal->daemon;
    daemon_setenv(d, "FAULT_KILL_AT", "0");
    daemon_start(d);
    for (guint i = 0; i < ordeal->mdps->len; i++)
        json_decref(get(d, "/mdps/%d/solution?limit=1&gamma=0.1", g_array_index(ordeal->mdps, Acknowledged, i).id));
    for (guint i = 0; i < ordeal->jobs->len; i++) {
        const Acknowledged *job = &g_array_index(ordeal->jobs, Acknowledged, i);
        g_autofree char *path = g_strdup_printf("/jobs/%d", job->id);
        g_autoptr(Reply) found = send_call(d, (Call){"GET", path});
        if (job->fate != MAYBE_DELETED)
            g_assert_cmpint(found->status, ==, job->fate == STORED ? 200 : 404);
        if (found->status == 200) {
            await_state(d, job->id, "succeeded");
            assert_same_results(d, job->id, ordeal->undisturbed, ordeal->references[job->spec], "");
        }
    }
    g_autofree char *output = NULL;
    if (program_run(&output, "check --data %s", d->data) != 0)
        g_error("%s", output);
    g_assert_cmpint(daemon_signal(d, SIGTERM), ==, 0);
}

/* $CRASH_ROUNDS asks for more rounds. */
TEST(crashes, kills_at_random_moments_lose_nothing)
{
    g_autoptr(Daemon) d = daemon_new("--workers 2");
    g_autoptr(Daemon) undisturbed = daemon_running();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) mdps = g_array_new(false, false, sizeof(Acknowledged));
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(Acknowledged));
    Ordeal ordeal = {d, undisturbed, .random = random, mdps, jobs};
    const char *wanted = g_getenv("CRASH_ROUNDS");
    daemon_load_faults(d);
    prepare_specs(&ordeal);
    for (long left = wanted ? strtol(wanted, NULL, 10) : ROUNDS_PER_FOLDER; left > 0; left -= ROUNDS_PER_FOLDER) {
        for (int round = 0; round < ROUNDS_PER_FOLDER; round++)
            live_and_die(&ordeal, round);
        assert_nothing_is_lost(&ordeal);
        g_test_message("%u MDPs and %u jobs were acknowledged", mdps->len, jobs->len);
        remove_tree(d->data);
        g_array_set_size(mdps, 0);
        g_array_set_size(jobs, 0);
    }
}

TEST(crashes, only_its_own_count_against_a_job)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    daemon_load_faults(d);
    daemon_start(d);
    int job = create(d, "/jobs", "{'mdp': %d, " ENDLESS "}", create(d, "/mdps", MACHINE));
    const int from_outside[] = {SIGKILL, SIGABRT, SIGABRT, SIGABRT, SIGKILL};
    for (size_t i = 0; i < G_N_ELEMENTS(from_outside); i++) {
        g_usleep(50000);
        daemon_signal(d, from_outside[i]);
        daemon_start(d);
    }
    g_autoptr(json_t) alive = get(d, "/jobs/%d?wait=0.1", job);
    g_assert_true(json_is_null(at(alive, "ended")));

    daemon_signal(d, SIGKILL);
    daemon_set_fault(d, "crash");
    for (int crashes = 0; crashes < 3; crashes++)
        if (daemon_try_start(d))
            g_assert_cmpint(daemon_signal(d, 0), !=, 0);
    daemon_start(d);
    await_state(d, job, "failed");
    g_autoptr(json_t) failed = get(d, "/jobs/%d", job);
    assert_contains(text_at(failed, "error"), "crashed the server 3 times");
}

static bool log_has(const Daemon *d, const char *words)
{
    g_autofree char *log = daemon_log(d);
    return strstr(log, words);
}

TEST(crashes, a_failing_disk_refuses_writes_and_recovers)
{
    for (int is_full = 0; is_full <= 1; is_full++) {
        g_autoptr(Daemon) d = daemon_new("--workers 2");
        daemon_load_faults(d);
        daemon_start(d);
        create(d, "/mdps", MACHINE);
        const char *spec = NULL;
        int job = 0;
        for (int halves = 1; !job || job_has_ended(d, job); halves *= 2) {
            daemon_set_fault(d, NULL);
            spec = spec_that_lasts(d, 0.5 * halves, 4, SAMPLED_PG);
            job = create(d, "/jobs", "%s", spec);
            daemon_set_fault(d, is_full ? "full" : "broken");
            expect_problem(d, is_full ? 507 : 503, (Call){"POST", "/mdps", COMMITTAL}, "disk");
            expect_problem(d, is_full ? 507 : 503, (Call){"POST", "/jobs", spec}, "disk");
        }
        AWAIT(log_has(d, "results wait"));
        json_decref(get(d, "/jobs/1/trace"));
        g_autoptr(json_t) waiting = get(d, "/jobs/%d?wait=0.3", job);
        g_assert_true(json_is_null(at(waiting, "ended")));

        daemon_set_fault(d, NULL);
        await_state(d, job, "succeeded");
        assert_same_results(d, job, d, run_job(d, "%s", spec), "?seed=3");
    }
}
