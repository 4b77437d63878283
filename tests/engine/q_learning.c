/* Q-learning, watched one interaction at a time. */
#include "engine/algorithms/q_learning.h"
#include "engine/fixtures.h"
#include "engine/run/method.h"
#include "engine/updates/visit_schedule.h"

static const double listed[] = {0.75, 0.5, 0.125, 0.25};
static const DynpgSchedule schedules[] = {
    {DYNPG_CONSTANT, 0.3},
    {DYNPG_POWER, 0.9, .power = 0.6},
    {DYNPG_GEOMETRIC, 0.8, .ratio = 0.999},
    {DYNPG_LIST, .step_sizes = listed, .step_size_count = G_N_ELEMENTS(listed)},
};

static double defined_step_size(const DynpgSchedule *schedule, uint64_t n)
{
    if (schedule->kind == DYNPG_LIST)
        return schedule->step_sizes[MIN(n, schedule->step_size_count - 1)];
    if (schedule->kind == DYNPG_GEOMETRIC)
        return schedule->step_size * pow(schedule->ratio, (double)n);
    return schedule->step_size / pow((double)n + 1, schedule->power);
}

static DynpgConfig q_learning(double gamma, DynpgSchedule schedule, double exploration, uint64_t interactions)
{
    return (DynpgConfig){.algorithm = DYNPG_Q_LEARNING,
                         .gradient = DYNPG_SAMPLED,
                         .gamma = gamma,
                         .schedule = schedule,
                         .exploration = exploration,
                         .stop.interactions = interactions,
                         .trace.density = 1};
}

static DynpgConfig by_default(double gamma, uint64_t interactions)
{
    DynpgConfig config = q_learning(gamma, (DynpgSchedule){0}, 0, interactions);
    dynpg_config_choose(&config, DYNPG_CHOOSE_ALL);
    return config;
}

static double best_of(const DynpgMdp *mdp, const double *q, uint32_t s)
{
    double best = mdp->action_count[s] ? -INFINITY : 0;
    for (uint32_t a = 0; a < mdp->action_count[s]; a++)
        best = MAX(best, q[mdp->first_pair[s] + a]);
    return best;
}

typedef struct {
    uint32_t state, pair, transition;
    bool was_greedy;
} Seen;

/* Takes an interaction, which must change one entry of q by the rule, for one of the pair's transitions. */
static Seen watch_interaction(DynpgRun *run, double *q, uint64_t *visits)
{
    const DynpgMdp *mdp = run->mdp;
    run->study->method->train(run, (Allowance){run->at->steps + 1, UINT64_MAX, UINT64_MAX});
    const QPair *pairs = q_learning_table(run).pairs;
    Seen seen = {0};
    int changes = 0, explanations = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            if (pairs[pair].value != q[pair]) {
                seen = (Seen){s, pair, .was_greedy = q[pair] == best_of(mdp, q, s)};
                changes++;
            }
    g_assert_cmpint(changes, ==, 1);
    double alpha = defined_step_size(&run->config->schedule, visits[seen.pair]++);
    for (uint32_t t = mdp->first_transition[seen.pair]; t < mdp->first_transition[seen.pair + 1]; t++) {
        double target = mdp->reward[t] + run->config->gamma * best_of(mdp, q, mdp->next[t]);
        if (fabs(q[seen.pair] + alpha * (target - q[seen.pair]) - pairs[seen.pair].value) < 1e-13) {
            seen.transition = t;
            explanations++;
        }
    }
    g_assert_cmpint(explanations, ==, 1);
    q[seen.pair] = pairs[seen.pair].value;
    return seen;
}

/* Every transition has its own reward, so an update tells which was drawn. */
static Model *telling_model(void)
{
    return model_from("{'states': 4, 'transitions': ["
                      "[0, 0, 1, 0.7, 1.1], [0, 0, 2, 0.3, -0.7], [0, 1, 0, 0.4, 0.23], [0, 1, 3, 0.6, 0.9],"
                      "[1, 0, 0, 0.1, 2.3], [1, 0, 2, 0.6, -1.3], [1, 0, 1, 0.3, 0.41], [1, 1, 2, 0.5, 0.57],"
                      "[1, 1, 3, 0.5, -0.19], [1, 2, 0, 0.8, -0.31], [1, 2, 1, 0.2, 1.7],"
                      "[2, 0, 0, 0.5, 0.13], [2, 0, 1, 0.5, -0.83], [2, 1, 2, 0.9, -0.11], [2, 1, 3, 0.1, 2.9]]}");
}

static void assert_frequency(double count, double mean) { assert_near(count, mean, 4.5 * sqrt(mean)); }

