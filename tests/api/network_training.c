/* What networks learn, with defaults and with Stable-Baselines3's settings. */
#include "support/daemon.h"

static double mean_value(const Daemon *d, int job)
{
    g_autoptr(json_t) found = get(d, "/jobs/%d/runs", job);
    const json_t *runs = at(found, "runs");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        sum += number_at(json_array_get(runs, i), "value");
    return sum / (double)json_array_size(runs);
}

/* On the same table, Stable-Baselines3 2.7 has mean values of 30.3 after three batches, and 47.9 after six. */
TEST(network_training, ppo_keeps_pace_with_stable_baselines3)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'cart_pole'}");
    const double values[] = {30.3, 47.9};
    for (int i = 0; i < 2; i++) {
        int job = run_job(d,
                          "{'mdp': 1, 'algorithm': 'ppo', 'network': {}, 'train_from': 'initial', 'streams': 16, "
                          "'batch': 2048, 'minibatch': 256, 'passes': 4, 'rollout': 500, 'seeds': 8, "
                          "'schedule': {'kind': 'constant', 'step_size': 3e-4}, 'stop': {'interactions': %d}}",
                          2048 * 3 * (i + 1));
        assert_near(mean_value(d, job), values[i], 0.05 * values[i]);
    }
}

TEST(network_training, defaults_learn)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const cases[][2] = {
        {"'frozen_lake', 'gamma': 1", "'dynac', 'stop': {'epochs': 150}"},
        {"'cliff_walking', 'gamma': 1", "'ppo', 'stop': {'interactions': 3e5}"},
        {"'inventory', 'gamma': 0.95", "'trpo', 'stop': {'interactions': 3e5}"},
        {"'mountain_car', 'params': {'bins': 21}", "'dynpg', 'stop': {'interactions': 3e6}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int mdp = create(d, "/mdps", "{'generator': %s}", cases[i][0]);
        int job =
            run_job(d, "{'mdp': %d, 'gradient': 'sampled', 'network': {}, 'algorithm': %s}", mdp, cases[i][1]);
        g_autoptr(json_t) ended = get(d, "/jobs/%d", job);
        g_test_message("%s", cases[i][1]);
        g_assert_cmpfloat(number_at(ended, "closed"), >=, 0.9);
    }
}

TEST(network_training, a_network_that_diverges_fails_its_job)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'frozen_lake', 'gamma': 0.9}");
    int job = create(d, "/jobs",
                     "{'mdp': 1, 'algorithm': 'pg', 'network': {}, 'stop': {'steps': 50}, "
                     "'schedule': {'kind': 'constant', 'step_size': 1e60}}");
    g_autoptr(json_t) ended = get(d, "/jobs/%d?wait=60", job);
    g_assert_cmpstr(text_at(ended, "state"), ==, "failed");
    g_assert_nonnull(strstr(text_at(ended, "error"), "network"));
}
