/* Several users make costly mistakes at random, and another is not to notice. */
#include <stdatomic.h>
#include <stdlib.h>

#include "support/number.h"
#include "support/team.h"

enum { USERS = 3, THREADS = 9, MEGABYTE = 1000000 };
enum { LAKE = 1, GARNET, RIVER };
enum { FINE_TRACE = 1, SLOW_LOOP, MANY_SEEDS };

static double up_to(GRand *random, double most) { return floor(pow(most, g_rand_double_range(random, 0.5, 1))); }

static const char *numbers(double count)
{
    g_autoptr(GString) list = g_string_new("1");
    for (int i = 2; i <= count; i++)
        g_string_append_printf(list, ", %d", i);
    return text_of("[%s]", list->str);
}

static Call random_reading(GRand *random)
{
    const char *const paths[] = {
        text_of("/mdps/%d/solution?horizon=%.0f", GARNET, up_to(random, 1e6)),
        text_of("/mdps/%d/solution?gamma=%.12f", RIVER, 1 - 1 / up_to(random, 1e9)),
        text_of("/mdps/%d/definition?format=%s", GARNET, g_rand_boolean(random) ? "csv" : "npz"),
        text_of("/jobs/%d/summary", FINE_TRACE),
        text_of("/jobs/%d/summary?points=%.0f", FINE_TRACE, up_to(random, 1e7)),
        text_of("/jobs/%d/summary?axis=seconds&points=%.0f&format=csv", MANY_SEEDS, up_to(random, 1e4)),
        text_of("/jobs/%d/decomposition?every=1", SLOW_LOOP),
        text_of("/jobs/%d/runs?limit=100000", MANY_SEEDS),
        text_of("/jobs/%d/traces", MANY_SEEDS),
        text_of("/comparison?jobs=1,2,3,3,3,3,3,3&points=%.0f", up_to(random, 1e4)),
    };
    return (Call){"GET", paths[g_rand_int_range(random, 0, G_N_ELEMENTS(paths))]};
}

static Call random_posting(GRand *random)
{
    const Call calls[] = {
        {"POST", "/mdps",
         text_of("{'generator': 'garnet', 'params': {'states': %.0f, 'actions': 4, 'branches': 4, 'seed': %u}}",
                 up_to(random, 2e5), g_rand_int(random))},
        {"POST", "/experiments?dry_run=true",
         text_of("{'base': {'mdp': %d, 'algorithm': 'dynpg', 'schedule': {'kind': 'constant', 'steps': 10}, "
                 "'stop': {'epochs': %.0f}}, 'sweep': {'schedule.step_size': %s}}",
                 LAKE, up_to(random, 2e5), numbers(up_to(random, 2000)))},
        {"POST", "/jobs",
         text_of("{'mdp': %d, 'algorithm': 'dynpg', 'horizon': %.0f, 'stop': {'seconds': 0.3}}", GARNET,
                 up_to(random, 1e6))},
        {"POST", "/jobs",
         text_of("{'mdp': %d, 'algorithm': 'pg', 'gamma': %.12f, 'stop': {'seconds': 0.3}}", RIVER,
                 1 - 1 / up_to(random, 1e9))},
        {"POST", "/jobs",
         text_of("{'mdp': %d, 'algorithm': 'dynpg', 'keep_policies': true, 'schedule': {'kind': 'constant', "
                 "'steps': 1}, 'stop': {'epochs': %.0f, 'seconds': 1}}",
                 GARNET, up_to(random, 1e5))},
        {"POST", "/jobs",
         text_of("{'mdp': %d, 'algorithm': 'dynac', 'gradient': 'sampled', 'batch': %.0f, 'critic_samples': %.0f, "
                 "'seeds': %.0f, 'stop': {'seconds': 0.01}}",
                 GARNET, up_to(random, 1e12), up_to(random, 1e9), up_to(random, 1e7))},
        {"POST", "/experiments",
         text_of("{'base': {'mdp': %d, " SAMPLED_PG ", 'stop': {'seconds': 600}}, 'sweep': {'first_seed': %s}}",
                 LAKE, numbers(up_to(random, 500)))},
    };
    return calls[g_rand_int_range(random, 0, G_N_ELEMENTS(calls))];
}

