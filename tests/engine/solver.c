/* The solver and the evaluator against Gaussian elimination, on every path that they can take. */
#include "engine/fixtures.h"
#include "engine/numeric.h"
#include "engine/solve/bellman.h"
#include "engine/solve/evaluator.h"

static void check_solution(const Model *model, double gamma)
{
    const DynpgMdp *mdp = &model->mdp;
    DynpgSolution *solution;
    g_assert_cmpint(dynpg_solve(mdp, gamma, 0, NULL, &solution), ==, DYNPG_OK);
    g_autofree double *greedy = g_new0(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            greedy[mdp->first_pair[s] + solution->greedy[s]] = 1;
    g_autofree double *values = reference_values(mdp, gamma, greedy);
    double size = max_norm(values, mdp->state_count);
    g_assert_cmpfloat(solution->error_bound, <=, 1e-9 * size);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        assert_near(solution->values[s], values[s], solution->error_bound);
        /* No action improves on the greedy policy, so it is optimal. */
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            g_assert_cmpfloat(pair_value(mdp, gamma, values, pair), <=, values[s] + 1e-11 * size);
    }
    dynpg_solution_free(solution);
}

TEST(solver, bounds_its_error)
{
    const double gammas[] = {0, 0.5, 0.95, 0.9999}, scales[] = {1, 1e-9, 1e9};
    for (uint32_t seed = 0; seed < 24; seed++) {
        Sizes shape = {seed < 12 ? 3 + seed : 10 * seed, 4, 1 + seed % 5, scales[seed % 3], .ends = seed % 7 < 3};
        g_autoptr(Model) model = random_model(seed, shape);
        check_solution(model, gammas[seed % 4]);
    }
    g_autoptr(Model) ring = ring_model(300);
    check_solution(ring, 0.9999);
}

/* A hang fails the test. */
static bool has_polled_too_often(void *polls_left) { return --*(int *)polls_left < 0; }

/* Returns the error bound, as a share of the largest value. */
static double check_ends(const Model *model, double gamma)
{
    const DynpgMdp *mdp = &model->mdp;
    DynpgSolution *solution;
    DynpgHost host = {&(int){20000}, .interrupted = has_polled_too_often};
    g_assert_cmpint(dynpg_solve(mdp, gamma, 0, &host, &solution), ==, DYNPG_OK);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        assert_near(bellman_choose(mdp, gamma, solution->values, s).value, solution->values[s],
                    solution->error_bound * (1 - gamma));
    double share = solution->error_bound / max_norm(solution->values, mdp->state_count);
    dynpg_solution_free(solution);
    return share;
}

TEST(solver, subnormal_rewards)
{
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autoptr(Model) model = random_model(seed, (Sizes){5 + 100 * seed, 3, 5, 1e-316, .ends = seed % 2});
        double share = check_ends(model, 0.99);
        g_assert_true(share > 0 && share < 1e-3);
    }
}

/* Staying in state 0 loses little against leaving for state 1, and once it is left, less than rounding shows. */
TEST(solver, a_small_gain_beside_a_loop_is_kept)
{
    for (int i = 1; i <= 40; i++) {
        g_autofree char *text = g_strdup_printf("{'states': 2, 'transitions': [[0, 0, 0, 1, 1], "
                                                "[0, 1, 1, 1, 0], [1, 0, 1, 1, %.17g]]}",
                                                (1 + i * 1e-12) / 0.999999);
        g_autoptr(Model) model = model_from(text);
        g_assert_cmpfloat(check_ends(model, 0.999999), <, 1e-7);
    }
}

/* Lines whose states are numbered in a scattered order, so that sweeps carry little. */
static Model *scattered_line(uint32_t seed, int states)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{'states': %d, 'transitions': [", states);
    for (int s = 0; s < states; s++)
        for (int a = 0; a < 2; a++) {
            double reward = -g_rand_double(random);
            for (int slips = 0; slips < 2; slips++)
                g_string_append_printf(
                    text, "%s[%d, %d, %d, %s, %.17g]", s + a + slips ? "," : "", s * 389 % states, a,
                    CLAMP(s + (a == slips ? 1 : -1), 0, states - 1) * 389 % states, slips ? "0.1" : "0.9", reward);
        }
    return model_from(g_string_append(text, "]}")->str);
}

TEST(solver, ends_with_a_discount_next_to_one)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        g_autoptr(Model) model = scattered_line(seed, seed < 4 ? 50 : 1000);
        g_assert_cmpfloat(check_ends(model, 0.999999), <, 1e-7);
        g_assert_cmpfloat(check_ends(model, 1 - 1e-9), <, 1e-4);
        g_assert_true(isfinite(check_ends(model, nextafter(1, 0))));
    }
}