TEST(q_learning, streams_take_turns_and_each_interaction_follows_the_rule)
{
    enum { STREAMS = 3, ROLLOUT = 4, INTERACTIONS = 9000, PAIRS = 7, TRANSITIONS = 15, START = 1 };
    const double train_from[] = {0, 1, 0, 0};
    g_autoptr(Model) model = telling_model();
    const DynpgMdp *mdp = &model->mdp;
    for (size_t k = 0; k < G_N_ELEMENTS(schedules); k++) {
        DynpgConfig config = q_learning(0.8, schedules[k], 0.3, INTERACTIONS);
        config.streams = STREAMS;
        config.rollout = ROLLOUT;
        config.train_from = train_from;
        g_autoptr(Trial) trial = trial_new(model, config, k);
        double q[PAIRS] = {0}, drawn[TRANSITIONS] = {0}, not_greedy = 0, expected = 0;
        uint64_t visits[PAIRS] = {0};
        uint32_t states[STREAMS] = {START, START, START}, lengths[STREAMS] = {0};
        for (int i = 0; i < INTERACTIONS; i++) {
            Seen seen = watch_interaction(trial->run, q, visits);
            g_assert_cmpuint(seen.state, ==, states[i % STREAMS]);
            uint32_t next = mdp->next[seen.transition];
            bool ends = ++lengths[i % STREAMS] == ROLLOUT || !mdp->action_count[next];
            states[i % STREAMS] = ends ? START : next;
            lengths[i % STREAMS] *= !ends;
            drawn[seen.transition]++;
            not_greedy += !seen.was_greedy;
            expected += config.exploration * (1 - 1.0 / mdp->action_count[seen.state]);
        }
        g_assert_cmpuint(trial->run->at->interactions, ==, INTERACTIONS);
        assert_frequency(not_greedy, expected);
        for (uint32_t pair = 0; pair < PAIRS; pair++)
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                assert_frequency(drawn[t], (double)visits[pair] * mdp->probability[t]);
    }
}

TEST(q_learning, random_actions_are_equally_likely)
{
    QPair pairs[7];
    QState state = {.greedy = 3, .first_pair = 2, .action_count = 5};
    const double chances[] = {0, 0.25, 1};
    for (size_t k = 0; k < G_N_ELEMENTS(chances); k++) {
        double shares[7] = {0};
        for (uint32_t i = 0; i < 1 << 16; i++)
            shares[q_table_act((QTable){pairs}, &state, exploration_of(chances[k]), i << 16 | i) - pairs] +=
                0x1p-16;
        for (uint32_t pair = 0; pair < 7; pair++)
            assert_near(shares[pair], (pair >= 2) * chances[k] / 5 + (pair == 3) * (1 - chances[k]), 1e-4);
    }
}

TEST(q_learning, step_sizes_from_the_recurrence_are_those_of_the_definition)
{
    for (size_t k = 0; k < G_N_ELEMENTS(schedules); k++) {
        DynpgConfig config = q_learning(0.5, schedules[k], 0, 1);
        Arena arena = {0};
        VisitSchedule schedule = visit_schedule_make(&config, &arena);
        double size = 0;
        for (uint64_t n = 0; n < 20000; n++) {
            size = visit_schedule_next(&schedule, n, size);
            assert_near(size / defined_step_size(&schedules[k], n), 1, 1e-14);
        }
        arena_free(&arena);
    }
}

TEST(q_learning, rewards_have_the_noise_of_their_transition)
{
    enum { DRAWS = 20000 };
    g_autoptr(Model) model =
        model_from("{'states': 3, 'transitions': [[0, 0, 1, 0.25, 100, 3], [0, 0, 2, 0.75, 0, 0.5]]}");
    g_autoptr(Trial) trial = trial_new(model, q_learning(0.9, (DynpgSchedule){DYNPG_CONSTANT, 1}, 0, DRAWS), 1);
    double counts[2] = {0}, squares[2] = {0};
    for (uint64_t i = 1; i <= DRAWS; i++) {
        trial->run->study->method->train(trial->run, (Allowance){i, UINT64_MAX, UINT64_MAX});
        double reward = q_learning_table(trial->run).pairs[0].value;
        bool is_large = reward > 50;
        counts[is_large]++;
        squares[is_large] += pow(reward - 100 * is_large, 2);
    }
    assert_near(sqrt(squares[0] / counts[0]), 0.5, 0.015);
    assert_near(sqrt(squares[1] / counts[1]), 3, 0.15);
}

TEST(q_learning, the_policy_is_shared_among_ties)
{
    g_autoptr(Model) model =
        model_from("{'states': 2, 'transitions': [[0, 0, 1, 1, -2], [0, 1, 1, 1, -3], [0, 2, 1, 1, -2]]}");
    g_autoptr(Trial) trial = trial_run(model, q_learning(0.9, (DynpgSchedule){DYNPG_CONSTANT, 1}, 1, 100), 1);
    for (uint32_t pair = 0; pair < 3; pair++)
        assert_near(trial->result.probabilities[pair], pair == 1 ? 0 : 0.5, 0);
}