typedef struct {
    const Daemon *daemon;
    const char *token;
    GRand *random;
    atomic_int *left; /* calls, of all threads together */
} Careless;

static void *make_mistakes(void *argument)
{
    Careless *user = argument;
    while ((*user->left)-- > 0) {
        Call call = g_rand_boolean(user->random) ? random_reading(user->random) : random_posting(user->random);
        call.token = user->token;
        call.timeout = g_rand_double_range(user->random, 0.05, 1.5);
        g_autoptr(Reply) reply = send_call(user->daemon, call);
        if (reply->status >= 500 && reply->status != 503)
            g_error("%s %s %.300s answered %s", call.method, call.path, call.body ? call.body : "",
                    reply->body->str);
    }
    g_rand_free(user->random);
    return NULL;
}

static void store_material(const Daemon *d)
{
    create(d, "/mdps", "{'generator': 'frozen_lake', 'gamma': 0.9}");
    create(d, "/mdps", "{'generator': 'garnet', 'params': {'states': 20000, 'actions': 4, 'branches': 5}}");
    create(d, "/mdps", "{'generator': 'river_swim', 'params': {'states': 30000}}");
    run_job(d,
            "{'mdp': %d, 'algorithm': 'pg', 'gradient': 'sampled', 'batch': 1000, 'stop': {'interactions': 2e6}, "
            "'trace': {'every': 1, 'watch': [[0, 0], [0, 1], [0, 2], [0, 3], [1, 0], [1, 1], [1, 2], [1, 3]]}}",
            LAKE);
    run_job(d, "{'mdp': %d, 'algorithm': 'dynpg', 'gamma': 0.999999, 'keep_policies': true, 'stop': {'epochs': 2}}",
            RIVER);
    run_job(d, "{'mdp': %d, " SAMPLED_PG ", 'seeds': 3000, 'stop': {'interactions': 100}}", LAKE);
}

static double seconds_of_small_job(const Daemon *d, const char *token)
{
    int64_t began = g_get_monotonic_time();
    await_state(d, create_as(d, token, "/jobs", QUICK_JOB), "succeeded");
    return (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
}

TEST(neighbours, random_costly_requests_leave_the_daemon_alive_and_a_small_job_quick)
{
    const char *calls = g_getenv("MISTAKES"), *seed = g_getenv("MISTAKES_SEED");
    g_autoptr(Daemon) d = daemon_new("--workers 2 --memory 200M --disk 2G --queue 2000");
    daemon_start(d);
    /* Threads' stacks and spare capacity count towards the cap, though they are never touched. */
    daemon_cap_memory(d, (size_t)1500 * MEGABYTE);
    store_material(d);
    atomic_int left = calls ? (int)strtol(calls, NULL, 10) : 150;
    Careless users[THREADS];
    GThread *threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        users[i] =
            (Careless){d, token_for(d, text_of("careless %u", i % USERS), "member").token,
                       g_rand_new_with_seed(i + (seed ? THREADS * (unsigned)strtol(seed, NULL, 10) : 0)), &left};
        threads[i] = g_thread_new(NULL, make_mistakes, &users[i]);
    }
    const char *token = token_for(d, "other", "member").token;
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    do {
        g_usleep(50000);
        double seconds = seconds_of_small_job(d, token);
        g_array_append_val(times, seconds);
    } while (left > 0);
    for (size_t i = 0; i < THREADS; i++)
        g_thread_join(threads[i]);
    g_array_sort(times, compare_numbers);
    /* The slowest depend on what else the machine does. */
    double usual = g_array_index(times, double, times->len / 2), peak = daemon_peak_bytes(d);
    g_test_message("of %u small jobs, half took at most %.0f ms, and all %.0f ms; peak memory %.0f MB", times->len,
                   1e3 * usual, 1e3 * g_array_index(times, double, times->len - 1), peak / MEGABYTE);
    g_assert_true(IS_SANITIZED || (usual < 0.2 && peak < 400 * MEGABYTE));
}
