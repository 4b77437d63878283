/* Random draws have the right distributions. */
#include "engine/fixtures.h"
#include "engine/sampling/pg_episodes.h"

enum { DRAWS = 2000000 };

static void check_share(double count, double chance)
{
    assert_near(count / DRAWS, chance, 5 * sqrt(chance * (1 - chance) / DRAWS));
}

TEST(draws, alias_tables_keep_the_weights)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t round = 0; round < 3000; round++) {
        uint32_t count = 1 + round % 50;
        double weights[50], chances[50] = {0}, total = 0;
        for (uint32_t i = 0; i < count; i++)
            total += weights[i] = i && g_rand_boolean(random) ? 0 : pow(g_rand_double(random), round % 7);
        for (uint32_t i = 0; i < count; i++)
            weights[i] /= total;
        Alias table[50];
        alias_build(weights, count, table);
        for (uint32_t i = 0; i < count; i++) {
            double keeps = (double)(table[i] >> 24) * 0x1p-40;
            chances[i] += keeps / count;
            chances[table[i] & ALIAS_INDEX] += (1 - keeps) / count;
        }
        for (uint32_t i = 0; i < count; i++)
            assert_near(chances[i], weights[i], weights[i] > 0 ? 2e-12 : 0);
    }
}

TEST(draws, normal)
{
    Ziggurat ziggurat;
    ziggurat_build(&ziggurat);
    Random random = {.seed = 5};
    const double edges[] = {-4, -3.7, -2, -0.5, 0, 0.1, 1, 3, 3.7};
    double below[G_N_ELEMENTS(edges)] = {0};
    for (int i = 0; i < DRAWS; i++) {
        double x = random_normal(&random, &ziggurat);
        for (size_t e = 0; e < G_N_ELEMENTS(edges); e++)
            below[e] += x < edges[e];
    }
    for (size_t e = 0; e < G_N_ELEMENTS(edges); e++)
        check_share(below[e], erfc(-edges[e] / sqrt(2)) / 2);
}

static void check_actions(uint32_t most_actions)
{
    g_autoptr(Model) model = random_model(3, (Sizes){4, most_actions, 1, 1});
    const DynpgMdp *mdp = &model->mdp;
    Arena arena = {0};
    SampledSoftmax sampled;
    DynpgConfig config = {.schedule.kind = DYNPG_CONSTANT, .batch = 1};
    sampled_softmax_allocate(&sampled, mdp, &config, sampled_softmax_lay_out(mdp, &arena), NULL, &arena);
    sampled_softmax_set_logits(&sampled, NULL);
    sampled_softmax_begin(&sampled, 1);
    Random random = {0};
    g_autofree double *policy = g_new(double, mdp->pair_count), *counts = g_new0(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            sampled_softmax_add_gradient(&sampled, s, a, 2 * sin(a), 1);
        g_assert_true(sampled_softmax_step(&sampled, &(uint64_t){0}));
        for (int i = 0; i < DRAWS; i++)
            counts[mdp->first_pair[s] + sampled_softmax_draw(&sampled, s, random_word(&random))]++;
    }
    sampled_softmax_policy(&sampled, policy);
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++)
        check_share(counts[pair], policy[pair]);
    arena_free(&arena);
}

TEST(draws, actions_follow_the_policy)
{
    check_actions(HALF_BLOCK);
    check_actions(30);
    check_actions(150);
}

/* The policy is pushed about at random after each episode, so many that were played ahead have gone stale. */
TEST(draws, episodes_follow_the_policy_of_their_turn)
{
    g_autoptr(Model) model = random_model(5, (Sizes){60, 4, 3, 1});
    g_autoptr(Trial) trial = trial_new(
        model, (DynpgConfig){DYNPG_PG, DYNPG_SAMPLED, 0.9, .schedule = {DYNPG_CONSTANT, 1}, .rollout = 12}, 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const DynpgMdp *mdp = &model->mdp;
    DynpgRun *run = trial->run;
    PgEpisodes *episodes = pg_episodes_allocate(run);
    double surplus = 0, variance = 0;
    sampled_softmax_begin(&run->sampled, 1);
    for (; run->at->steps < 100000; run->at->steps++) {
        uint32_t pushed = (uint32_t)g_rand_int_range(random, 0, 60);
        sampled_softmax_add_gradient(
            &run->sampled, pushed, 0,
            g_rand_double_range(random, -2, 2) - run->sampled.softmaxes.theta[run->study->first_slot[pushed]], 1);
        g_assert_true(sampled_softmax_step(&run->sampled, &run->work));
        uint64_t length;
        const Move *moves = pg_episodes_next(episodes, run, &length);
        g_assert_cmpuint(length, ==, 12);
        for (const Move *move = moves; move < moves + length; move++) {
            const uint32_t *outcomes = mdp->first_transition + mdp->first_pair[move->state] + move->action;
            g_assert_cmpuint(move->action, ==, sampled_softmax_draw(&run->sampled, move->state, move->word));
            g_assert_true(outcomes[0] <= move->transition && move->transition < outcomes[1]);
            g_assert_true(move == moves || move->state == mdp->next[move[-1].transition]);
            double chance = run->sampled.softmaxes.weight[run->study->first_slot[pushed]] *
                            sampled_softmax_scale(&run->sampled, pushed);
            surplus += move->state == pushed ? ((move->action == 0) - chance) * (chance - 0.5) : 0;
            variance += move->state == pushed ? chance * (1 - chance) * (chance - 0.5) * (chance - 0.5) : 0;
        }
    }
    assert_near(surplus, 0, 4 * sqrt(variance));
}

TEST(kernels, exp_is_within_three_ulp)
{
    for (int i = -40000; i < 2600; i++) {
        _Alignas(64) double theta[BLOCK] = {0, i * 0.0161}, weight[BLOCK] = {0}, cdf[BLOCK] = {0};
        for (int a = 2; a < BLOCK; a++)
            theta[a] = -INFINITY;
        Softmaxes one = {BLOCK, (uint32_t[]){0, BLOCK}, theta, weight, cdf, &(double){0}, &(uint64_t){ALL_ROWS}};
        g_assert_true(kernels->softmax(&one, &(uint32_t){0}, 1));
        assert_near(weight[1] / exp(i * 0.0161), 1, 3 * DBL_EPSILON);
    }
}

enum { MOST_SLOTS = 70 * BLOCK };

static void check_small_steps(int slots)
{
    _Alignas(64) double theta[MOST_SLOTS] = {0}, weight[MOST_SLOTS] = {0}, cdf[BLOCK] = {0};
    double pending_sum = 0;
    uint64_t changed_rows = ALL_ROWS;
    Softmaxes one = {BLOCK, (uint32_t[]){0, (uint32_t)slots}, theta, weight, cdf, &pending_sum, &changed_rows};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int step = 0; step < 3000; step++) {
        g_assert_true(kernels->softmax(&one, &(uint32_t){0}, 1));
        for (int a = 0; a < slots; a++)
            assert_near(weight[a] / exp(theta[a]), 1, 1e-13);
        int action = g_rand_int_range(random, 0, slots);
        theta[action] += pending_sum = ldexp(g_rand_double_range(random, -2, 2), -step % 8);
        changed_rows = UINT64_C(1) << action / BLOCK % 64;
    }
}

TEST(kernels, weights_follow_their_logits_through_many_small_steps)
{
    check_small_steps(5 * BLOCK);
    check_small_steps(MOST_SLOTS);
}