/* Rare jumps make LU dear, and iteration alone would stall on some of these, a little short of its goal. */
TEST(solver, grids_with_walls_and_a_high_discount)
{
    enum { SIDE = 31, STATES = SIDE * SIDE };
    const int moves[] = {1, SIDE, -1, -SIDE};
    for (uint32_t seed = 0; seed < 3; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new("{'states': 961, 'transitions': [");
        for (int s = 0; s < STATES; s++) {
            double reward = g_rand_int_range(random, 0, 200) && s ? 0 : g_rand_double(random);
            for (int i = 0; i < 2 * 3; i++) {
                int next = s + moves[(i / 3 + i % 3 + 3) % 4];
                bool is_wall = next < 0 || next >= STATES || (uint32_t)next * 2654435761U % 11 == 3;
                g_string_append_printf(text, "%s[%d, %d, %d, %s, %.17g]", s + i ? "," : "", s, i / 3,
                                       is_wall ? s : next, i % 3 == 1 ? "0.625" : "0.1875", reward);
                if (i % 3 == 2)
                    g_string_append_printf(text, ", [%d, %d, %d, 1e-30, 0]", s, i / 3,
                                           g_rand_int_range(random, 0, STATES));
            }
        }
        g_autoptr(Model) model = model_from(g_string_append(text, "]}")->str);
        g_assert_cmpfloat(check_ends(model, 0.999999), <, 1e-6);
    }
}

static void check_evaluator(const Model *model, double gamma, bool may_factorise)
{
    const DynpgMdp *mdp = &model->mdp;
    uint32_t states = mdp->state_count;
    Arena arena = {0};
    MatrixPattern pattern;
    Evaluator evaluator, twin;
    pattern_allocate(&pattern, mdp, &arena);
    pattern_lay_out(&pattern, NULL, NULL);
    if (may_factorise)
        pattern_consider_lu(&pattern, false);
    evaluator_allocate(&evaluator, &pattern, gamma, pattern.entry_count, &arena);
    evaluator.order_was_sought = !may_factorise;
    pattern_transpose(&pattern, &arena);
    evaluator_allocate_twin(&twin, &evaluator, &arena);
    g_autofree double *logits = g_new(double, mdp->pair_count);
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++)
        logits[pair] = (mdp->most_outcomes == 1 ? 100 : 3) * sin(pair);
    g_autofree double *policy = reference_softmax(mdp, logits), *expected = reference_values(mdp, gamma, policy);
    g_autofree double *values = g_new0(double, states), *visits = g_new0(double, states);
    evaluator_set_policy(&evaluator, policy, NULL);
    g_assert_cmpint(evaluator_values(&evaluator, values, NULL), ==, DYNPG_OK);
    g_assert_cmpint(evaluator_visits(&twin, mdp->initial, visits, NULL), ==, DYNPG_OK);
    double tolerance = 1e-9 * max_norm(expected, states);
    for (uint32_t s = 0; s < states; s++)
        assert_near(values[s], expected[s], tolerance);
    /* dᵀr = ρᵀV */
    assert_near(dot(visits, evaluator.rewards, states), dot(mdp->initial, expected, states), 10 * tolerance);
    evaluator_release(&evaluator);
    evaluator_release(&twin);
    pattern_release(&pattern);
    arena_free(&arena);
}

TEST(evaluator, agrees_with_elimination)
{
    for (uint32_t seed = 0; seed < 16; seed++) {
        g_autoptr(Model) model =
            seed < 2 ? ring_model(200)
                     : random_model(seed, (Sizes){10 * seed, 3, 1 + seed % 3, 1, .ends = seed % 5 < 2});
        check_evaluator(model, seed % 4 < 2 ? 0.9999 : 0.9, seed % 2);
    }
}

static bool count_poll(void *polls)
{
    ++*(int *)polls;
    return false;
}

