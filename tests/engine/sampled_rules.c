/* The same rules with sampled gradients, and actor-critic: large batches against expectations. */
#include "engine/fixtures.h"

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

static void assert_same_policy(const Trial *a, const Trial *b, double tolerance)
{
    for (uint32_t pair = 0; pair < a->mdp->pair_count; pair++)
        assert_near(a->result.probabilities[pair], b->result.probabilities[pair], tolerance);
}

TEST(sampled_rules, large_batches_follow_the_exact_run)
{
    g_autoptr(Model) model = random_model(7, (Sizes){4, 3, 3, 1, .ends = true, .has_noise = true});
    const DynpgConfig rules[] = {
        {.schedule = {DYNPG_POWER, 6, .power = 1}},
        {.schedule = {DYNPG_CONSTANT, 2}, .optimizer = {DYNPG_MOMENTUM, 0.9}},
        {.schedule = {DYNPG_GEOMETRIC, 1, .ratio = 0.5}, .optimizer = {DYNPG_ADAM, 0, 0.9, 0.999, 0.1}},
        /* A sampled return is clipped by its own sign, not by its mean's, so here none is. */
        {.schedule = {DYNPG_CONSTANT, 3}, .update = DYNPG_CLIP, .clip = 5, .passes = 3},
        {.schedule = {DYNPG_CONSTANT}, .update = DYNPG_TRUST_REGION, .kl = 0.02},
    };
    for (unsigned i = 0; i < 3 * G_N_ELEMENTS(rules); i++) {
        DynpgConfig config = rules[i / 3];
        g_test_message("case %u", i);
        config.algorithm = i % 3;
        config.gamma = 0.5;
        config.schedule.steps = config.stop.steps = 3;
        config.critic_samples = 20000;
        g_autoptr(Trial) exact = trial_run(model, config, 0);
        config.gradient = DYNPG_SAMPLED;
        config.batch = 40000;
        g_autoptr(Trial) sampled = trial_run(model, config, i);
        assert_same_policy(exact, sampled, 0.015);
    }
}

/* Both states share one feature. A sampled natural step carries its state's weight, which is ½ for both. */
TEST(sampled_rules, features_fit_natural_steps_as_exact_ones_do)
{
    g_autoptr(Model) model = model_from("{'states': 2, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, 0],"
                                        "[1, 0, null, 1, -2], [1, 1, null, 1, 0]]}");
    for (unsigned i = 0; i < 2; i++) {
        DynpgConfig config = {.gamma = 0.5,
                              .schedule = {DYNPG_CONSTANT, 0.2, 2},
                              .update = i ? DYNPG_TRUST_REGION : DYNPG_NATURAL,
                              .stop.epochs = 1};
        config.features =
            (DynpgFeatures){1, (const uint32_t[]){0, 1, 1, 2, 2}, (const uint32_t[]){0, 0}, (const double[]){1, 3}};
        g_autoptr(Trial) exact = trial_run(model, config, 0);
        config.gradient = DYNPG_SAMPLED;
        config.batch = 100000;
        config.schedule.step_size *= 2;
        g_autoptr(Trial) sampled = trial_run(model, config, i);
        assert_near(sampled->result.weights[0] / exact->result.weights[0], 1, 0.02);
    }
}

#define COIN "{'states': 1, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, -1]]}"

/* With rewards of ±1, every draw moves the logits apart by η·ρ·π(the other action)·2, unless it is clipped. So at
 * first, each step of any minibatch is η. */
TEST(sampled_rules, clipped_draws_stop_moving_the_policy)
{
    g_autoptr(Model) model = model_from(COIN);
    for (unsigned i = 0; i < 4; i++) {
        DynpgConfig config = {i,
                              DYNPG_SAMPLED,
                              0.5,
                              .schedule = {DYNPG_CONSTANT, 0.1, 12},
                              .update = DYNPG_CLIP,
                              .batch = 8,
                              .critic_samples = 1,
                              .stop.steps = 12,
                              .clip = 0.12,
                              .passes = 4,
                              .minibatch = 3};
        config.algorithm = i == 3 ? DYNPG_ACTOR_CRITIC : i;
        g_autoptr(Trial) trial = trial_run(model, config, i);
        double apart = 0;
        while (2 * sigmoid(apart) < 1.12)
            apart += 0.1 * 4 * sigmoid(apart) * sigmoid(-apart);
        assert_near(trial->result.probabilities[0], sigmoid(apart), 1e-14);
        /* Four passes of three minibatches are twelve steps on one batch. */
        assert_near(trial->result.point[DYNPG_INTERACTIONS], config.algorithm == DYNPG_DYNAC ? 2 : 8, 0);
    }
}

TEST(sampled_rules, a_budget_of_interactions_lets_the_last_batch_finish)
{
    g_autoptr(Model) model = model_from(COIN);
    DynpgConfig config = {DYNPG_PPO,
                          DYNPG_SAMPLED,
                          0.5,
                          .schedule = {DYNPG_CONSTANT, 0.1},
                          .update = DYNPG_CLIP,
                          .batch = 8,
                          .stop.interactions = 16,
                          .passes = 5,
                          .minibatch = 4};
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    assert_near(trial->result.point[DYNPG_STEPS], 2 * 5 * 2, 0);
}