/* One fixed action for each state would reach the reward in one run of sixteen. */
TEST(q_learning, greedy_actions_are_drawn_anew_until_a_reward_is_found)
{
    g_autoptr(Model) model = model_from(
        "{'states': 5, 'transitions': [[0, 0, 0, 1, 0], [0, 1, 1, 1, 0], [1, 0, 0, 1, 0], [1, 1, 2, 1, 0],"
        "[2, 0, 0, 1, 0], [2, 1, 3, 1, 0], [3, 0, 0, 1, 0], [3, 1, 4, 1, 1]]}");
    const double train_from[] = {1, 0, 0, 0, 0};
    DynpgConfig config = q_learning(0.9, schedules[0], 0, 2000);
    config.train_from = train_from;
    for (uint64_t seed = 0; seed < 3; seed++) {
        g_autoptr(Trial) trial = trial_run(model, config, seed);
        assert_near(trial->result.point[DYNPG_GAP_MAX], 0, 1e-12);
    }
}

TEST(q_learning, auto_learns_at_any_scale_and_sign_of_rewards)
{
    const double scales[] = {1e-30, -1, 1e30};
    for (uint32_t k = 0; k < G_N_ELEMENTS(scales); k++) {
        g_autoptr(Model) model = random_model(k, (Sizes){12, 4, 3, scales[k], .ends = k == 1, .has_noise = k == 2});
        g_autoptr(Trial) trial = trial_run(model, by_default(0.99, 400000), k);
        assert_near(trial->result.point[DYNPG_GAP], 0, 0.02 * g_array_index(trial->points, double, DYNPG_GAP));
    }
}

/* Both models have loops that pay nothing, and tie with the optimal actions. */
TEST(q_learning, auto_returns_a_policy_that_ends_without_a_discount)
{
    const char *const models[] = {
        "{'generator': 'frozen_lake'}",
        "{'states': 5, 'transitions': [[1, 0, 1, 1, 0], [1, 1, 2, 0.4, 0], [1, 1, 0, 0.6, 0], [2, 0, 2, 1, 0],"
        "[2, 1, 3, 0.4, 0], [2, 1, 1, 0.6, 0], [2, 2, 4, 0.4, 1], [2, 2, 0, 0.6, 0], [3, 0, 3, 1, 0],"
        "[3, 1, 4, 0.4, 1], [3, 1, 2, 0.6, 0]]}",
    };
    for (size_t k = 0; k < G_N_ELEMENTS(models); k++) {
        g_autoptr(Model) model = model_from(models[k]);
        g_autoptr(Trial) trial = trial_run(model, by_default(1, 2000000), k);
        assert_near(trial->result.point[DYNPG_GAP_MAX], 0, 1e-9);
    }
}

/* The greedy policy, which other tests compare, would hide small differences. */
TEST(q_learning, the_table_does_not_depend_on_where_a_run_is_measured_and_restored)
{
    for (uint32_t k = 0; k < 6; k++) {
        g_autoptr(Model) model = random_model(k, (Sizes){4, 3, 3, 1, .ends = true, .has_noise = k % 2});
        DynpgConfig config = k < 2 ? by_default(0.9, 20000) : q_learning(0.9, schedules[k - 2], 0.2, 20000);
        g_autoptr(Trial) whole = trial_run(model, config, 5);
        config.trace = (DynpgTrace){.every = 77};
        g_autoptr(Trial) sliced = trial_new(model, config, 5);
        while (trial_advance(sliced, 3000, NULL) == DYNPG_OK && !dynpg_run_stop_reason(sliced->run)) {
            size_t size = dynpg_run_saved_size(sliced->run);
            g_autofree void *bytes = g_malloc(size);
            dynpg_run_save(sliced->run, bytes);
            dynpg_run_free(sliced->run);
            sliced->run = dynpg_run_create(sliced->study, 5);
            g_assert_cmpint(dynpg_run_restore(sliced->run, bytes, size), ==, DYNPG_OK);
        }
        for (uint32_t pair = 0; pair < model->mdp.pair_count; pair++)
            assert_near(q_learning_table(sliced->run).pairs[pair].value,
                        q_learning_table(whole->run).pairs[pair].value, 0);
    }
}

TEST(q_learning, step_sizes_above_one_are_refused)
{
    g_autoptr(Model) model = telling_model();
    const double sizes[] = {0.5, 1.5, 0.5};
    const struct {
        DynpgSchedule schedule;
        double exploration;
        const char *field;
    } cases[] = {
        {{DYNPG_CONSTANT, 1.01}, 0, "schedule.step_size:"},
        {{DYNPG_POWER, 2, .power = 1}, 0, "schedule.step_size:"},
        {{DYNPG_GEOMETRIC, 0.1, .ratio = 1.001}, 0, "schedule.ratio:"},
        {{DYNPG_LIST, .step_sizes = sizes, .step_size_count = 3}, 0, "schedule.step_sizes:"},
        {{DYNPG_CONSTANT, 1}, NAN, "exploration:"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DynpgConfig config = q_learning(0.9, cases[i].schedule, cases[i].exploration, 1);
        config.epsilon = 1;
        assert_contains(dynpg_config_flaw(&config, &model->mdp), cases[i].field);
    }
}