/* A solve polls once in each sweep, or more often in a long one, so its polls measure its work. */
static int polls_to_solve(const Model *model, double gamma, uint64_t horizon)
{
    int polls = 0;
    DynpgSolution *solution;
    g_assert_cmpint(
        dynpg_solve(&model->mdp, gamma, horizon, &(DynpgHost){&polls, .interrupted = count_poll}, &solution), ==,
        DYNPG_OK);
    double size = max_norm(solution->values, model->mdp.state_count);
    g_assert_cmpfloat(solution->error_bound, <, 1e-7 * size);
    for (uint32_t s = 0; !horizon && s < model->mdp.state_count; s++)
        assert_near(bellman_choose(&model->mdp, gamma, solution->values, s).value, solution->values[s],
                    solution->error_bound * (1 - gamma));
    dynpg_solution_free(solution);
    g_test_message("%u states: %d polls", model->mdp.state_count, polls);
    return polls;
}

/* Policy iteration alone takes rounds in proportion to the states. */
TEST(solver, a_longer_river_takes_no_more_sweeps)
{
    const uint32_t lengths[] = {5000, 10000, 20000, 100000}, strides[] = {1, 7919};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths) * 2; i++) {
        g_autoptr(Model) river = river_model(lengths[i / 2], strides[i % 2]);
        g_assert_cmpint(polls_to_solve(river, 0.999999, 0), <, 1500);
    }
}

/* Each stretch has a best place to linger, and the gain of the best of all must cross the others. */
TEST(solver, a_long_line_of_random_rewards)
{
    g_autoptr(Model) line = scattered_line(1, 30000);
    g_assert_cmpint(polls_to_solve(line, 0.999999, 0), <, 2500);
}

TEST(solver, polls_within_a_long_sweep)
{
    g_autoptr(Model) grid = grid_model(370, 1);
    g_assert_cmpint(polls_to_solve(grid, 0.9, 2), >=, 2 * (int)(grid->mdp.transition_count >> 19));
}

TEST(solver, ends_soon_wherever_it_is_interrupted)
{
    g_autoptr(Model) river = river_model(20000, 7919);
    int polls = polls_to_solve(river, 0.999999, 0);
    for (int first = 0; first < polls - 10; first += first < polls - 80 ? polls / 5 : 12) {
        int left = first;
        DynpgSolution *solution;
        g_assert_cmpint(dynpg_solve(&river->mdp, 0.999999, 0,
                                    &(DynpgHost){&left, .interrupted = has_polled_too_often}, &solution),
                        ==, DYNPG_INTERRUPTED);
        g_assert_null(solution);
        g_assert_cmpint(left, >, -30);
    }
}

static bool is_quick_to_order(const Model *model)
{
    Arena arena = {0};
    MatrixPattern pattern;
    pattern_allocate(&pattern, &model->mdp, &arena);
    pattern_lay_out(&pattern, NULL, NULL);
    bool is_quick = pattern_is_quick_to_order(&pattern, pattern.marks);
    arena_free(&arena);
    return is_quick;
}

/* That could not be interrupted. */
TEST(evaluator, never_orders_a_large_random_graph)
{
    g_autoptr(Model) random = random_model(1, (Sizes){MOST_RANDOM_STATES + 1, 2, 2, 1});
    g_autoptr(Model) river = river_model(MOST_RANDOM_STATES + 1, 7919);
    g_assert_false(is_quick_to_order(random));
    g_assert_true(is_quick_to_order(river));
}

