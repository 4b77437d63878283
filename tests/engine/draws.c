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
    enum { MOST = 150 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t round = 0; round < 3000; round++) {
        uint32_t count = 1 + round % MOST;
        double weights[MOST], chances[MOST] = {0}, total = 0;
        for (uint32_t i = 0; i < count; i++)
            total += weights[i] = i && g_rand_boolean(random) ? 0 : pow(g_rand_double(random), round % 7);
        for (uint32_t i = 0; i < count; i++)
            weights[i] /= total;
        Alias table[MOST];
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

static void check_normal(bool is_keyed)
{
    Ziggurat ziggurat;
    ziggurat_build(&ziggurat);
    Random random = {.seed = 5};
    const double edges[] = {-4, -3.7, -2, -0.5, 0, 0.1, 1, 3, 3.7};
    double below[G_N_ELEMENTS(edges)] = {0};
    for (int i = 0; i < DRAWS; i++) {
        double x = is_keyed ? keyed_normal(random_word(&random), (uint64_t)i % 9, &ziggurat)
                            : random_normal(&random, &ziggurat);
        for (size_t e = 0; e < G_N_ELEMENTS(edges); e++)
            below[e] += x < edges[e];
    }
    for (size_t e = 0; e < G_N_ELEMENTS(edges); e++)
        check_share(below[e], erfc(-edges[e] / sqrt(2)) / 2);
}

TEST(draws, normal)
{
    check_normal(false);
    check_normal(true);
}

TEST(kernels, draws_in_lanes_are_those_of_one_by_one)
{
    enum { ENTRIES = 70000, COUNT = RANDOM_WORDS - 1 };
    Random random = {.seed = 3};
    g_autofree Alias *tables = g_new(Alias, ENTRIES);
    for (size_t i = 0; i < ENTRIES; i++)
        tables[i] = random_word(&random);
    const char *const sets[] = {"portable", "avx2", "avx512"};
    for (size_t set = 0; set < G_N_ELEMENTS(sets) && dynpg_select_kernels(sets[set]); set++) {
        Choices choices[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            choices[i] = (Choices){(uint32_t)i, 1 + (uint32_t)random_below(random_word(&random), ENTRIES - COUNT)};
        const uint64_t *words = random_take(&random, COUNT);
        uint32_t alike[COUNT], keyed[COUNT];
        kernels->draw(tables, ENTRIES, words, COUNT, alike);
        kernels->draw_keyed(tables, &(KeyedDraws){choices, words, COUNT}, 11, keyed);
        for (size_t i = 0; i < COUNT; i++) {
            g_assert_cmpuint(alike[i], ==, alias_draw(tables, ENTRIES, words[i]));
            g_assert_cmpuint(keyed[i], ==, i + alias_draw(tables + i, choices[i].count, keyed_word(words[i], 11)));
        }
    }
}

static void check_actions(uint32_t most_actions)
{
    g_autoptr(Model) model = random_model(3, (Sizes){4, most_actions, 1, 1});
    const DynpgMdp *mdp = &model->mdp;
    Arena arena = {0};
    DynpgConfig config = {.schedule.kind = DYNPG_CONSTANT, .batch = 1};
    SampledSoftmax sampled = {mdp, &config};
    sampled_softmax_allocate(&sampled, sampled_softmax_lay_out(mdp, &arena), &arena);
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

/* Counts how often each pair follows each other, which must be as often as the model and the policy say. */
static void check_episodes(Sizes sizes)
{
    enum { ROLLOUT = 9, EPISODES = 40000, AT_ONCE = 5 };
    g_autoptr(Model) model = random_model(5, sizes);
    g_autoptr(Trial) trial = trial_new(
        model, (DynpgConfig){DYNPG_PG, DYNPG_SAMPLED, 0.9, .schedule = {DYNPG_CONSTANT, 1}, .rollout = ROLLOUT}, 1);
    const DynpgMdp *mdp = &model->mdp;
    const size_t pairs = mdp->pair_count;
    g_autofree double *policy = g_new(double, pairs), *counts = g_new0(double, pairs *pairs),
                      *visits = g_new0(double, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        policy[pair] = sin((double)pair);
    g_assert_true(sampled_softmax_set_logits(&trial->run->actor.sampled, policy));
    sampled_softmax_policy(&trial->run->actor.sampled, policy);
    for (size_t played = 0, count = 1; played < EPISODES; played += count, count = count % AT_ONCE + 1) {
        Move moves[AT_ONCE][ROLLOUT];
        PgEpisode episodes[AT_ONCE];
        for (size_t e = 0; e < count; e++)
            episodes[e] = pg_episode_of(trial->run, random_take(trial->run->random, 2), moves[e]);
        pg_episodes_play(episodes, count, NULL);
        for (size_t e = 0; e < count; e++)
            for (size_t t = 0; t < episodes[e].length && t + 1 < ROLLOUT; t++) {
                const Move *move = moves[e] + t;
                size_t pair = mdp->first_pair[move->state] + move->action;
                visits[pair]++;
                if (t + 1 < episodes[e].length)
                    counts[pair * pairs + mdp->first_pair[move[1].state] + move[1].action]++;
            }
    }
    for (size_t pair = 0; pair < pairs; pair++) {
        g_assert_cmpfloat(visits[pair], >, 100);
        g_autofree double *chances = g_new0(double, pairs);
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            for (uint32_t a = 0, first = mdp->first_pair[mdp->next[t]]; a < mdp->action_count[mdp->next[t]]; a++)
                chances[first + a] += mdp->probability[t] * policy[first + a];
        for (size_t next = 0; next < pairs; next++) {
            double expected = visits[pair] * chances[next];
            assert_near(counts[pair * pairs + next], expected, expected > 0 ? 5 * sqrt(expected) + 1 : 0);
        }
    }
}

TEST(draws, episodes_follow_the_policy_and_the_model)
{
    check_episodes((Sizes){6, HALF_BLOCK, 3, 1});
    check_episodes((Sizes){6, HALF_BLOCK, 3, 1, .ends = true});
    check_episodes((Sizes){4, 11, 3, 1, .ends = true, .has_noise = true});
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
