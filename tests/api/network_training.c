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