/* As for a grid that is too large to factorise. A random walk mixes so slowly that BiCGSTAB alone stalls. */
TEST(evaluator, two_levels_agree_with_lu)
{
    g_autoptr(Model) model = grid_model(220, 7919);
    const DynpgMdp *mdp = &model->mdp;
    size_t states = mdp->state_count;
    Arena arena = {0};
    MatrixPattern pattern;
    pattern_prepare(&pattern, mdp, NULL, &arena);
    pattern_transpose(&pattern, &arena);
    double *policy = arena_scratch(&arena, mdp->pair_count, sizeof(double)), *results[2];
    uniform_policy(mdp, policy);
    for (int may_factorise = 0; may_factorise < 2; may_factorise++) {
        Evaluator evaluator, twin;
        evaluator_allocate(&evaluator, &pattern, 1 - 1e-7, pattern.entry_count, &arena);
        evaluator.order_was_sought = !may_factorise;
        evaluator_allocate_twin(&twin, &evaluator, &arena);
        twin.has_stalled = !may_factorise;
        double *values = results[may_factorise] = arena_scratch(&arena, 2 * states, sizeof(double));
        DynpgHost host = {&(int){3000}, .interrupted = has_polled_too_often};
        evaluator_set_policy(&evaluator, policy, NULL);
        g_assert_cmpint(evaluator_values(&evaluator, values, &host), ==, DYNPG_OK);
        g_assert_cmpint(evaluator_visits(&twin, mdp->initial, values + states, &host), ==, DYNPG_OK);
        g_test_message("%d polls left", *(int *)host.context);
        evaluator_release(&evaluator);
        evaluator_release(&twin);
    }
    for (size_t first = 0; first < 2 * states; first += states) {
        double tolerance = 2 * evaluator_accuracy(1 - 1e-7) * max_norm(results[1] + first, states);
        for (size_t i = first; i < first + states; i++)
            assert_near(results[0][i], results[1][i], tolerance);
    }
    pattern_release(&pattern);
    arena_free(&arena);
}

/* Two-state loops with a reward each, at the ends of long corridors. The chain mixes slowly, and has period 2. */
TEST(solver, many_separate_classes)
{
    enum { CORRIDORS = 150, LENGTH = 40 };
    g_autoptr(GString) text = g_string_new("{'states': 6000, 'transitions': [");
    for (int s = 0; s < CORRIDORS * LENGTH; s++) {
        bool is_end = s % LENGTH == LENGTH - 1;
        g_string_append_printf(text, "%s[%d, 0, %d, 1, 0], [%d, 1, %d, 1, %d]", s ? "," : "", s, s, s,
                               is_end ? s - 1 : s + 1, is_end * (1 + s / LENGTH));
    }
    g_autoptr(Model) model = model_from(g_string_append(text, "]}")->str);
    DynpgSolution *solution;
    g_assert_cmpint(dynpg_solve(&model->mdp, 0.99, 0, NULL, &solution), ==, DYNPG_OK);
    g_assert_cmpfloat(solution->error_bound, <, 1e-7);
    for (int corridor = 0; corridor < CORRIDORS; corridor++)
        assert_near(solution->values[(size_t)corridor * LENGTH],
                    pow(0.99, LENGTH - 1) * (1 + corridor) / (1 - 0.99 * 0.99), solution->error_bound + 1e-11);
    dynpg_solution_free(solution);
}

/* Grids whose moves slip, with a few cells that pay. They are too large for elimination, so the look-ahead is
 * checked, on every action. */
TEST(solver, slippery_grids)
{
    enum { SIDE = 40 };
    const int moves[][2] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    for (int seed = 0; seed < 4; seed++) {
        g_autoptr(GString) text = g_string_new("{'states': 1600, 'transitions': [");
        for (int s = 0; s < SIDE * SIDE; s++)
            for (int i = 0; i < 4 * 3; i++) {
                const int *move = moves[(i / 3 + i % 3 + 3) % 4];
                g_string_append_printf(text, "%s[%d, %d, %d, %s, %d]", s + i ? "," : "", s, i / 3,
                                       CLAMP(s / SIDE + move[0], 0, SIDE - 1) * SIDE +
                                           CLAMP(s % SIDE + move[1], 0, SIDE - 1),
                                       i % 3 == 1 ? "0.8" : "0.1", s * 37 % (101 + 200 * seed) ? 0 : 1 + s % 7);
            }
        g_autoptr(Model) model = model_from(g_string_append(text, "]}")->str);
        DynpgSolution *solution;
        double gamma = seed % 2 ? 0.999 : 0.95;
        g_assert_cmpint(dynpg_solve(&model->mdp, gamma, 0, NULL, &solution), ==, DYNPG_OK);
        g_assert_cmpfloat(solution->error_bound, <, 1e-10 * max_norm(solution->values, (size_t)SIDE * SIDE));
        for (uint32_t s = 0; s < SIDE * SIDE; s++) {
            double tolerance = solution->error_bound * (1 - gamma);
            assert_near(pair_value(&model->mdp, gamma, solution->values, 4 * s + solution->greedy[s]),
                        solution->values[s], tolerance);
            assert_near(bellman_choose(&model->mdp, gamma, solution->values, s).value, solution->values[s],
                        tolerance);
        }
        dynpg_solution_free(solution);
    }
}