TEST(sampled_rules, greedy_takes_the_largest_mean_return)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, null, 0.9, -1], [0, 0, null, 0.1, 3],"
                                        "[0, 1, null, 1, -0.3], [0, 2, null, 1, -0.3], [0, 3, null, 1, -0.4]]}");
    for (unsigned i = 0; i < 3; i++) {
        DynpgConfig config = {i == 2 ? DYNPG_DYNAC : DYNPG_PSDP,
                              DYNPG_SAMPLED,
                              0.5,
                              .update = DYNPG_GREEDY,
                              .batch = i ? 4000 : 0,
                              .stop = {.epochs = 2, .interactions = i ? 0 : 20000},
                              .paired = !i};
        g_autoptr(Trial) trial = trial_run(model, config, i);
        for (size_t p = 0; p < 4; p++)
            assert_near(trial->result.probabilities[p], p == 1 || p == 2 ? 0.5 : 0, 0);
        assert_near(trial->result.point[DYNPG_STEPS], 2, 0);
    }
}

/* State 0 goes on to state 1 for 1, or ends for 2. State 1 ends for 4 or for 0. Either may be the start. */
#define TWO_STEPS \
    "{'states': 2, 'transitions': [[0, 0, 1, 1, 1], [0, 1, null, 1, 2], [1, 0, null, 1, 4], [1, 1, null, 1, 0]]}"

/* Each state's two logits, as their difference, after batches without noise. */
static void expect_actor_critic(const DynpgConfig *config, double apart[2])
{
    double values[2] = {0}, gamma = config->gamma, goes_on = config->rollout > 1;
    for (uint64_t n = 0; n < config->stop.steps; n++) {
        double p[] = {sigmoid(apart[0]), sigmoid(apart[1])}, later = 4 * p[1] - values[1];
        const double advantages[2][2] = {
            {1 + gamma * values[1] - values[0] + goes_on * gamma * config->lambda * later, 2 - values[0]},
            {4 - values[1], 0 - values[1]}};
        double share = 1 / (2 + goes_on * p[0]), gradient[2];
        for (int s = 0; s < 2; s++) {
            gradient[s] = (s ? 1 - share : share) * p[s] * (1 - p[s]) *
                          (advantages[s][0] - advantages[s][1] - config->entropy_bonus * apart[s]);
            values[s] += p[s] * advantages[s][0] + (1 - p[s]) * advantages[s][1];
        }
        double length = sqrt(2) * hypot(gradient[0], gradient[1]), limit = config->max_gradient_norm;
        for (int s = 0; s < 2; s++)
            apart[s] += 2 * config->schedule.step_size * gradient[s] * (limit > 0 ? fmin(limit / length, 1) : 1);
    }
}

TEST(sampled_rules, actor_critic_follows_the_expectation_of_gae)
{
    g_autoptr(Model) model = model_from(TWO_STEPS);
    const DynpgConfig options[] = {{.lambda = 0, .rollout = 9},
                                   {.lambda = 0.5, .rollout = 9},
                                   {.lambda = 1, .rollout = 2},
                                   {.lambda = 1, .rollout = 1},
                                   {.lambda = 0.5, .rollout = 9, .entropy_bonus = 2},
                                   {.lambda = 0.5, .rollout = 9, .max_gradient_norm = 0.3}};
    for (unsigned i = 0; i < G_N_ELEMENTS(options); i++) {
        DynpgConfig config = options[i];
        config.algorithm = DYNPG_ACTOR_CRITIC;
        config.gradient = DYNPG_SAMPLED;
        config.gamma = 0.9;
        config.schedule = (DynpgSchedule){DYNPG_CONSTANT, 1};
        config.streams = i % 2 ? 50 : 4;
        config.batch = 200000;
        config.stop.steps = 3;
        g_autoptr(Trial) trial = trial_run(model, config, i);
        double apart[2] = {0};
        expect_actor_critic(&config, apart);
        for (size_t s = 0; s < 2; s++)
            assert_near(trial->result.probabilities[2 * s], sigmoid(apart[s]), 0.003);
    }
}

TEST(sampled_rules, simultaneous_pg_follows_the_exact_run)
{
    g_autoptr(Model) model = random_model(5, (Sizes){4, 3, 2, 1, .ends = true});
    DynpgConfig config = {DYNPG_PG, .gamma = 0.7, .horizon = 3, .schedule = {DYNPG_CONSTANT, 8}, .stop.steps = 2};
    g_autoptr(Trial) exact = trial_run(model, config, 0);
    config.gradient = DYNPG_SAMPLED;
    config.batch = 100000;
    g_autoptr(Trial) sampled = trial_run(model, config, 0);
    for (size_t i = 0; i < 3 * (size_t)model->mdp.pair_count; i++)
        assert_near(sampled->result.kept[i], exact->result.kept[i], 0.01);
}

/* A power of two scales every reward without rounding, so the bits must be the same. */
TEST(sampled_rules, defaults_learn_alike_at_any_scale)
{
    const DynpgAlgorithm algorithms[] = {DYNPG_PG,           DYNPG_NPG, DYNPG_PSDP,
                                         DYNPG_ACTOR_CRITIC, DYNPG_PPO, DYNPG_TRPO};
    g_autoptr(Model) small = random_model(2, (Sizes){8, 4, 3, 0x1p-60});
    g_autoptr(Model) large = random_model(2, (Sizes){8, 4, 3, 0x1p60});
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        DynpgConfig config = {algorithms[i], DYNPG_SAMPLED, 0.8, .stop.interactions = 300000, .trace.density = 1};
        config.entropy_bonus = algorithms[i] == DYNPG_PPO ? 0.001 : 0;
        dynpg_config_choose(&config, DYNPG_CHOOSE_ALL);
        g_autoptr(Trial) first = trial_run(small, config, 1);
        g_autoptr(Trial) second = trial_run(large, config, 1);
        g_test_message("%s", dynpg_algorithm_names[algorithms[i]]);
        assert_same_policy(first, second, 0);
        g_assert_cmpfloat(first->result.point[DYNPG_GAP], <,
                          0.03 * g_array_index(first->points, double, DYNPG_GAP));
    }
}
